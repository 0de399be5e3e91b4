//! What may be remembered of an action. None of these types has room for screen or typed text.

use aipm_client::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use crate::util::{clip, fold};

const MAX_NAME_CHARS: usize = 100;

/// An action as the agent asked for it or reported it, never as it was found on screen. Its names
/// are cut to a bounded size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Action {
    pub(super) agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) app: Option<String>,
    #[serde(flatten)]
    pub(super) target: Target,
}

/// What was done to what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Target {
    pub(super) action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
}

impl Action {
    pub(crate) fn new(agent: &str, action: &str) -> Self {
        let target = Target { action: short(action), role: None, name: None };
        Self { agent: short(agent), app: None, target }
    }

    pub(crate) fn in_app(self, app: Option<&str>) -> Self {
        Self { app: app.map(short), ..self }
    }

    pub(crate) fn on_element(self, role: Option<&str>, name: Option<&str>) -> Self {
        let target = Target { role: role.map(short), name: name.map(short), ..self.target };
        Self { target, ..self }
    }
}

/// Why an action failed: an error code, `acao_bloqueada` or `outro`, and never free text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Reason(String);

impl Reason {
    const BLOCKED: &str = "acao_bloqueada";
    const OTHER: &str = "outro";

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let code = text.trim().to_lowercase();
        let listed = [Self::BLOCKED, Self::OTHER].contains(&&*code);
        (listed || ErrorKind::from_code(&code) != ErrorKind::Other).then_some(Self(code))
    }

    pub(super) fn blocked() -> Self {
        Self(Self::BLOCKED.into())
    }

    pub(super) fn other() -> Self {
        Self(Self::OTHER.into())
    }

    /// The reasons that an agent is likely to need.
    pub(super) fn vocabulary() -> Vec<String> {
        use ErrorKind::*;
        let kinds = [
            WindowNotFound,
            ElementNotFound,
            OptionNotFound,
            Ambiguous,
            ReadOnly,
            ElementDisabled,
            AppTimeout,
            NotInForeground,
            TargetCovered,
            FocusNotApplied,
            WriteNotVerified,
            Accessibility,
            CannotInvoke,
            CannotSetValue,
            CannotSelect,
            ValueNotApplied,
            SelectionNotApplied,
        ];
        let codes = kinds.into_iter().map(ErrorKind::code).chain([Self::BLOCKED, Self::OTHER]);
        codes.map(str::to_owned).collect()
    }

    pub(super) fn code(&self) -> &str {
        &self.0
    }
}

impl From<ErrorKind> for Reason {
    fn from(kind: ErrorKind) -> Self {
        Self::parse(kind.code()).unwrap_or_else(Self::other)
    }
}

/// The name of a job or a secret, in lower case. It is safe in a path and in a shell.
pub(crate) fn plain_name(of: &str, name: &str) -> Result<String> {
    let is_plain = (1..=64).contains(&name.chars().count())
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_plain.then(|| name.to_lowercase()).ok_or_else(|| {
        let message = format!("the name of a {of} is up to 64 letters, digits, `-` and `_`");
        Error::new(ErrorKind::InvalidParams, message).with_next_action("Use one like weekly-order.")
    })
}

pub(super) fn short(name: &str) -> String {
    clip(name, MAX_NAME_CHARS)
}

/// The form in which two spellings of a name are the same.
pub(super) fn key(name: &str) -> String {
    fold(&short(name.trim()))
}

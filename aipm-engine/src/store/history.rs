//! The ledger in plain English, for `aipm log`.

use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use aipm_client::{ErrorKind, Result};
use jiff::Timestamp;
use serde::Serialize;

use super::latest::{self, Outcome, PastAction};

/// More than the lines of one action usually take.
const BYTES_AN_ENTRY: u64 = 1024;

/// An action or a step of an agent's. It prints as a sentence without its subject.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct LogEntry(PastAction);

impl LogEntry {
    /// When it began.
    pub fn at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
            + Duration::from_millis(self.0.at.as_millisecond().try_into().unwrap_or(0))
    }

    /// Who asked for it, by their own account.
    pub fn agent(&self) -> &str {
        &self.0.agent
    }

    /// The app that it was meant for, if its window was found.
    pub fn app(&self) -> Option<&str> {
        self.0.app.as_deref()
    }

    /// Why it failed or was denied, if it was.
    pub fn failure(&self) -> Option<ErrorKind> {
        self.0.reason.as_deref().map(ErrorKind::from_code)
    }
}

/// The latest entries, oldest first.
pub(crate) fn history(dir: &Path, limit: usize) -> Result<Vec<LogEntry>> {
    let mut entries =
        latest::entries(dir, (limit as u64).saturating_add(8).saturating_mul(BYTES_AN_ENTRY))?;
    Ok(entries.drain(entries.len().saturating_sub(limit)..).map(LogEntry).collect())
}

impl fmt::Display for LogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// An action that has had no outcome for longer died with its engine.
        const LONGEST_ACTION_S: i64 = 90;
        let PastAction { outcome, action, app, role, name, at, .. } = &self.0;
        let element = match (role, name) {
            (Some(role), Some(name)) => format!("the {} {name:?}", role.escape_debug()),
            (Some(role), None) => format!("the {}", role.escape_debug()),
            (None, Some(name)) => format!("{name:?}"),
            (None, None) => "an element".to_owned(),
        };
        let app = app.as_deref().map(|app| app.escape_debug().to_string());
        let (to_do, did, rest) = phrase(action);
        let mut rest = rest.replace("ELEMENT", &element);
        if action == "launch" {
            rest = app.unwrap_or_else(|| "an app".to_owned());
        } else if let Some(app) = app {
            rest = format!("{rest} in {app}");
        }
        let is_recent = Timestamp::now().duration_since(*at).as_secs() < LONGEST_ACTION_S;
        match (outcome, self.failure().map(why)) {
            (Outcome::Reported, None) => write!(f, "says that it {did} {rest}"),
            (Outcome::Reported, Some(why)) => {
                write!(f, "says that it could not {to_do} {rest}: {why}")
            }
            (Outcome::Denied, Some(why)) => write!(f, "was not let {to_do} {rest}: {why}"),
            (_, Some(why)) => write!(f, "could not {to_do} {rest}: {why}"),
            (Outcome::Started, _) if is_recent => write!(f, "has begun to {to_do} {rest}"),
            (Outcome::Started, _) => write!(f, "began to {to_do} {rest}, and then its engine died"),
            (Outcome::Cancelled, _) => write!(f, "began to {to_do} {rest}, and cancelled that"),
            _ => write!(f, "{did} {rest}"),
        }
    }
}

/// The verb, its past, and what follows it.
fn phrase(action: &str) -> (&str, &str, &str) {
    match action {
        "invoke" => ("click", "clicked", "ELEMENT"),
        "double_click" => ("double-click", "double-clicked", "ELEMENT"),
        "right_click" => ("right-click", "right-clicked", "ELEMENT"),
        "hover" => ("point", "pointed", "at ELEMENT"),
        "set_value" => ("type", "typed", "into ELEMENT"),
        "enter_secret" => ("enter", "entered", "a secret into ELEMENT"),
        "select_option" => ("pick", "picked", "an option of ELEMENT"),
        "check" => ("check", "checked", "ELEMENT"),
        "uncheck" => ("uncheck", "unchecked", "ELEMENT"),
        "expand" => ("open", "opened", "ELEMENT"),
        "collapse" => ("close", "closed", "ELEMENT"),
        "focus" => ("move", "moved", "the focus"),
        "scroll" => ("scroll", "scrolled", "a view"),
        "send_keys" => ("send", "sent", "keys"),
        "drag" => ("drag", "dragged", "the pointer"),
        "find_at" => ("look", "looked", "at a point"),
        "launch" => ("start", "started", ""),
        "close" => ("close", "closed", "a window"),
        "minimize" => ("minimize", "minimized", "a window"),
        "maximize" => ("maximize", "maximized", "a window"),
        "restore" => ("restore", "restored", "a window"),
        "move" => ("move", "moved", "a window"),
        "read_clipboard" => ("read", "read", "the clipboard"),
        "write_clipboard" => ("write", "wrote", "to the clipboard"),
        "wait" => ("finish", "finished", "a wait"),
        "read" => ("read", "read", "a window"),
        "find" => ("search", "searched", "a window"),
        _ => ("do", "did", "something else"),
    }
}

fn why(kind: ErrorKind) -> String {
    use ErrorKind::*;
    let words = match kind {
        ActionDenied => "you have not allowed that",
        AppHidden => "you have hidden that app",
        Paused => "you had paused aipm",
        SecretRefused => "the secret is not for that field, site or app",
        WindowNotFound => "there was no such window",
        ElementNotFound => "there was no such element",
        OptionNotFound => "there was no such option",
        AppNotFound => "no such app is installed",
        Ambiguous => "the name fitted several",
        ElementDisabled => "it was greyed out",
        ReadOnly => "it was read-only",
        TargetCovered => "a dialog or another window was in the way",
        WaitTimedOut => "what it waited for did not come",
        AppTimeout => "the app did not answer",
        AppExited => "the app exited",
        AppBusy => "another agent was working there",
        LaunchFailed => "the app did not start",
        NoAccessibility => "the app exposes no controls",
        NotInForeground | FocusNotApplied => "it could not have the keyboard",
        WriteNotVerified => "the text could not be read back",
        ValueNotApplied | SelectionNotApplied | WindowChangeNotApplied => "the app did not take it",
        CannotInvoke | CannotSetValue | CannotSelect => "the element does not take that action",
        ConsentNeeded | ConsentRefused => "the desktop lacks your consent to real input",
        InvalidParams | InvalidIntent | MissingText | MissingOption => "its arguments were wrong",
        LimitReached => "it reached a limit of time or size",
        Unsupported => "this desktop cannot do that",
        Storage => "a file or the keyring could not be used",
        NoDesktop => "there was no desktop",
        EngineStopping => "the engine was stopping",
        Other => "no cause is on record",
        _ => return format!("the error was {}", kind.code()),
    };
    words.to_owned()
}

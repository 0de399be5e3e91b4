//! What the control files mean, and the refusals that follow from them.

use std::collections::BTreeSet;

use aipm_client::{Error, ErrorKind, Result};

use super::syntax::{self, Line};
use super::{ACTIONS_FILE, Files, HIDDEN_FILE};
use crate::matching::fold;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Settings {
    paused: bool,
    actions_on: bool,
    /// Folded, as is `hidden`.
    pub(crate) allowed: BTreeSet<String>,
    pub(crate) hidden: BTreeSet<String>,
    /// Each names a file, and a line where there is one.
    pub(crate) problems: Vec<String>,
    /// Why it is not known what to hide.
    hidden_unknown: Option<String>,
}

impl Settings {
    pub(super) fn parse(files: &Files) -> Self {
        let (mut tier, mut denied) = (None, BTreeSet::new());
        let (mut allowed, mut hidden) = (BTreeSet::new(), BTreeSet::new());

        let actions = read(ACTIONS_FILE, &files.actions, |key, values| match key {
            "actions" => {
                let said = values.ok().filter(|v| v.len() == 1).and_then(|v| syntax::switch(v[0]));
                // Of lines that disagree, the stricter one holds.
                tier = Some(tier != Some(false) && said == Some(true));
                said.map(drop).ok_or("write `actions = on` or `actions = off`")
            }
            "allow" => add_apps(&mut allowed, values?),
            "deny" => add_apps(&mut denied, values?),
            _ => Err("expected `actions = on`, `actions = off` or `allow = APP`"),
        });
        let hiding = read(HIDDEN_FILE, &files.hidden, |key, values| match key {
            "hide" => add_apps(&mut hidden, values?),
            _ => Err("expected `hide = APP`"),
        });

        Self {
            paused: files.paused,
            actions_on: tier == Some(true) && actions.version_known,
            allowed: &allowed - &denied,
            hidden,
            hidden_unknown: hiding.problems.first().cloned(),
            problems: [actions.problems, hiding.problems].concat(),
        }
    }

    /// Refuses while paused, and while it is unknown which apps are hidden.
    pub(crate) fn check_running(&self) -> Result<()> {
        let (cause, step) = match &self.hidden_unknown {
            _ if self.paused => ("the person paused the engine".into(), "run `aipm resume`"),
            Some(problem) => (
                format!("paused, because it is not clear which apps are hidden: {problem}"),
                "run `aipm status` and correct the file",
            ),
            None => return Ok(()),
        };
        Err(refusal(ErrorKind::Paused, cause, step))
    }

    pub(crate) fn actions_on(&self) -> bool {
        self.actions_on
    }

    /// The gate. `None` is a window whose owner is unknown.
    pub(crate) fn permits(&self, app: Option<&str>) -> Result<()> {
        self.check_running()?;
        let Some(app) = app else {
            let cause = "it cannot be established which app owns this window".into();
            return Err(refusal(ErrorKind::ActionDenied, cause, "do this step"));
        };
        self.check_visible(app)?;
        let allow = format!("`aipm allow {}`", shell_word(app));
        let (cause, commands) = match (self.actions_on, self.allowed.contains(&fold(app))) {
            (true, true) => return Ok(()),
            (true, false) => (format!("actions are not allowed in {app:?}"), allow),
            (false, true) => ("actions are off".into(), "`aipm actions on`".into()),
            (false, false) => ("actions are off".into(), format!("`aipm actions on` and {allow}")),
        };
        let mistakes = if self.problems.is_empty() {
            ""
        } else {
            " (`aipm status` shows mistakes in the settings)"
        };
        Err(refusal(
            ErrorKind::ActionDenied,
            cause + mistakes,
            &format!("run {commands} in a terminal"),
        ))
    }

    pub(crate) fn hides(&self, app: &str) -> bool {
        self.hidden_unknown.is_some()
            || (!self.hidden.is_empty() && self.hidden.contains(&fold(app)))
    }

    pub(crate) fn check_visible(&self, app: &str) -> Result<()> {
        if !self.hides(app) {
            return Ok(());
        }
        let step = format!("run `aipm unhide {}` if the task needs it", shell_word(app));
        Err(refusal(ErrorKind::AppHidden, format!("the person hid {app:?}"), &step))
    }
}

fn refusal(kind: ErrorKind, cause: String, step: &str) -> Error {
    Error::new(kind, cause).with_next_action(format!("Ask the person to {step}."))
}

struct Reading {
    problems: Vec<String>,
    version_known: bool,
}

type Understood<T = ()> = Result<T, &'static str>;

/// Gives each line to `take`, and collects what is not understood.
fn read(
    file: &str,
    text: &Result<String, String>,
    mut take: impl FnMut(&str, Understood<Vec<&str>>) -> Understood,
) -> Reading {
    let mut reading = Reading { problems: Vec::new(), version_known: true };
    if let Err(cause) = text {
        reading.problems.push(format!("{file} cannot be read: {cause}"));
    }
    for (line, number) in text.as_deref().unwrap_or_default().lines().zip(1..) {
        let understood = match syntax::parse(line) {
            None => Ok(()),
            Some(Line { key, values }) if key != "version" => take(&key, values),
            Some(Line { values: Ok(values), .. }) if values == [syntax::VERSION] => Ok(()),
            Some(_) => {
                reading.version_known = false;
                Err("this aipm reads `version = 1` only")
            }
        };
        if let Err(advice) = understood {
            reading.problems.push(format!("{file}, line {number}: {advice}"));
        }
    }
    reading
}

fn add_apps(apps: &mut BTreeSet<String>, names: Vec<&str>) -> Understood {
    names.iter().try_for_each(|name| syntax::check_app_name(name))?;
    apps.extend(names.into_iter().map(fold));
    Ok(())
}

/// An app chooses its own name, and the person may paste the command that holds it.
pub(crate) fn shell_word(name: &str) -> String {
    let ends_options = if name.starts_with('-') { "-- " } else { "" };
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c)) {
        return format!("{ends_options}{name}");
    }
    let inert = name.replace(|c: char| c.is_control() || c == '`' || c == '\\', "?");
    format!("{ends_options}'{}'", inert.replace('\'', r"'\''"))
}

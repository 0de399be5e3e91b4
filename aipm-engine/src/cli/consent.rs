//! Access is widened only by someone at a terminal, so that an agent with a shell does not simply
//! run the command it was told to ask for.

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use aipm_client::{Error, ErrorKind, Result};

use crate::platform::{Os, Services, is_shell};
use crate::policy::ENTRY_PREFIX;
use crate::policy::settings::{Change, Shared, password_manager, shell_word};

const APP_WARNING: &str = "An agent can do in an app whatever you can, and can make it reveal its \
    secrets. A terminal, or an\ninterpreter such as python3 or java, grants far more than one app: \
    every command, or every\nprogram that it runs.";
const SHELL_WARNING: &str = "This is the desktop itself. Through its panels an agent can change your \
    settings, close\nwindows, and start any app, also one that you have not allowed.";
const CLIPBOARD_WARNING: &str = "Agents will be able to read whatever you copy, passwords too unless \
    their app marks them as\nsecret. With actions on they can also replace it.";

pub(super) fn obtain(changes: &[Change<'_>]) -> Result<()> {
    question(changes).map_or(Ok(()), |question| confirm(&question))
}

/// For changes of one kind that widen access: any warnings, and on the last line the question.
pub(super) fn question(changes: &[Change<'_>]) -> Option<String> {
    let name = |change: &Change<'_>| match change {
        Change::Allow(app) | Change::Unhide(app) => Some(shell_word(app)),
        _ => None,
    };
    let names = Vec::from_iter(changes.iter().filter_map(name)).join(", ");
    let question = match changes {
        [Change::Actions(true)] => "Let agents click and type in the apps that you allow?".into(),
        [Change::Allow(entry)] if entry.starts_with(ENTRY_PREFIX) => format!("Allow {names}?"),
        [Change::Allow(_), ..] => format!("Let agents act in {names}?"),
        [Change::Unhide(app)] if password_manager(app).is_none() => {
            format!("Let agents see {names} again?")
        }
        [Change::Unhide(_), ..] => format!("Let agents see {names}?"),
        [Change::Share(Shared::Clipboard, true)] => "Let agents use the clipboard?".into(),
        [Change::Share(Shared::Notifications, true)] => "Let agents read them?".into(),
        [Change::Resume] => "Let agents see the desktop again?".into(),
        _ => return None,
    };
    let mut lines = Vec::new();
    for warning in changes.iter().filter_map(|&change| warning(change)) {
        if !lines.contains(&warning) {
            lines.push(warning);
        }
    }
    lines.push(question);
    Some(lines.join("\n"))
}

fn warning(change: Change<'_>) -> Option<String> {
    Some(match change {
        Change::Allow(entry) if entry.starts_with(ENTRY_PREFIX) => "An agent will be able to run this \
             desktop entry's command, whatever that does, and to have it\nopen a file or a web page."
            .into(),
        Change::Allow(app) if password_manager(app).is_some() => format!(
            "{} is a password manager. An agent that may act in it can make it show or copy\n\
             every password that it holds.",
            shell_word(app)
        ),
        Change::Allow(app) if is_shell(app) => SHELL_WARNING.into(),
        Change::Allow(_) => APP_WARNING.into(),
        Change::Unhide(app) if password_manager(app).is_some() => format!(
            "{} is a password manager. Agents will be able to read what its windows show: your \
             accounts,\nyour notes, and any password that you reveal.",
            shell_word(app)
        ),
        Change::Share(Shared::Clipboard, true) => CLIPBOARD_WARNING.into(),
        Change::Share(Shared::Notifications, true) => {
            "Notifications may hold private messages and sign-in codes.".into()
        }
        _ => return None,
    })
}

/// Whether somebody at a terminal would get a question.
pub(super) fn can_ask() -> bool {
    io::stdin().is_terminal() && !Os::is_unattended()
}

pub(super) fn confirm(question: &str) -> Result<()> {
    let refusal =
        |cause, step| Err(Error::new(ErrorKind::ActionDenied, cause).with_next_action(step));
    if !can_ask() {
        return refusal(
            "this command widens what agents may do, so it asks first, and there is no terminal",
            "The person must run it themselves, in a terminal.",
        );
    }
    eprint!("{question} [y/N] ");
    // A terminal reports the end of its input only once, and that declines later questions too.
    static HAS_ENDED: AtomicBool = AtomicBool::new(false);
    let answer = if HAS_ENDED.load(Relaxed) { None } else { io::stdin().lines().next() };
    HAS_ENDED.store(answer.is_none(), Relaxed);
    match &*answer.and_then(Result::ok).unwrap_or_default().trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => refusal("nothing was changed", "Answer y to go ahead."),
    }
}

//! Access is widened only by someone at a terminal, so that an agent with a shell does not simply
//! run the command it was told to ask for.

use std::io::{self, IsTerminal};

use aipm_client::{Error, ErrorKind, Result};

use crate::platform::{Os, Services};
use crate::policy::ENTRY_PREFIX;
use crate::policy::settings::{Change, Shared, password_manager, shell_word};

pub(super) fn obtain(change: Change<'_>) -> Result<()> {
    question(change).map_or(Ok(()), |question| confirm(&question))
}

/// For a change that widens access: any warning, and on the last line the question.
pub(super) fn question(change: Change<'_>) -> Option<String> {
    Some(match change {
        Change::Actions(true) => "Let agents click and type in the apps that you allow?".into(),
        Change::Allow(entry) if entry.starts_with(ENTRY_PREFIX) => format!(
            "An agent will be able to run this desktop entry's command, whatever that does, and to \
             have it\nopen a file or a web page.\nAllow {}?",
            shell_word(entry)
        ),
        Change::Allow(app) if password_manager(app).is_some() => format!(
            "This is a password manager. An agent that may act in it can make it show or copy\n\
             every password that it holds.\nLet agents act in {}?",
            shell_word(app)
        ),
        Change::Allow(app) => format!(
            "An agent can do in an app whatever you can, and can make it reveal its secrets. A \
             terminal, or an\ninterpreter such as python3 or java, grants far more than one app: \
             every command, or every\nprogram that it runs.\nLet agents act in {}?",
            shell_word(app)
        ),
        Change::Unhide(app) if password_manager(app).is_some() => format!(
            "This is a password manager. Agents will be able to read what its windows show: your \
             accounts,\nyour notes, and any password that you reveal.\nLet agents see {}?",
            shell_word(app)
        ),
        Change::Unhide(app) => format!("Let agents see {} again?", shell_word(app)),
        Change::Share(Shared::Clipboard, true) => "Agents will be able to read whatever you copy, \
             passwords too unless their app marks them as\nsecret. With actions on they can also \
             replace it.\nLet agents use the clipboard?"
            .into(),
        Change::Share(Shared::Notifications, true) => {
            "Notifications may hold private messages and \
             sign-in codes.\nLet agents read them?"
                .into()
        }
        Change::Resume => "Let agents see the desktop again?".into(),
        Change::Actions(false)
        | Change::Share(_, false)
        | Change::Deny(_)
        | Change::Hide(_)
        | Change::Pause => return None,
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
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => refusal("nothing was changed", "Answer y to go ahead."),
    }
}

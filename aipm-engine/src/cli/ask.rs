//! `aipm ask`: the window in which the person widens what agents may do. The tray opens it.

use std::path::Path;
use std::time::Duration;
use std::{process, thread};

use aipm_client::Result;

use super::consent;
use crate::platform::{Control, Dialog, Dialogs, OpenDialog, Os};
use crate::policy::Settings;
use crate::policy::settings::{Change, SettingsFiles, check_app_name, stop_actions};
use crate::util::printable;

const TITLE: &str = "aipm: permission";
pub(super) const FOR_A_WHILE: &str = "Allow for 10 minutes";
const ALWAYS: &str = "Always allow";
const YES: &str = "Yes";
const CANCEL: &str = "Cancel";
const HIDDEN: &str = "This app is hidden, so agents cannot act in it until you show it.";
const WAITING: &str = "Agents cannot act while this window is open.";
/// An agent's stray click may open the window when nobody is there to close it.
const GIVE_UP_AFTER: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Debug, PartialEq, clap::Subcommand)]
pub(super) enum Question {
    Actions,
    Resume,
    /// Without an app, it first asks which.
    Allow {
        #[arg(value_parser = app_name)]
        app: Option<String>,
    },
    Unhide {
        #[arg(value_parser = app_name)]
        app: Option<String>,
    },
    /// Only which app, since hiding widens nothing.
    Hide,
}

impl Question {
    /// What follows `aipm ask`.
    pub(super) fn arguments(&self) -> Vec<&str> {
        match self {
            Self::Actions => vec!["actions"],
            Self::Resume => vec!["resume"],
            Self::Allow { app: None } => vec!["allow"],
            Self::Allow { app: Some(app) } => vec!["allow", "--", app],
            Self::Unhide { app: None } => vec!["unhide"],
            Self::Unhide { app: Some(app) } => vec!["unhide", "--", app],
            Self::Hide => vec!["hide"],
        }
    }
}

pub(super) fn run(dir: &Path, question: Question) -> Result<()> {
    let _stopped = stop_actions(dir)?;
    thread::spawn(|| {
        thread::sleep(GIVE_UP_AFTER);
        process::exit(0)
    });
    let files = SettingsFiles::open(dir);
    match question {
        Question::Actions => confirm(&files, Change::Actions(true)),
        Question::Resume => confirm(&files, Change::Resume),
        Question::Unhide { app } => about(app, "Next", |app| confirm(&files, Change::Unhide(app))),
        Question::Allow { app } => about(app, "Next", |app| offer_to_allow(&files, app)),
        Question::Hide => about(None, "Hide", |app| files.apply(Change::Hide(app))),
    }
}

/// Goes on with the app, which the person is first asked for if it is not known.
fn about(
    app: Option<String>,
    button: &'static str,
    go_on: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let app = if app.is_some() { app } else { ask_which_app(button)? };
    app.map_or(Ok(()), |app| go_on(&app))
}

fn confirm(files: &SettingsFiles, change: Change<'_>) -> Result<()> {
    match choose(paragraphs(change), vec![YES, CANCEL])? {
        YES => files.apply(change),
        _ => Ok(()),
    }
}

fn offer_to_allow(files: &SettingsFiles, app: &str) -> Result<()> {
    let (settings, mut text) = (files.latest(), paragraphs(Change::Allow(app)));
    text.extend((!settings.actions_on()).then(|| turning_actions_on(&settings)));
    text.extend(settings.hides(app).then(|| HIDDEN.to_owned()));
    match choose(text, vec![FOR_A_WHILE, ALWAYS, CANCEL])? {
        FOR_A_WHILE => files.allow_for_a_while(app),
        ALWAYS if settings.actions_on() => files.apply(Change::Allow(app)),
        ALWAYS => files.apply(Change::Allow(app)).and_then(|()| files.apply(Change::Actions(true))),
        _ => files.decline(app),
    }
}

fn turning_actions_on(settings: &Settings) -> String {
    let others = match Vec::from_iter(settings.allowed.iter().cloned()).join(", ") {
        none if none.is_empty() => none,
        some => format!(", also in the apps that are allowed already: {some}"),
    };
    format!(
        "Agent actions are off. “{FOR_A_WHILE}” makes an exception for this app alone. “{ALWAYS}” \
         turns them on until you turn them off{others}."
    )
}

/// What the command would ask in a terminal: the question first, and then its warning.
fn paragraphs(change: Change<'_>) -> Vec<String> {
    let text = consent::question(&[change]).unwrap_or_default();
    match text.rsplit_once('\n') {
        Some((warning, question)) => vec![question.into(), warning.replace('\n', " ")],
        None => vec![text],
    }
}

fn choose(paragraphs: Vec<String>, buttons: Vec<&'static str>) -> Result<&'static str> {
    let controls = paragraphs.iter().map(|text| Control::Text(printable(text))).collect();
    let dialog = Dialog { title: TITLE.into(), controls, buttons };
    let mut window = Os::open_dialog(&dialog)?;
    window.say(WAITING);
    Ok(window.next_press().map_or(CANCEL, |pressed| pressed.button))
}

fn ask_which_app(button: &'static str) -> Result<Option<String>> {
    let controls = vec![
        Control::Text("Give the name of the app's program, such as firefox or notepad.".into()),
        Control::Field { label: "App" },
    ];
    let dialog =
        Dialog { title: "aipm: which app?".into(), controls, buttons: vec![button, CANCEL] };
    let mut window = Os::open_dialog(&dialog)?;
    window.say(WAITING);
    while let Some(pressed) = window.next_press().filter(|it| it.button != CANCEL) {
        match app_name(&pressed.fields.concat()) {
            Ok(app) => return Ok(Some(app)),
            Err(problem) => window.say(&format!("Not yet: {problem}.")),
        }
    }
    Ok(None)
}

pub(super) fn app_name(name: &str) -> Result<String, &'static str> {
    check_app_name(name).map(|()| name.trim().to_owned())
}

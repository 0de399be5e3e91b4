//! The menu. An agent's click may land on it, so no item widens anything: those only ask.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::activity::Status;
use super::denials::{app_label, question_about};
use crate::cli::ask::Question;
use crate::platform::{ItemId, ItemKind, MenuItem};
use crate::policy::Settings;
use crate::store::latest::{Outcome, PastAction};
use crate::util::{clip, printable};

const MAX_ACTIONS: usize = 10;
const MAX_NAME_CHARS: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Choice {
    Ask(Question),
    ActionsOff,
    /// Only a notification has these two.
    AllowForAWhile(String),
    Decline(String),
    Deny(String),
    Hide(&'static str),
    Pause,
    Quit,
    /// An item that does nothing, told from the others by its place.
    Nothing(&'static str, usize),
}

/// Numbers the choices, so that a click in a menu that is out of date still does what it showed.
#[derive(Default)]
pub(super) struct Menu(Vec<Choice>);

impl Menu {
    pub(super) fn id(&mut self, choice: Choice) -> ItemId {
        let at = self.0.iter().position(|it| *it == choice).unwrap_or_else(|| {
            self.0.push(choice);
            self.0.len() - 1
        });
        ItemId::try_from(at + 1).unwrap_or(ItemId::MAX)
    }

    pub(super) fn choice(&self, id: ItemId) -> Option<&Choice> {
        self.0.get(usize::from(id).checked_sub(1)?)
    }

    pub(super) fn items(
        &mut self,
        status: Status,
        settings: &Settings,
        actions: &[PastAction],
    ) -> Vec<MenuItem> {
        let (is_on, is_paused) = (settings.actions_on(), status == Status::Paused);
        let switch = if is_on { Choice::ActionsOff } else { Choice::Ask(Question::Actions) };
        let pause = if is_paused { Choice::Ask(Question::Resume) } else { Choice::Pause };
        let (allowed, hidden) = (self.allowed(settings), self.hidden(settings));
        let latest = self.latest(settings, actions);
        vec![
            self.item(switch, "Agent actions", ItemKind::Check(is_on)),
            self.submenu("Allowed apps", allowed),
            self.submenu("Hidden apps", hidden),
            self.item(pause, "Pause", ItemKind::Check(is_paused)),
            self.submenu("Latest actions", latest),
            self.item(Choice::Nothing("separator", 0), "", ItemKind::Separator),
            self.item(Choice::Quit, "Quit", ItemKind::Command),
        ]
    }

    fn allowed(&mut self, settings: &Settings) -> Vec<MenuItem> {
        let mut items = Vec::new();
        for app in settings.listed() {
            let end = settings.allowed_until.get(app).map(|&at| format!(" (until {})", clock(at)));
            let label = app_label(app) + &end.unwrap_or_default();
            items.push(self.item(Choice::Deny(app.into()), label, ItemKind::Check(true)));
        }
        let another = Choice::Ask(Question::Allow { app: None });
        items.push(self.item(another, "Allow an app…", ItemKind::Command));
        items
    }

    fn hidden(&mut self, settings: &Settings) -> Vec<MenuItem> {
        let mut items = Vec::new();
        for app in &settings.hidden {
            let unhide = Choice::Ask(Question::Unhide { app: Some(app.clone()) });
            items.push(self.item(unhide, app_label(app), ItemKind::Check(true)));
        }
        for &app in &settings.unhidden {
            items.push(self.item(Choice::Hide(app), app, ItemKind::Check(false)));
        }
        items.push(self.item(Choice::Ask(Question::Hide), "Hide an app…", ItemKind::Command));
        let unhide = Choice::Ask(Question::Unhide { app: None });
        items.push(self.item(unhide, "Show a password manager…", ItemKind::Command));
        items
    }

    /// Newest first. The latest denial in an app opens the window, as its notification does.
    fn latest(&mut self, settings: &Settings, actions: &[PastAction]) -> Vec<MenuItem> {
        let (mut items, mut offered) = (Vec::new(), Vec::new());
        for (place, action) in actions.iter().rev().take(MAX_ACTIONS).enumerate() {
            let app = action.app.as_deref().filter(|_| action.outcome == Outcome::Denied);
            let question = app.and_then(|app| question_about(app, settings));
            let (choice, kind) = match question {
                Some(it @ Question::Allow { .. }) if !offered.contains(&it) => {
                    offered.push(it.clone());
                    (Choice::Ask(it), ItemKind::Command)
                }
                _ => (Choice::Nothing("action", place), ItemKind::Caption),
            };
            items.push(self.item(choice, describe(action), kind));
        }
        if items.is_empty() {
            items.push(self.item(Choice::Nothing("action", 0), "None yet", ItemKind::Caption));
        }
        items
    }

    fn submenu(&mut self, label: &'static str, items: Vec<MenuItem>) -> MenuItem {
        self.item(Choice::Nothing(label, 0), label, ItemKind::Submenu(items))
    }

    fn item(&mut self, choice: Choice, label: impl Into<String>, kind: ItemKind) -> MenuItem {
        MenuItem { id: self.id(choice), label: label.into(), kind }
    }
}

/// The agent chose the name, so it comes last, where it cannot pass for the app or the outcome.
fn describe(PastAction { at, outcome, action, app, name, .. }: &PastAction) -> String {
    let outcome = match outcome {
        Outcome::Started => "started",
        Outcome::Succeeded | Outcome::Reported | Outcome::Step => "done",
        Outcome::Failed => "failed",
        Outcome::Cancelled => "cancelled",
        Outcome::Denied => "denied",
    };
    let app = app.as_deref().map(|app| format!(" in {}", app_label(app))).unwrap_or_default();
    let name = name.as_deref().map(|name| format!(" “{}”", clip(name, MAX_NAME_CHARS)));
    printable(&format!("{} {outcome}{app}: {action}{}", clock(*at), name.unwrap_or_default()))
}

fn clock(at: Timestamp) -> String {
    TimeZone::system().to_datetime(at).strftime("%R").to_string()
}

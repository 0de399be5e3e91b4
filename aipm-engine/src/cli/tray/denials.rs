//! Which denied actions the person is told of. An agent may try again many times a second.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use crate::cli::ask::Question;
use crate::policy::settings::{Settings, can_be_allowed};
use crate::store::latest::{Outcome, PastAction};
use crate::util::{clip, printable};

pub(super) const QUIET_FOR_AN_APP: Duration = Duration::from_secs(10 * 60);
const QUIET_FOR_ALL: Duration = Duration::from_secs(30);
const MAX_APP_CHARS: usize = 36;

#[derive(Debug, PartialEq)]
pub(super) struct DenialNotice {
    pub(super) summary: String,
    pub(super) body: &'static str,
    /// What a click on it asks.
    pub(super) question: Option<Question>,
}

/// An app is `None` for a denial that has none, such as of the clipboard.
#[derive(Default)]
pub(super) struct Denials {
    told: HashMap<Option<String>, Instant>,
    /// The latest that has not been told, since it came too soon after another.
    waiting: Option<Option<String>>,
    was_silenced: bool,
}

impl Denials {
    pub(super) fn next_notice(
        &mut self,
        new_actions: &[PastAction],
        settings: &Settings,
        now: Instant,
    ) -> Option<DenialNotice> {
        // The person knows why all is denied while their window is open, or the engine is paused.
        let is_silenced = settings.check_not_asking().and(settings.check_running()).is_err();
        if mem::replace(&mut self.was_silenced, is_silenced) || is_silenced {
            self.waiting = None;
            return None;
        }
        // A yes is no reason to keep the job's next question back.
        let is_allowed =
            |app: &Option<String>| app.as_ref().is_some_and(|app| settings.allows(app));
        self.told.retain(|app, at| now - *at < QUIET_FOR_AN_APP && !is_allowed(app));
        self.waiting.take_if(|app| is_allowed(app));
        let denied =
            new_actions.iter().filter(|it| it.outcome == Outcome::Denied && !is_allowed(&it.app));
        if let Some(untold) = denied.rev().find(|it| !self.told.contains_key(&it.app)) {
            self.waiting = Some(untold.app.clone());
        }
        if self.told.values().any(|&at| now - at < QUIET_FOR_ALL) {
            return None;
        }
        let app = self.waiting.take()?;
        self.told.insert(app.clone(), now);
        Some(notice(app.as_deref(), settings))
    }
}

fn notice(app: Option<&str>, settings: &Settings) -> DenialNotice {
    let summary = match app {
        Some(app) => format!("Agent action denied in {}", app_label(app)),
        None => "Agent action denied".into(),
    };
    let question = question_for(app, settings);
    let body = match question {
        Some(_) => "An agent can do in an allowed app whatever you can. Click to decide.",
        None => "Allowing an app would not change that. The agent was told why.",
    };
    DenialNotice { summary, body, question }
}

/// What the person could answer to a denial, if anything.
pub(super) fn question_for(app: Option<&str>, settings: &Settings) -> Option<Question> {
    match app {
        Some(app) => question_about(app, settings),
        None => (!settings.actions_on()).then_some(Question::Actions),
    }
}

/// What the person could grant so that agents may act in this app, if anything.
pub(super) fn question_about(app: &str, settings: &Settings) -> Option<Question> {
    let would_help = can_be_allowed(app) && !settings.hides(app) && !settings.allows(app);
    would_help.then(|| Question::Allow { app: Some(app.into()) })
}

/// An app chooses its own name.
pub(super) fn app_label(app: &str) -> String {
    printable(&clip(app, MAX_APP_CHARS))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn denied(app: &str) -> PastAction {
        let entry = json!({"seq": 1, "at": "2026-01-01T00:00:00Z", "event": "denied", "app": app});
        serde_json::from_value(entry).unwrap()
    }

    #[test]
    fn an_agent_that_keeps_trying_does_not_nag() {
        let (mut denials, settings, start) =
            (Denials::default(), Settings::default(), Instant::now());
        let mut told = Vec::new();
        for second in 0..700 {
            let tried = [denied(if second == 5 { "gimp" } else { "editor" })];
            let notice =
                denials.next_notice(&tried, &settings, start + Duration::from_secs(second));
            told.extend(notice.map(|it| format!("{second} s: {}", it.summary)));
        }
        let expected = [(0, "editor"), (30, "gimp"), (600, "editor")];
        assert_eq!(told, expected.map(|(at, app)| format!("{at} s: Agent action denied in {app}")));
    }

    #[test]
    fn what_cannot_be_allowed_is_not_offered() {
        let settings = Settings::default();
        assert!(question_about("editor", &settings).is_some());
        for app in ["aipm", "swaylock", "bitwarden", "one, two"] {
            assert_eq!(question_about(app, &settings), None, "{app}");
        }
    }
}

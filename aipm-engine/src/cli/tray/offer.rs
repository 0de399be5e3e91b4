//! The notification that offers to allow an app. An agent's click can land on it, so its button
//! grants only while the ledger shows that no agent has acted since it appeared.

use super::denials::DenialNotice;
use super::menu::{Choice, Menu};
use crate::cli::ask::{FOR_A_WHILE, Question};
use crate::platform::Notice;
use crate::policy::ENTRY_PREFIX;
use crate::policy::settings::password_manager;
use crate::store::latest::{Outcome, PastAction};

pub(super) struct Offer {
    pub(super) app: String,
    /// The ledger's last action before the notification. `None` if one was under way.
    after: Option<PastAction>,
}

impl Offer {
    /// `actions` is the end of the ledger, as it was before the notification is shown.
    pub(super) fn of(denial: &DenialNotice, actions: &[PastAction]) -> Option<Self> {
        let Some(Question::Allow { app: Some(app) }) = &denial.question else { return None };
        let is_quiet = actions.iter().all(|action| action.outcome != Outcome::Started);
        Some(Self { app: app.clone(), after: actions.last().filter(|_| is_quiet).cloned() })
    }

    /// Whether a press of its button for `app` can only have been the person's. `actions` is the
    /// end of the ledger, as it was after the press.
    pub(super) fn was_pressed_by_person(&self, app: &str, actions: &[PastAction]) -> bool {
        let Some(after) = self.after.as_ref().filter(|_| app == self.app) else { return false };
        let at = actions.iter().position(|action| (action.seq, action.at) == (after.seq, after.at));
        at.is_some_and(|at| {
            actions[at + 1..].iter().all(|action| action.outcome == Outcome::Denied)
        })
    }
}

pub(super) fn notice(denial: DenialNotice, menu: &mut Menu) -> Notice {
    let DenialNotice { summary, body, question } = denial;
    let item = question.clone().map(|question| menu.id(Choice::Ask(question)));
    let mut buttons = Vec::new();
    if let Some(Question::Allow { app: Some(app) }) = question {
        // The window has a warning of its own for each of these.
        if password_manager(&app).is_none() && !app.starts_with(ENTRY_PREFIX) {
            buttons.push((FOR_A_WHILE, menu.id(Choice::AllowForAWhile(app.clone()))));
        }
        buttons.extend(item.map(|item| ("Always allow…", item)));
        buttons.push(("Not now", menu.id(Choice::Decline(app))));
    } else {
        buttons.extend(item.map(|item| ("Review…", item)));
    }
    Notice { summary, body: body.into(), item, buttons }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn ledger(events: &str) -> Vec<PastAction> {
        let entry =
            |(event, seq)| json!({"seq": seq, "at": "2026-01-01T00:00:00Z", "event": event});
        events.split(' ').zip(1..).map(|it| serde_json::from_value(entry(it)).unwrap()).collect()
    }

    #[test]
    fn a_press_counts_only_if_no_agent_can_have_made_it() {
        let question = Some(Question::Allow { app: Some("gimp".into()) });
        let denial = DenialNotice { summary: String::new(), body: "", question };
        let counts = |before, after: &[PastAction]| {
            Offer::of(&denial, &ledger(before)).unwrap().was_pressed_by_person("gimp", after)
        };
        assert!(counts("succeeded denied", &ledger("succeeded denied denied")));
        for event in ["started", "succeeded", "failed", "cancelled"] {
            assert!(!counts("denied", &ledger(&format!("denied {event} denied"))), "{event}");
        }
        assert!(!counts("started denied", &ledger("succeeded denied")));
        // So many denials followed that an action may have gone unseen among them.
        assert!(!counts("denied", &ledger("denied succeeded denied")[2..]));
        let offer = Offer::of(&denial, &ledger("denied")).unwrap();
        assert!(!offer.was_pressed_by_person("xterm", &ledger("denied")));
    }
}

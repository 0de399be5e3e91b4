//! An action on an element, from choosing it to the reply.

use aipm_client::api::{Done, Mechanism};
use aipm_client::{Error, Result};

use super::choose::{Chosen, ElementQuery};
use super::context::ActionContext;
use crate::ui::last_action::LastAction;
use crate::ui::search::Purpose;

#[derive(Clone, Copy)]
pub(crate) enum ElementAction<'a> {
    Click,
    Type(&'a str),
    Select(&'a str),
}

impl ElementAction<'_> {
    /// Its name in the ledger.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Click => "invoke",
            Self::Type(_) => "set_value",
            Self::Select(_) => "select_option",
        }
    }

    fn purpose(self) -> Purpose {
        match self {
            Self::Click => Purpose::Click,
            Self::Type(_) => Purpose::Type,
            Self::Select(_) => Purpose::Select,
        }
    }
}

impl ActionContext {
    pub(crate) async fn perform(
        &self,
        query: ElementQuery<'_>,
        action: ElementAction<'_>,
    ) -> Result<Done> {
        let app = &self.accessible().await?.app;
        let mut last_action = app.last_action.lock().await;
        let settled = self.settle(last_action.as_ref()).await?;
        let Chosen { target, matches, other_name, snapshot } =
            self.choose(query, action.purpose(), settled).await?;
        let by_element = match action {
            ElementAction::Click => self.invoke(&target).await,
            ElementAction::Type(text) => self.set_value(&target, text).await,
            ElementAction::Select(option) => self.select_option(&target, option).await,
        };
        let falls_back = query.by_intent && by_element.as_ref().is_err_and(Error::is_mechanism);
        let (mechanism, outcome) = match action {
            ElementAction::Click if falls_back => (Mechanism::RealInput, self.click(&target).await),
            ElementAction::Type(text) if falls_back => {
                (Mechanism::RealInput, self.retype(&target, text).await)
            }
            _ => (Mechanism::Accessibility, by_element),
        };
        // Typed text has been read back, so the tree shows it already.
        let is_reported =
            app.reporting_delay().is_zero() || matches!(action, ElementAction::Type(_));
        let before = snapshot.as_ref().map(|it| (&it.tree, &target.element));
        *last_action = (!is_reported).then(|| LastAction::new(app.reporting_delay(), before));
        outcome?;
        Ok(make!(Done {
            mechanism: query.by_intent.then_some(mechanism),
            element_index: query.name().map(|_| target.index),
            element_name: other_name,
            matches: Some(matches as u64).filter(|&matches| matches > 1),
        }))
    }
}

//! An action on an element, from choosing it to the reply.

use std::sync::Arc;

use aipm_client::api::{Done, Mechanism};
use aipm_client::{Error, ErrorKind, Result};

use super::choose::{Chosen, ElementQuery};
use super::context::ActionContext;
use super::effect::Effect;
use super::refusals::with_remedy;
use crate::platform::{Role, Snapshot};
use crate::ui::last_action::LastAction;
use crate::ui::search::Purpose;
use crate::ui::window::Target;
use crate::util::matching::SearchText;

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

/// How an action was done.
struct Outcome {
    mechanism: Mechanism,
    /// What the element now holds, if that is not just what was asked for.
    value: Option<String>,
}

impl Outcome {
    fn real(value: Option<String>) -> Self {
        Self { mechanism: Mechanism::RealInput, value }
    }
}

fn unless_as_asked(option: String, wanted: &str) -> Option<String> {
    (!SearchText::new(wanted).equals(&option)).then_some(option)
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
        let outcome = match (query.by_intent, action) {
            (false, _) => self.by_element(&target, action).await,
            (true, ElementAction::Click) => self.click_somehow(&target, snapshot.clone()).await,
            (true, ElementAction::Type(text)) => self.type_somehow(&target, text).await,
            (true, ElementAction::Select(option)) => self.select_somehow(&target, option).await,
        };
        // Typed text has been read back, so the tree shows it already.
        let is_reported = matches!(action, ElementAction::Type(_));
        let before = snapshot.as_ref().map(|it| (&it.tree, &target.element));
        *last_action = (!is_reported).then(|| LastAction::new(app.reporting_delay(), before));
        let Outcome { mechanism, value } = outcome?;
        Ok(make!(Done {
            mechanism: query.by_intent.then_some(mechanism),
            element_index: query.name().map(|_| target.index),
            element_name: other_name,
            value,
            matches: Some(matches as u64).filter(|&matches| matches > 1),
        }))
    }

    async fn by_element(&self, target: &Target, action: ElementAction<'_>) -> Result<Outcome> {
        let value = match action {
            ElementAction::Click => match self.invoke(target).await? {
                None => None,
                Some(_) => {
                    let message = "the element takes only real clicks";
                    return Err(Error::new(ErrorKind::CannotInvoke, message));
                }
            },
            ElementAction::Type(text) => self.set_value(target, text).await?.into_value(),
            ElementAction::Select(wanted) => {
                unless_as_asked(self.select_option(target, wanted).await?, wanted)
            }
        };
        Ok(Outcome { mechanism: Mechanism::Accessibility, value })
    }

    async fn click_somehow(&self, target: &Target, seen: Option<Arc<Snapshot>>) -> Result<Outcome> {
        if self.starts_with_real_input(target).await {
            match self.click(target, Effect::of_click_on(&target.element), seen.clone()).await {
                // Nothing was pressed.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::TargetCovered | ErrorKind::Unsupported
                    ) => {}
                clicked => return clicked.map(|()| Outcome::real(None)),
            }
        }
        match self.invoke(target).await? {
            None => Ok(Outcome { mechanism: Mechanism::Accessibility, value: None }),
            Some(effect) => self.click(target, effect, seen).await.map(|()| Outcome::real(None)),
        }
    }

    async fn type_somehow(&self, target: &Target, text: &str) -> Result<Outcome> {
        let mut refusal = None;
        if !self.starts_with_real_input(target).await {
            match self.by_element(target, ElementAction::Type(text)).await {
                Err(error) if error.is_mechanism() => refusal = Some(error),
                outcome => return outcome,
            }
        }
        match refusal {
            // Keys do nothing more for a slider.
            Some(error) if target.element.role == Role::Slider => {
                Err(with_remedy(error, "Send a number that it can take, or move it with ui_drag."))
            }
            _ => Ok(Outcome::real(self.retype(target, text).await?.into_value())),
        }
    }

    async fn select_somehow(&self, list: &Target, wanted: &str) -> Result<Outcome> {
        match self.by_element(list, ElementAction::Select(wanted)).await {
            Err(error) if error.is_mechanism() => Ok(Outcome::real(unless_as_asked(
                self.select_by_real_input(list, wanted).await?,
                wanted,
            ))),
            outcome => outcome,
        }
    }

    async fn starts_with_real_input(&self, Target { element, .. }: &Target) -> bool {
        let is_in_front = || self.desktop.platform.windows.has_keyboard(self.window.hwnd);
        element.traits.prefers_real_input
            && !element.states.disabled
            && is_in_front().await.unwrap_or(false)
    }
}

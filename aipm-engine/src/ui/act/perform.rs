//! An action on an element, from choosing it to the reply.

use std::sync::Arc;

use aipm_client::api::{Direction, Done, Mechanism};
use aipm_client::{Error, ErrorKind, Result};
use tokio::time::Instant;

use super::choose::{Chosen, ElementQuery};
use super::context::ActionContext;
use super::effect::Effect;
use super::refusals::{check_enabled, with_remedy};
use crate::model::{Chord, Element, Role, Tree};
use crate::platform::{Button, Press, Snapshot};
use crate::ui::last_action::LastAction;
use crate::ui::meaning::Purpose;
use crate::ui::window::Target;
use crate::util::matching::SearchText;
use crate::util::sync::lock;

#[derive(Clone, Copy)]
pub(crate) enum ElementAction<'a> {
    Click,
    /// A click that only the real pointer can make.
    Press(Press),
    Hover,
    Type(Typing<'a>),
    Select(&'a str),
    Check(bool),
    Expand(bool),
    Focus,
    /// Without a direction, into view.
    Scroll(Option<Direction>),
}

#[derive(Clone, Copy)]
pub(crate) struct Typing<'a> {
    pub(crate) text: &'a str,
    /// Pressed afterwards, in the same field.
    pub(crate) key: Option<Chord>,
    /// Whether the text must be read back.
    pub(crate) confirm: bool,
}

impl<'a> Typing<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, key: None, confirm: true }
    }
}

impl ElementAction<'_> {
    /// Its name in the ledger.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Press(Press { twice: true, .. }) => "double_click",
            Self::Press(Press { button: Button::Secondary, .. }) => "right_click",
            Self::Click | Self::Press(_) => "invoke",
            Self::Hover => "hover",
            Self::Type(_) => "set_value",
            Self::Select(_) => "select_option",
            Self::Check(true) => "check",
            Self::Check(false) => "uncheck",
            Self::Expand(true) => "expand",
            Self::Expand(false) => "collapse",
            Self::Focus => "focus",
            Self::Scroll(_) => "scroll",
        }
    }

    /// Whether only the app knows its effect, which may therefore be yet to come when it ends.
    pub(crate) fn is_open_ended(self) -> bool {
        matches!(self, Self::Click | Self::Press(_) | Self::Type(Typing { key: Some(_), .. }))
    }

    /// Whether a dialog that follows it is its effect.
    pub(crate) fn may_open_dialog(self) -> bool {
        self.is_open_ended() || matches!(self, Self::Select(_) | Self::Check(_) | Self::Expand(_))
    }

    pub(super) fn needs_enabled(self) -> bool {
        !matches!(self, Self::Hover | Self::Scroll(_))
    }

    pub(super) fn purpose(self) -> Purpose {
        match self {
            Self::Type(_) => Purpose::Type,
            Self::Select(_) => Purpose::Select,
            Self::Check(_) => Purpose::Check,
            Self::Expand(_) => Purpose::Expand,
            Self::Click | Self::Press(_) => Purpose::Click,
            Self::Hover | Self::Focus | Self::Scroll(_) => Purpose::Reach,
        }
    }
}

/// How an action was done.
#[derive(Default)]
pub(super) struct Outcome {
    /// `None` when there was nothing to do.
    pub(super) mechanism: Option<Mechanism>,
    /// What the element now holds, if that is not just what was asked for.
    pub(super) value: Option<String>,
    /// Whether a view can be scrolled further, if that is known.
    pub(super) more: Option<bool>,
    pub(super) tooltip: Option<String>,
}

impl Outcome {
    pub(super) fn real(value: Option<String>) -> Self {
        Self { mechanism: Some(Mechanism::RealInput), value, ..Self::default() }
    }

    pub(super) fn through_app(value: Option<String>) -> Self {
        Self { mechanism: Some(Mechanism::Accessibility), value, ..Self::default() }
    }
}

fn unless_as_asked(option: String, wanted: &str) -> Option<String> {
    (!SearchText::new(wanted).equals(&option)).then_some(option)
}

/// A browser's dialog, such as a `confirm()`, counts as its page's.
fn is_outside_page(tree: &Tree, element: &Element) -> bool {
    let is_of_page = |id: usize| tree[id].traits.web_page || tree[id].role == Role::Dialog;
    tree.position(&element.node).is_some_and(|id| !tree.path(id).any(is_of_page))
}

impl ActionContext {
    pub(crate) async fn perform(
        &self,
        query: ElementQuery<'_>,
        action: ElementAction<'_>,
    ) -> Result<Done> {
        let window = self.accessible().await?;
        let app = &window.app;
        let mut last_action = app.last_action.lock().await;
        let settled = self.settle(last_action.as_ref()).await?;
        let Chosen { target, other_name, snapshot } =
            self.choose(query, action.purpose(), settled).await?;
        let before = snapshot.as_ref().map(|it| (&it.tree, &target.element));
        if before.is_some_and(|(tree, element)| is_outside_page(tree, element)) {
            *lock(&app.aimed_outside_page) = Some(Instant::now());
        }
        let place = window.place_of(&target);
        // A wait that runs meanwhile may see the effect before the action ends.
        lock(&app.shifts).note_action(None, false);
        let outcome = match query.by_intent {
            true => self.somehow(&target, action, snapshot.clone()).await,
            false => self.by_element(&target, action).await,
        };
        let is_real_input =
            outcome.as_ref().is_ok_and(|it| it.mechanism == Some(Mechanism::RealInput));
        lock(&app.shifts).note_action(place, is_real_input);
        // Typed text has been read back, so the tree shows it already.
        let is_reported = matches!(action, ElementAction::Type(Typing { key: None, .. }));
        *last_action = (!is_reported).then(|| LastAction::new(app.reporting_delay(), before));
        let Outcome { mechanism, value, more, tooltip } = outcome?;
        Ok(make!(Done {
            mechanism: mechanism.filter(|_| query.by_intent),
            element_index: query.name().map(|_| target.index),
            element_name: other_name,
            value,
            more,
            tooltip,
        }))
    }

    /// Through the app where that works, and else with real input.
    async fn somehow(
        &self,
        target: &Target,
        action: ElementAction<'_>,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Outcome> {
        match action {
            ElementAction::Click => self.click_somehow(target, seen).await,
            ElementAction::Press(press) => {
                check_enabled(&target.element)?;
                let effect = Effect::of_press_on(&target.element, press);
                self.click_with(press, target, effect, seen).await.map(|()| Outcome::real(None))
            }
            ElementAction::Hover => {
                Ok(Outcome { tooltip: self.hover(target, seen).await?, ..Outcome::real(None) })
            }
            ElementAction::Type(typing) => self.type_and_press(target, typing).await,
            ElementAction::Select(option) => self.select_somehow(target, option).await,
            ElementAction::Check(on) => self.set_mark(target, on, seen).await,
            ElementAction::Expand(open) => self.set_open(target, open, seen).await,
            ElementAction::Focus => {
                check_enabled(&target.element)?;
                self.focus().await?;
                self.focus_element(target).await
            }
            ElementAction::Scroll(None) => {
                self.bring_into_view(&self.locate(target, seen).await?).await?;
                Ok(Outcome::through_app(None))
            }
            ElementAction::Scroll(Some(direction)) => self.scroll(Some(target), direction).await,
        }
    }

    async fn by_element(&self, target: &Target, action: ElementAction<'_>) -> Result<Outcome> {
        Ok(Outcome::through_app(match action {
            ElementAction::Type(it) => self.set_value(target, it.text).await?.into_value(),
            ElementAction::Select(wanted) => {
                unless_as_asked(self.select_option(target, wanted).await?, wanted)
            }
            ElementAction::Click if self.invoke(target).await?.is_none() => None,
            _ => {
                let message = "the element takes only real clicks";
                return Err(Error::new(ErrorKind::CannotInvoke, message));
            }
        }))
    }

    pub(super) async fn click_somehow(
        &self,
        target: &Target,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Outcome> {
        if target.element.traits.leaves_menu_open && self.check_in_front().await.is_ok() {
            match self.pick_from_open_menu(target, seen.clone()).await {
                Ok(false) => {}
                Err(error) if error.kind() == ErrorKind::Unsupported => {}
                picked => return picked.map(|_| Outcome::real(None)),
            }
        }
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
            None => Ok(Outcome::through_app(None)),
            Some(effect) => self.click(target, effect, seen).await.map(|()| Outcome::real(None)),
        }
    }

    async fn type_and_press(&self, field: &Target, typing: Typing<'_>) -> Result<Outcome> {
        // A sheet's cell takes its text with Enter anyway.
        let key = typing.key.filter(|&key| key != Chord::ENTER || !field.element.traits.sheet_cell);
        let Some(key) = key else { return self.type_somehow(field, typing).await };
        self.check_in_front().await?;
        let typed = self.type_somehow(field, typing).await?;
        let press = async {
            if typed.mechanism != Some(Mechanism::RealInput) {
                self.focus_element(field).await?;
            }
            self.input_device().await?.press(vec![key]).await
        };
        press.await.map_err(|error| {
            let cause = error.message();
            Error::new(error.kind(), format!("the text was typed, but not the key: {cause}"))
                .with_advice_of(&error)
        })?;
        Ok(Outcome::real(typed.value))
    }

    async fn type_somehow(&self, target: &Target, typing: Typing<'_>) -> Result<Outcome> {
        let mut refusal = None;
        if !self.starts_with_real_input(target).await {
            match self.by_element(target, ElementAction::Type(typing)).await {
                Err(error) if error.is_mechanism() => refusal = Some(error),
                outcome => return outcome,
            }
        }
        match refusal {
            // Keys do nothing more for a slider.
            Some(error) if target.element.role == Role::Slider => {
                Err(with_remedy(error, "Send a number that it can take, or move it with ui_drag."))
            }
            _ => Ok(Outcome::real(
                self.retype(target, typing.text, typing.confirm).await?.into_value(),
            )),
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

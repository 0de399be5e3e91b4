//! Bringing about a state, whatever it was before: checked or not, open or closed.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::effect::{APPLY_TIMEOUT, Effect, SHORT_APPLY_TIMEOUT};
use super::perform::Outcome;
use super::refusals::check_enabled;
use crate::model::{Chord, Element, Role, States};
use crate::platform::{Action, Snapshot};
use crate::ui::window::Target;
use crate::util::deadline::Deadline;

impl ActionContext {
    pub(super) async fn set_mark(
        &self,
        target: &Target,
        on: bool,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Outcome> {
        let (window, target) = (self.accessible().await?, &self.with_mark(target, on).await?);
        let element = &target.element;
        let holds = |it: States| it.checked == on && !it.mixed;
        if self.comes_to_hold(target, holds, Duration::ZERO).await? {
            return Ok(Outcome::default());
        }
        if element.role == Role::RadioButton && !on {
            return Err(Error::new(ErrorKind::InvalidParams, "a radio button cannot be unchecked")
                .with_next_action("Check another one of its group."));
        }
        let mut outcome = self.click_somehow(target, seen).await?;
        // A box with three states may be two clicks from the one that is wanted.
        let is_one_short =
            |now: &Element| now.states.mixed != element.states.mixed && !holds(now.states);
        if window.is_now(target, is_one_short).await? == Some(true) {
            outcome = self.click_somehow(&window.target_at(target.index).await?, None).await?;
        }
        match self.comes_to_hold(target, holds, APPLY_TIMEOUT).await? {
            true => Ok(outcome),
            false => Err(not_applied("the element was clicked, but its mark is not as asked")),
        }
    }

    /// The element itself, or else the one switch in it that has no other name, as in a row of settings.
    async fn with_mark(&self, target: &Target, on: bool) -> Result<Target> {
        let (window, element) = (self.accessible().await?, &target.element);
        // GTK does not say which cells of a table are check boxes.
        let may_have_mark = element.role == Role::DataItem && element.traits.has_action;
        let has_mark =
            |it: &Element| it.traits.checkable || it.states.checked || on && may_have_mark;
        if has_mark(element) || window.is_now(target, has_mark).await? == Some(true) {
            return Ok(target.clone());
        }
        if element.role == Role::ListItem {
            let row = &window.subtree(target).await?.tree;
            let marks = row.below(0).map(|id| &row[id]).filter(|it| it.traits.checkable);
            if let [only] = Vec::from_iter(marks)[..]
                && ["", element.name()].contains(&only.name())
            {
                return Ok(window.target(only));
            }
        }
        Err(lacks("the element has no mark to check"))
    }

    pub(super) async fn set_open(
        &self,
        target: &Target,
        open: bool,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Outcome> {
        let (window, element) = (self.accessible().await?, &target.element);
        if !element.traits.expandable {
            return Err(lacks("the element does not say that it opens and closes"));
        }
        let holds = |it: States| it.expanded == open;
        if self.comes_to_hold(target, holds, Duration::ZERO).await? {
            return Ok(Outcome::default());
        }
        check_enabled(element)?;
        let outcome =
            if window.app.perform(&self.permit, element, Action::ToggleBranch).await?.is_accepted()
            {
                Outcome::through_app(None)
            } else if element.role.is_clicked() {
                self.click_somehow(target, seen).await?
            } else {
                // The arrow keys work the branch that is current, and the click may do it all.
                self.click(target, Effect::Unknown, seen).await?;
                if !self.comes_to_hold(target, holds, SHORT_APPLY_TIMEOUT).await? {
                    let arrow = if open { Chord::RIGHT } else { Chord::LEFT };
                    self.input_device().await?.press(vec![arrow]).await?;
                }
                Outcome::real(None)
            };
        match self.comes_to_hold(target, holds, APPLY_TIMEOUT).await? {
            true => Ok(outcome),
            false => Err(not_applied("the element was worked, but did not open or close")),
        }
    }

    /// An element that the action removed, as a click does to its menu, counts as having obeyed.
    async fn comes_to_hold(
        &self,
        target: &Target,
        holds: impl Fn(States) -> bool,
        limit: Duration,
    ) -> Result<bool> {
        let window = self.accessible().await?;
        let has_acted = !limit.is_zero();
        let is_so = || async {
            Ok(window.is_now(target, |it| holds(it.states)).await?.unwrap_or(has_acted))
        };
        Deadline::after(limit).until(is_so).await
    }
}

fn lacks(message: &str) -> Error {
    Error::new(ErrorKind::InvalidParams, message)
        .with_next_action("Name another element, or use the intent click.")
}

fn not_applied(message: &str) -> Error {
    Error::new(ErrorKind::Accessibility, message)
        .with_next_action("Look at the window with get_ui_tree before trying again.")
}

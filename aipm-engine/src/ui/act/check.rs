//! Putting a mark on or off, whatever it was before.

use aipm_client::api::Mechanism;
use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::click::click;
use super::effect::{confirm_state, lacks_state};
use super::focus::ask_for_focus;
use super::menus::with_menus_open;
use super::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::model::{Chord, Element, Role};
use crate::ui::select::check_enabled;
use crate::ui::window::outer_refusal;

const NOT_AS_ASKED: &str = "the element was clicked, but its mark is not as asked";

pub(super) async fn set_mark(live: &LiveElement<'_>, on: bool) -> Result<Outcome> {
    let live = &with_mark(live, on).await?;
    let element = &live.element;
    let holds = |now: &Element| now.states.checked == on && !now.states.mixed;
    if element.role == Role::MenuItem && element.is_closed() {
        return set_in_closed_menu(live, holds).await;
    } else if live.is_now(holds).await? == Some(true) {
        return Ok(Outcome::default());
    } else if element.role == Role::RadioButton && !on {
        return Err(Error::new(ErrorKind::InvalidParams, "a radio button cannot be unchecked")
            .with_next_action("Check another one of its group."));
    }
    check_enabled(element)?;
    // A click on a page's row may select or open it, and the box that it draws may be in no tree.
    let plan = match element.role == Role::TreeItem && live.is_in_page() {
        true => live.plan().real_input(mark_with_space(live)),
        false => live.plan(),
    };
    let mut outcome = click(live, plan).await?;
    // A box with three states may be two clicks from the one that is wanted.
    let is_one_short = |now: &Element| now.states.mixed != element.states.mixed && !holds(now);
    if live.is_now(is_one_short).await? == Some(true) {
        outcome = click(&LiveElement::at(live.context, live.index).await?, live.plan()).await?;
    }
    confirm_state(live, holds, NOT_AS_ASKED).await.map(|()| outcome)
}

async fn mark_with_space(live: &LiveElement<'_>) -> Result<Attempt> {
    let input = RealInput::acquire(live.context).await?;
    if !ask_for_focus(live).await? {
        return Ok(Attempt::NotApplicable);
    }
    input.press(vec![Chord::SPACE]).await?;
    // A click would take off a mark that only comes late, so this waits longer than others.
    let marks = |it: &Element| (it.states.checked, it.states.mixed);
    Ok(match live.comes_to(SHOW_TIMEOUT, |now| marks(now) != marks(&live.element)).await? {
        Some(false) => Attempt::NotApplicable,
        _ => Attempt::done(),
    })
}

/// The mark of a closed menu may be an old one, so it is read with the menu open.
async fn set_in_closed_menu(
    item: &LiveElement<'_>,
    holds: impl Fn(&Element) -> bool + Copy,
) -> Result<Outcome> {
    if holds(&with_menus_open(item, |now| !holds(now)).await?) {
        return Ok(Outcome::default());
    }
    let is_set = item.comes_to(APPLY_TIMEOUT, holds).await? == Some(true)
        || outer_refusal(item.window).await?.is_none()
            && holds(&with_menus_open(item, |_| false).await?);
    match is_set {
        true => Ok(Outcome { mechanism: Some(Mechanism::Accessibility), ..Outcome::default() }),
        false => Err(Error::new(ErrorKind::Accessibility, NOT_AS_ASKED)
            .with_remedy(Remedy::GetTree, "Look at the window before trying again.")),
    }
}

/// The element itself, or else the one switch in it that has no other name, as in a row of settings.
async fn with_mark<'a>(live: &LiveElement<'a>, on: bool) -> Result<LiveElement<'a>> {
    let element = &live.element;
    // GTK does not say which cells of a table are check boxes.
    let may_have_mark = element.role == Role::DataItem && element.traits.has_action;
    let has_mark =
        |now: &Element| now.traits.checkable || now.states.checked || on && may_have_mark;
    if has_mark(element) || live.is_now(has_mark).await? == Some(true) {
        return Ok(live.clone());
    }
    if element.role == Role::ListItem {
        let row = &live.window.subtree(live).await?.tree;
        let marks = row.below(0).map(|id| &row[id]).filter(|part| part.traits.checkable);
        if let [only] = Vec::from_iter(marks)[..]
            && ["", element.name()].contains(&only.name())
        {
            return Ok(live.other(only));
        }
    }
    Err(lacks_state("the element has no mark to check"))
}

//! Putting a mark on or off, whatever it was before.

use aipm_client::{Error, ErrorKind, Result};

use super::click::click;
use super::effect::{confirm_state, lacks_state};
use super::{LiveElement, Outcome};
use crate::model::{Element, Role};
use crate::ui::select::{check_enabled, needs_its_menu_open};

pub(super) async fn set_mark(live: &LiveElement<'_>, on: bool) -> Result<Outcome> {
    let live = &with_mark(live, on).await?;
    let element = &live.element;
    let holds = |now: &Element| now.states.checked == on && !now.states.mixed;
    if live.is_now(holds).await? == Some(true) {
        return Ok(Outcome::default());
    } else if element.role == Role::RadioButton && !on {
        return Err(Error::new(ErrorKind::InvalidParams, "a radio button cannot be unchecked")
            .with_next_action("Check another one of its group."));
    } else if !needs_its_menu_open(element) {
        check_enabled(element)?;
    }
    let mut outcome = click(live, live.plan()).await?;
    // A box with three states may be two clicks from the one that is wanted.
    let is_one_short = |now: &Element| now.states.mixed != element.states.mixed && !holds(now);
    if live.is_now(is_one_short).await? == Some(true) {
        outcome = click(&LiveElement::at(live.context, live.index).await?, live.plan()).await?;
    }
    let failure = "the element was clicked, but its mark is not as asked";
    confirm_state(live, holds, failure).await.map(|()| outcome)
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

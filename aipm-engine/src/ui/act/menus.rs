//! The items of menus that a plain click through accessibility would not work.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::highlight::highlight;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT};
use super::{Attempt, LiveElement, RealInput, decline_if_unsent};
use crate::model::{Chord, Element, Presence, Role};
use crate::platform::Action;
use crate::ui::select::check_enabled;
use crate::util::Deadline;

/// Opens the menus above an item, clicks it, and leaves them closed.
pub(super) async fn click_through_menus(item: &LiveElement<'_>) -> Result<()> {
    let located = item.locate_now().await?;
    let tree = located.tree();
    let openers = tree.above(located.id).filter(|&id| tree[id].role == Role::MenuItem);
    let mut openers: Vec<_> = openers.map(|id| item.other(&tree[id])).collect();
    openers.reverse();
    let Some(top) = openers.first() else { return check_enabled(&item.element) };

    let click_each = async {
        let mut holder = None;
        for step in openers.iter().chain([item]) {
            let now = match holder.replace(step) {
                Some(holder) => once_menu_is_open(holder, &step.element).await?,
                None => step.element.clone(),
            };
            check_enabled(&now)?;
            if !item.context.ask(&now, Action::Click).await?.is_accepted() {
                let error = Error::new(ErrorKind::CannotInvoke, "the item's menu did not open");
                return Err(error.with_remedy(Remedy::Act, "Click its menu first."));
            }
        }
        Ok(())
    };
    let clicked = click_each.await;
    // The item may have closed the app, or opened a dialog.
    let _ = top.ask(Action::CloseMenu).await;
    clicked
}

/// Picks an item of an open menu with the keys, since not every desktop tells where a menu is.
/// That does not apply to an item that only opens another menu.
pub(super) async fn pick_from_open_menu(item: &LiveElement<'_>) -> Result<Attempt> {
    if !item.context.has_input_at_hand().await {
        return Ok(Attempt::NotApplicable);
    }
    let located = item.locate().await?;
    let (tree, id) = (located.tree(), located.id);
    let is_open = |&id: &usize| (tree[id].role, tree[id].presence) == (Role::Menu, Presence::Shown);
    let is_item = |&id: &usize| tree[id].role == Role::MenuItem;
    let (Some(open), Some(menu), []) =
        (tree.above(id).find(is_open), tree[id].parent, &tree[id].children[..])
    else {
        return Ok(Attempt::NotApplicable);
    };
    check_enabled(&item.element)?;
    let pick = async {
        let input = RealInput::acquire(item.context).await?;
        // The keys go to the innermost menu that is open.
        input.press(vec![Chord::ESCAPE; tree.below(open).filter(is_open).count()]).await?;
        let between = Vec::from_iter(tree.path(menu).take_while(|&id| id != open).filter(is_item));
        for &opener in between.iter().rev() {
            item.context.ask(&tree[opener], Action::Click).await?;
        }
        let items = tree[menu].children.iter().copied().filter(is_item);
        let at = items.clone().take_while(|&other| other != id).count();
        if !highlight(&input, &Vec::from_iter(items.map(|id| &tree[id])), at).await? {
            let message = "the open menu would not move to the item";
            let advice = "Close the menu with the key escape. Then open it again.";
            return Err(
                Error::new(ErrorKind::CannotInvoke, message).with_remedy(Remedy::SendKeys, advice)
            );
        }
        input.press(vec![Chord::ENTER]).await.map(|()| Attempt::done())
    };
    pick.await.or_else(decline_if_unsent)
}

/// The item as it is once its menu has opened. The app may have made the menu anew.
async fn once_menu_is_open(opener: &LiveElement<'_>, item: &Element) -> Result<Element> {
    let find = || async {
        let tree = &opener.window.subtree(opener).await?.tree;
        let own = tree.position(&item.node).filter(|&id| tree[id].name() == item.name());
        let is_namesake =
            |&id: &usize| tree[id].role == item.role && tree[id].name() == item.name();
        let mut namesakes = tree.below(0).filter(is_namesake);
        let only = namesakes.next().filter(|_| namesakes.next().is_none());
        Ok(own.or(only).map(|id| tree[id].clone()))
    };
    let is_enabled = |now: &Option<Element>| now.as_ref().is_some_and(|now| !now.states.disabled);
    Deadline::after(APPLY_TIMEOUT).poll(find, Option::is_some).await?;
    Deadline::after(SHORT_TIMEOUT).poll(find, is_enabled).await?.ok_or_else(|| {
        Error::new(ErrorKind::ElementNotFound, "the item is not in its menu once that is open")
    })
}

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
    with_menus_open(item, |_| true).await.map(drop)
}

/// Some apps bring an item up to date only when its menu opens. This gives it as it then is, and
/// clicks it if it `needs_click`.
pub(super) async fn with_menus_open(
    item: &LiveElement<'_>,
    needs_click: impl Fn(&Element) -> bool,
) -> Result<Element> {
    let located = item.locate_now().await?;
    let tree = located.tree();
    let openers = tree.above(located.id).filter(|&id| tree[id].role == Role::MenuItem);
    let mut openers: Vec<_> = openers.map(|id| item.other(&tree[id])).collect();
    openers.reverse();
    let click = async |step: &Element| {
        check_enabled(step)?;
        if item.context.ask(step, Action::Click).await?.is_accepted() {
            return Ok(());
        }
        let error = Error::new(ErrorKind::CannotInvoke, "the item's menu did not open");
        Err(error.with_remedy(Remedy::Act, "Click its menu first."))
    };
    let had_sent = item.context.has_sent();
    let open_each = async {
        let mut now = openers.first().unwrap_or(item).element.clone();
        for (holder, next) in openers.iter().zip(openers.iter().skip(1).chain([item])) {
            click(&now).await?;
            item.context.note_sent(had_sent);
            now = once_menu_is_open(holder, &next.element).await?;
        }
        if needs_click(&now) {
            click(&now).await?;
        }
        Ok(now)
    };
    let seen = open_each.await;
    if let Some(top) = openers.first() {
        // The item may have closed the app, or opened a dialog.
        let _ = top.ask(Action::CloseMenu).await;
    }
    seen
}

/// Picks a row of an open list that the pointer cannot find.
pub(super) async fn pick_with_keys(row: &LiveElement<'_>) -> Result<Attempt> {
    let located = row.locate().await?;
    let (tree, id) = (located.tree(), located.id);
    let is_row = matches!(row.element.role, Role::ListItem | Role::DataItem);
    let Some(list) = tree.popup_of(id).filter(|_| is_row && !tree[id].is_closed()) else {
        return Ok(Attempt::NotApplicable);
    };
    let rows = Vec::from_iter(tree.below(list).filter(|&it| tree[it].role == tree[id].role));
    let at = rows.iter().take_while(|&&it| it != id).count();
    let pick = async {
        let input = RealInput::acquire(row.context).await?;
        if !highlight(&input, &Vec::from_iter(rows.iter().map(|&it| &tree[it])), at).await? {
            let message = "the open list would not move to the option";
            return Err(Error::new(ErrorKind::SelectionNotApplied, message));
        }
        input.press(vec![Chord::ENTER]).await.map(|()| Attempt::done())
    };
    pick.await.or_else(decline_if_unsent)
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
    let is_shown = |now: &Option<Element>| now.as_ref().is_some_and(|now| !now.is_closed());
    Deadline::after(SHORT_TIMEOUT).poll(find, is_shown).await?;
    Deadline::after(SHORT_TIMEOUT).poll(find, is_enabled).await?.ok_or_else(|| {
        Error::new(ErrorKind::ElementNotFound, "the item is not in its menu once that is open")
    })
}

//! The items of menus that a plain click through accessibility would not work.

use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::effect::{APPLY_TIMEOUT, SHORT_APPLY_TIMEOUT};
use super::highlight::highlight;
use super::refusals::{check_enabled, with_remedy};
use crate::model::{Chord, Element, Presence, Role};
use crate::platform::{Action, Answer, Snapshot};
use crate::ui::window::Target;
use crate::util::deadline::Deadline;

/// Some apps bring an item up to date only when its menu opens.
pub(super) fn needs_its_menu_open(item: &Element) -> bool {
    item.role == Role::MenuItem && item.presence == Presence::Closed && item.states.disabled
}

impl ActionContext {
    /// Opens the menus above an item, clicks it, and leaves them closed.
    pub(super) async fn click_through_menus(&self, item: &Target) -> Result<()> {
        let (window, located) = (self.accessible().await?, self.locate(item, None).await?);
        let tree = located.tree();
        let openers = tree.above(located.id).filter(|&it| tree[it].role == Role::MenuItem);
        let mut openers: Vec<_> = openers.map(|it| window.target(&tree[it])).collect();
        openers.reverse();
        let Some(top) = openers.first() else { return check_enabled(&item.element) };

        let click_each = async {
            let mut holder: Option<&Target> = None;
            for step in openers.iter().chain([item]) {
                let now = match holder {
                    Some(holder) => self.once_menu_is_open(holder, &step.element).await?,
                    None => step.element.clone(),
                };
                check_enabled(&now)?;
                if window.app.perform(&self.permit, &now, Action::Click).await? != Answer::Accepted
                {
                    return Err(with_remedy(
                        Error::new(ErrorKind::CannotInvoke, "the item's menu did not open"),
                        "Click its menu with ui_act first.",
                    ));
                }
                holder = Some(step);
            }
            Ok(())
        };
        let clicked = click_each.await;
        // The item may have closed the app, or opened a dialog.
        let _ = window.app.perform(&self.permit, &top.element, Action::CloseMenu).await;
        clicked
    }

    /// Picks an item of an open menu with the keys, since not every desktop tells where a menu is.
    /// False when no menu above it is open, or when the item only opens another.
    pub(super) async fn pick_from_open_menu(
        &self,
        item: &Target,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<bool> {
        let (window, located) = (self.accessible().await?, self.locate(item, seen).await?);
        let (tree, id) = (located.tree(), located.id);
        let is_open =
            |it: usize| (tree[it].role, tree[it].presence) == (Role::Menu, Presence::Shown);
        let Some(open) = tree.above(id).find(|&it| is_open(it)) else { return Ok(false) };
        let (Some(menu), []) = (tree[id].parent, &tree[id].children[..]) else { return Ok(false) };
        check_enabled(&item.element)?;
        let device = self.input_device().await?;

        // The keys go to the innermost menu that is open.
        let open_submenus = tree.below(open).filter(|&it| is_open(it)).count();
        device.press(vec![Chord::ESCAPE; open_submenus]).await?;
        let between = Vec::from_iter(tree.path(menu).take_while(|&it| it != open));
        for &opener in between.iter().rev().filter(|&&it| tree[it].role == Role::MenuItem) {
            window.app.perform(&self.permit, &tree[opener], Action::Click).await?;
        }
        let items = tree[menu].children.iter().filter(|&&it| tree[it].role == Role::MenuItem);
        let at = items.clone().take_while(|&&it| it != id).count();
        if !highlight(window, &*device, &Vec::from_iter(items.map(|&it| &tree[it])), at).await? {
            return Err(with_remedy(
                Error::new(ErrorKind::CannotInvoke, "the open menu would not move to the item"),
                "Close the menu with the key escape, and open it again.",
            ));
        }
        device.press(vec![Chord::ENTER]).await.map(|()| true)
    }

    /// The item as it is once its menu has opened. The app may have made the menu anew.
    async fn once_menu_is_open(&self, opener: &Target, item: &Element) -> Result<Element> {
        let window = self.accessible().await?;
        let find = || async {
            let tree = &window.subtree(opener).await?.tree;
            let own = tree.position(&item.node).filter(|&id| tree[id].name() == item.name());
            let mut namesakes = tree
                .below(0)
                .filter(|&id| tree[id].role == item.role && tree[id].name() == item.name());
            let only = namesakes.next().filter(|_| namesakes.next().is_none());
            Ok(own.or(only).map(|id| tree[id].clone()))
        };
        let is_there = || async { Ok(find().await?.is_some()) };
        Deadline::after(APPLY_TIMEOUT).until(is_there).await?;
        let is_enabled = || async { Ok(find().await?.is_some_and(|it| !it.states.disabled)) };
        Deadline::after(SHORT_APPLY_TIMEOUT).until(is_enabled).await?;
        find().await?.ok_or_else(|| {
            Error::new(ErrorKind::ElementNotFound, "the item is not in its menu once that is open")
        })
    }
}

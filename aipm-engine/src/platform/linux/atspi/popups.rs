//! Open menus and tooltips, which toolkits list beside an app's windows.

use aipm_client::Result;
use atspi::{Role, State};

use super::peer::{Peer, optional};
use super::protocol::{Accessible, SELECTION};
use crate::model::NodeId;
use crate::util::pipelined;

pub(super) fn is_popup(top_level: &Accessible) -> bool {
    desktop_session::atspi::is_popup(top_level.role as u32, &top_level.name)
}

/// By its role alone, which takes one call and never changes.
pub(super) async fn may_be_popup(peer: &Peer, object: &NodeId) -> Result<bool> {
    let role = optional(peer.role(object).await)?;
    Ok(role.is_some_and(|role| desktop_session::atspi::is_popup(role, "")))
}

/// `unlisted` are objects that may be popups although the app does not list them.
pub(super) async fn open_popups(
    peer: &Peer,
    frame: &NodeId,
    unlisted: &[NodeId],
) -> Result<Vec<NodeId>> {
    let others = [&peer.top_levels(frame).await?, unlisted].concat();
    let popups = pipelined(&others, async |object| {
        let Some(top_level) = peer.read(object).await?.filter(|it| it.is(State::Showing)) else {
            return Ok(None);
        };
        // A shell's tooltips and notifications tell what its panels must not.
        if peer.shell().is_some() && top_level.role != Role::PopupMenu {
            return Ok(None);
        }
        if !peer.quirks().has_menus_in_frames || !top_level.name.is_empty() || is_popup(&top_level)
        {
            return Ok(is_popup(&top_level).then_some(top_level.object));
        }
        let Some(child) = peer.counted_children(object, 1).await?.pop() else { return Ok(None) };
        let is_menu = optional(peer.role(&child).await)? == Some(Role::MenuBar as u32);
        Ok(is_menu.then_some(child))
    });
    Ok(popups.await?.into_iter().flatten().collect())
}

pub(super) async fn has_lost_items(peer: &Peer, popup: &NodeId) -> Result<bool> {
    if !peer.quirks().loses_menu_items {
        return Ok(false);
    }
    let count = peer.child_count(popup).await?;
    Ok(count > peer.counted_children(popup, count).await?.len() as i32)
}

/// A menu bar's open menu is below the bar, which selects it.
pub(super) async fn may_have_open_menu(peer: &Peer, menu_bar: &NodeId) -> Result<bool> {
    if peer.quirks().leaves_open_menu_unselected {
        return Ok(true);
    }
    let selected = peer.property::<i32>(menu_bar, SELECTION, "NSelectedChildren").await?;
    Ok(selected.is_some_and(|count| count > 0))
}

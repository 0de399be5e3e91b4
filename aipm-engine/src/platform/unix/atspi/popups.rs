//! Open menus and tooltips, which toolkits list beside an app's windows.

use aipm_client::Result;
use atspi::{Role, State};

use super::peer::{Peer, optional};
use super::protocol::{Accessible, SELECTION, Toolkit};
use crate::platform::element::NodeId;
use crate::util::sync::pipelined;

pub(super) fn is_popup(top_level: &Accessible) -> bool {
    matches!(top_level.role, Role::ToolTip | Role::Menu | Role::PopupMenu)
        || top_level.role == Role::Window && top_level.name.is_empty()
}

/// `unlisted` are objects that may be popups although the app does not list them.
pub(super) async fn open_popups(
    peer: &Peer,
    frame: &NodeId,
    unlisted: &[NodeId],
) -> Result<Vec<NodeId>> {
    let others = [&peer.top_levels(frame).await?, unlisted].concat();
    let read = pipelined(&others, |it| peer.read(it)).await?.into_iter().flatten();
    Ok(read.filter(|it| is_popup(it) && it.is(State::Showing)).map(|it| it.object).collect())
}

/// A menu bar's open menu is below the bar, where GTK also selects it.
pub(super) async fn may_have_open_menu(peer: &Peer, menu_bar: &NodeId) -> Result<bool> {
    // Qt does not say, so its titles are read to find out.
    if peer.toolkit() == Toolkit::Qt {
        return Ok(true);
    }
    let selected = peer.property::<i32>(menu_bar, SELECTION, "NSelectedChildren").await;
    Ok(optional(selected)?.is_some_and(|count| count > 0))
}

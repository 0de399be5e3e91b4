//! Open menus and tooltips, which toolkits list beside an app's windows.

use aipm_client::Result;
use atspi::{Role, State};

use super::peer::{Peer, optional};
use super::protocol::{Accessible, SELECTION};
use crate::platform::element::NodeId;
use crate::util::sync::pipelined;

pub(super) fn is_popup(top_level: &Accessible) -> bool {
    matches!(top_level.role, Role::ToolTip | Role::Menu | Role::PopupMenu)
        || top_level.role == Role::Window && top_level.name.is_empty()
}

pub(super) async fn open_popups(peer: &Peer, frame: &NodeId) -> Result<Vec<NodeId>> {
    let others = peer.top_levels(frame).await?;
    let read = pipelined(&others, |it| peer.read(it)).await?.into_iter().flatten();
    Ok(read.filter(|it| is_popup(it) && it.is(State::Showing)).map(|it| it.object).collect())
}

/// GTK keeps a menu bar's open menu below the bar, and selects it there.
pub(super) async fn has_open_menu(peer: &Peer, menu_bar: &NodeId) -> Result<bool> {
    let selected = peer.property::<i32>(menu_bar, SELECTION, "NSelectedChildren").await;
    Ok(optional(selected)?.is_some_and(|count| count > 0))
}

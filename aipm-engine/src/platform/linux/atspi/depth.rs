//! How deep a row lies in its tree, which each toolkit tells in its own way.

use aipm_client::Result;
use atspi::RelationType;

use super::geometry::extents;
use super::peer::Peer;
use super::protocol::Toolkit;
use crate::model::Element;
use crate::platform::accessibility::MAX_DEPTH;

pub(super) async fn of(peer: &Peer, head: &Element) -> Result<Option<i32>> {
    match peer.toolkit() {
        Toolkit::Gtk3 => count_branches_above(peer, head).await,
        // Qt only indents.
        Toolkit::Qt => Ok(extents(peer, &head.node).await?.map(|indented| indented.x)),
        toolkit => {
            let level = peer.attributes(&head.node).await?.remove("level");
            // GTK 4 counts the room that a leaf keeps free for an arrow.
            let spare = toolkit == Toolkit::Gtk4 && !head.traits.expandable;
            Ok(level.and_then(|level| level.parse::<i32>().ok()?.checked_sub(spare.into())))
        }
    }
}

async fn count_branches_above(peer: &Peer, head: &Element) -> Result<Option<i32>> {
    let mut node = head.node.clone();
    for depth in (0..).take(MAX_DEPTH) {
        match peer.related(&node, RelationType::NodeChildOf).await? {
            Some(branch) => node = branch,
            None => return Ok(Some(depth)),
        }
    }
    Ok(None)
}

//! GTK 3, and GTK 2 with its gail module.
//!
//! - It has a direct socket, which is faster than the bus. If a click opens a modal dialog, it stops
//!   reading that connection until the dialog closes, so clicks get a connection of their own. It
//!   leaks 8 kB and slows down with each new one, so that is replaced only when it is blocked.
//! - Asked what is at a point, it misses overlays and the pages of notebooks.
//! - VTE terminals expose their screen, but not their history.

use aipm_client::{Rect, Result};
use async_trait::async_trait;
use atspi::{RelationType, Role as At, State};
use tokio::process::Command;

use super::{Child, Frame, Peer, Placement, Quirks, Toolkit, add_to_variable, optional};
use crate::model::{Element, NodeId, Presence, Role, Tree, union};
use crate::platform::accessibility::MAX_DEPTH;
use crate::platform::linux::atspi::protocol::COMPONENT;
use crate::util::pipelined;

/// What has more children than this is a list, not a stack.
const MAX_PAGES: usize = 16;
const MAX_ASKED: usize = 64;

#[derive(Debug)]
pub(super) struct Gtk3;

#[async_trait]
impl Toolkit for Gtk3 {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["gtk", "GAIL"],
            switched_off_by: Some("NO_AT_BRIDGE"),
            keeps_closed_items_visible: true,
            misses_points: true,
            ..Quirks::default()
        }
    }

    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        if child.is_on_another_page(&[At::ScrollPane, At::Viewport, At::Table]) {
            return Some(Presence::Closed);
        }
        // A cell has a part for each way of drawing it.
        let name = &child.object.name;
        let is_repeated = child.roles() == (At::TableCell, At::TableCell)
            && !name.is_empty()
            && child.tree[child.parent].children.iter().any(|&id| child.objects[id].name == *name);
        (!is_repeated).then_some(child.presence)
    }

    /// Closes the hidden pages of stacks, which inside a scrolled view look like what is scrolled
    /// away. Such a page has never been given a size, or has all of its stack's.
    async fn correct_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        let with_stack = |id: usize| {
            let parent = tree[id].parent.filter(|_| tree[id].presence == Presence::Offscreen)?;
            let siblings = &tree[parent].children;
            // GTK says that a viewport is off the screen once it is scrolled.
            let may_be_stack = tree[parent].is_shown()
                && siblings.len() <= MAX_PAGES
                && siblings.iter().all(|&it| tree[it].role != Role::ScrollBar);
            (may_be_stack && tree[id].cell.is_none() && !tree[id].role.is_chrome())
                .then_some((id, parent))
        };
        let pages: Vec<_> = tree.ids().filter_map(with_stack).take(MAX_ASKED).collect();
        let size = async |id: usize| {
            optional(peer.call::<(i32, i32)>(&tree[id].node, COMPONENT, "GetSize", &()).await)
        };
        let hidden = pipelined(&pages, async |&(page, stack)| {
            let (own, whole) = tokio::try_join!(size(page), size(stack))?;
            Ok((own == Some((1, 1)) || own.is_some() && own == whole).then_some(page))
        });
        for page in hidden.await?.into_iter().flatten() {
            let inside: Vec<_> = tree.subtree(page).collect();
            inside.into_iter().for_each(|id| tree[id].presence = Presence::Closed);
        }
        Ok(())
    }

    async fn depth(&self, peer: &Peer, head: &Element) -> Result<Option<i32>> {
        let mut node = head.node.clone();
        for depth in (0..).take(MAX_DEPTH) {
            match peer.related(&node, RelationType::NodeChildOf).await? {
                Some(branch) => node = branch,
                None => return Ok(Some(depth)),
            }
        }
        Ok(None)
    }

    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        let Frame { node, own, window } = frame;
        Ok(if peer.on_x11 {
            Some(Placement::scaled(Placement::whole_scale(own, window)))
        } else if (own.w, own.h) == (window.w, window.h) {
            Placement::onto(own, window)
        } else {
            let contents = without_shadow(peer, node).await?.unwrap_or(own);
            Some(Placement::by_contents(own, contents, window))
        })
    }

    /// It does so for a check box in a table.
    fn toggles_in_vain(&self, element: &Element) -> bool {
        element.role == Role::DataItem
    }
}

/// GTK 3 has both modules built in, and passes over their names.
pub(super) fn switch_on_gtk2(command: &mut Command) {
    add_to_variable(command, "GTK_MODULES", ":", "gail:atk-bridge");
}

/// A frame includes its shadow, which is deeper below than above, and under Xwayland its title
/// bar. Its children fill the rest.
async fn without_shadow(peer: &Peer, frame: &NodeId) -> Result<Option<Rect>> {
    let children = peer.children(frame).await?;
    let shown = pipelined(&children, async |child| {
        let (read, rect) = tokio::try_join!(peer.read(child), peer.extents(child))?;
        Ok(rect.filter(|_| read.is_some_and(|it| it.is(State::Showing) && !it.is(State::Modal))))
    });
    Ok(shown.await?.into_iter().flatten().reduce(union))
}

//! The hidden pages of a GTK 3 stack, which inside a scrolled view look like what is scrolled away.

use aipm_client::Result;

use super::peer::{Peer, optional};
use super::protocol::COMPONENT;
use crate::model::{Presence, Role, Tree};
use crate::util::sync::pipelined;

/// What has more children than this is a list, not a stack.
const MAX_PAGES: usize = 16;
const MAX_ASKED: usize = 64;

/// A page that is not in front has never been given a size, or has all of its stack's.
pub(super) async fn close_hidden_pages(peer: &Peer, tree: &mut Tree) -> Result<()> {
    let with_stack = |id: usize| {
        let parent = tree[id].parent.filter(|_| tree[id].presence == Presence::Offscreen)?;
        let siblings = &tree[parent].children;
        // GTK says that a viewport is off the screen once it is scrolled.
        let may_be_stack = tree[parent].presence == Presence::Shown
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
        let inside: Vec<_> = tree.below(page).chain([page]).collect();
        inside.into_iter().for_each(|id| tree[id].presence = Presence::Closed);
    }
    Ok(())
}

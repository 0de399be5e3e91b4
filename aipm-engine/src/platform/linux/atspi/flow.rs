//! The text of a document that lists only the paragraphs in view. Each tells which comes next.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::RelationType;

use super::peer::Peer;
use crate::model::{NodeId, Role, Tree};
use crate::platform::OtherPages;

/// What fits in the client's 15 s.
const TIMEOUT: Duration = Duration::from_secs(9);

/// The nearest paragraphs out of view, before and after those of a document that are in a tree.
pub(super) async fn neighbours(
    peer: &Peer,
    tree: &Tree,
    document: usize,
) -> Result<[Option<NodeId>; 2]> {
    let is_paragraph = |&id: &usize| tree[id].traits.has_text && !tree[id].traits.inline;
    // A header, a note or a frame has a flow of its own.
    let is_body = |&&id: &&usize| is_paragraph(&id) || tree[id].role == Role::Table;
    let body = tree[document].children.iter().filter(is_body).flat_map(|&id| tree.subtree(id));
    let body = Vec::from_iter(body.filter(is_paragraph).map(|id| &tree[id].node));
    let (Some(first), Some(last)) = (body.first(), body.last()) else { return Ok([None, None]) };
    let (before, after) = tokio::try_join!(
        peer.related(first, RelationType::FlowsFrom),
        peer.related(last, RelationType::FlowsTo)
    )?;
    Ok([before, after].map(|other| other.filter(|other| !body.contains(&other))))
}

pub(super) async fn other_pages(peer: &Peer, tree: &Tree, document: usize) -> Result<OtherPages> {
    let deadline = Instant::now() + TIMEOUT;
    let [before, after] = neighbours(peer, tree, document).await?;
    let ((mut before, has_start), (after, has_end)) = tokio::try_join!(
        follow(peer, before, RelationType::FlowsFrom, deadline),
        follow(peer, after, RelationType::FlowsTo, deadline)
    )?;
    before.reverse();
    Ok(OtherPages { before, after, are_whole: has_start && has_end })
}

/// Each paragraph with its text, and whether that was all of them.
async fn follow(
    peer: &Peer,
    mut next: Option<NodeId>,
    way: RelationType,
    deadline: Instant,
) -> Result<(Vec<(NodeId, String)>, bool)> {
    let (mut paragraphs, mut seen) = (Vec::new(), HashSet::new());
    while let Some(paragraph) = next.take().filter(|it| seen.insert(it.clone())) {
        let (text, following) =
            tokio::try_join!(peer.whole_text(&paragraph), peer.related(&paragraph, way))?;
        // It is gone if the document was edited meanwhile.
        let Some(text) = text.filter(|_| Instant::now() < deadline) else {
            return Ok((paragraphs, false));
        };
        paragraphs.push((paragraph, text));
        next = following;
    }
    Ok((paragraphs, true))
}

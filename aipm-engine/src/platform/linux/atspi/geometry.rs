//! Where elements are on the screen. Each toolkit counts in other units, from another corner.

use std::collections::{BTreeSet, HashMap};

use aipm_client::{Point, Rect, Result};

use super::grid;
use super::objects::MAX_POINT_DEPTH;
use super::peer::Peer;
use super::placement::Placement;
use super::toolkit::{Frame, Placing, Toolkit};
use crate::model::{NodeId, Tree};
use crate::util::pipelined;

pub(super) async fn rects(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    window: Rect,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Option<Rect>>> {
    let (placements, extents) = tokio::try_join!(
        placements(peer, toolkit, window, tree, ids),
        pipelined(ids, |&id| peer.extents(&tree[id].node))
    )?;
    Ok(placements.into_iter().zip(extents).map(|(to, rect)| Some(to?.apply(rect?))).collect())
}

/// The deepest object below `root` at a point.
pub(super) async fn node_at(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    window: Rect,
    tree: &Tree,
    root: usize,
    point: Point,
) -> Result<Option<NodeId>> {
    if is_of_shell(peer, tree) {
        return last_control_at(peer, tree, point).await;
    }
    let placement = if peer.quirks().misses_points {
        None
    } else if peer.quirks().takes_points_in_pixels && peer.on_x11 {
        Some(Placement::IDENTITY)
    } else {
        placements(peer, toolkit, window, tree, &[root]).await?.pop().flatten()
    };
    let Some(placement) = placement else { return Ok(None) };
    let mut node = toolkit.object_at(peer, tree, root, placement.invert(point)).await?;
    // It may be a part that the tree leaves out.
    for _ in 0..MAX_POINT_DEPTH {
        if tree.position(&node).is_some() {
            break;
        }
        let Some(parent) = peer.parent(&node).await? else { break };
        node = grid::same_cell(peer, tree, &parent, &node).await?.unwrap_or(parent);
    }
    Ok(Some(node))
}

/// How each element's place becomes the screen's. `None` where that cannot be known.
async fn placements(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    window: Rect,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Option<Placement>>> {
    if is_of_shell(peer, tree) {
        let place = |&id: &usize| tree.popup_of(id).is_none().then_some(Placement::IDENTITY);
        return Ok(ids.iter().map(place).collect());
    }
    let node = &tree[0].node;
    let own = match (peer.extents(node).await?, &tree[0].children[..]) {
        // Swing's frame may have no place, but one pane fills it.
        (None, &[pane]) => peer.extents(&tree[pane].node).await?,
        (own, _) => own,
    };
    let frame = match own {
        Some(own) => toolkit.place_frame(peer, Frame { node, own, window }).await?,
        None => None,
    };
    let Some(frame) = frame else { return Ok(vec![None; ids.len()]) };
    let placements = toolkit.place_elements(Placing { peer, frame, tree, ids }).await?;
    let is_known = |id| peer.knows_screen_places() || tree.popup_of(id).is_none();
    Ok(ids.iter().zip(placements).map(|(&id, to)| to.filter(|_| is_known(id))).collect())
}

/// A shell knows where on the screen it draws, but not what is at a point there.
fn is_of_shell(peer: &Peer, tree: &Tree) -> bool {
    tree[0].node == peer.root
}

/// What comes later lies on top. Only controls count, since a shell is full of unseen layers.
async fn last_control_at(peer: &Peer, tree: &Tree, point: Point) -> Result<Option<NodeId>> {
    let is_control = |&id: &usize| {
        tree[id].role.is_control() && tree[id].is_shown() && tree.popup_of(id).is_none()
    };
    let controls = Vec::from_iter(tree.below(0).filter(is_control));
    let rects = extents_by_id(peer, tree, controls.iter().copied()).await?;
    let top =
        controls.into_iter().rfind(|id| rects.get(id).is_some_and(|rect| rect.contains(point)));
    Ok(top.map(|id| tree[id].node.clone()))
}

pub(super) async fn extents_by_id(
    peer: &Peer,
    tree: &Tree,
    ids: impl IntoIterator<Item = usize>,
) -> Result<HashMap<usize, Rect>> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    let rects = pipelined(&ids, |&id| peer.extents(&tree[id].node)).await?;
    Ok(ids.into_iter().zip(rects).filter_map(|(id, rect)| Some((id, rect?))).collect())
}

/// For elements below a root that has coordinates of its own, and fills its parent.
pub(super) async fn embedded(
    Placing { peer, frame, tree, .. }: Placing<'_>,
    roots: &[Option<usize>],
) -> Result<Vec<Option<Placement>>> {
    let pairs = roots.iter().flatten().flat_map(|&root| tree.path(root).take(2));
    let rects = extents_by_id(peer, tree, pairs.collect::<Vec<_>>()).await?;
    let below = |root: usize| {
        Placement::onto(*rects.get(&root)?, frame.apply(*rects.get(&tree[root].parent?)?))
    };
    Ok(roots.iter().map(|root| root.map_or(Some(frame), below)).collect())
}

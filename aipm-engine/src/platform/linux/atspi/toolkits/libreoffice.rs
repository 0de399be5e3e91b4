//! LibreOffice, which has widgets of its own among those of GTK 3.
//!
//! It leaves the height of its menu bar out of the places of its own widgets, but not out of those
//! of GTK's. Its sheets are tables of billions of cells, which `grid` reads.

use std::collections::{BTreeSet, HashMap};

use aipm_client::Result;
use async_trait::async_trait;
use atspi::{RelationType, Role as At, State};

use super::gtk3::Gtk3;
use super::{Accessible, Child, Frame, Peer, Placement, Placing, Quirks, Toolkit};
use crate::model::{Element, NodeId, Presence, Role, Tree};
use crate::platform::linux::atspi::geometry::embedded;
use crate::util::pipelined;

#[derive(Debug)]
pub(super) struct LibreOffice;

#[async_trait]
impl Toolkit for LibreOffice {
    fn quirks(&self) -> Quirks {
        Gtk3.quirks()
    }

    async fn recognises(&self, peer: &Peer) -> Result<bool> {
        Ok(peer.name(&peer.root).await?.is_some_and(|name| name == "soffice"))
    }

    /// It exposes its own menu bar as well as the GTK one that is drawn.
    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        let is_own_bar = child.roles() == (At::RootPane, At::MenuBar);
        Gtk3.presence(child).filter(|&presence| !is_own_bar || presence != child.presence)
    }

    async fn correct_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        Gtk3.correct_tree(peer, tree).await
    }

    /// It makes a combo box of a field, a hidden box that has the label, and a button.
    async fn label_of(&self, peer: &Peer, control: &Element) -> Result<Option<NodeId>> {
        let own = Gtk3.label_of(peer, control).await?;
        if own.is_some() || control.role != Role::Edit || control.traits.multiline {
            return Ok(own);
        }
        let Some(parent) = peer.parent(&control.node).await? else { return Ok(None) };
        let is_hidden_box =
            |part: Accessible| part.role == At::ComboBox && !part.is(State::Visible);
        if let [field, middle, _] = &peer.counted_children(&parent, 3).await?[..]
            && *field == control.node
            && peer.read(middle).await?.is_some_and(is_hidden_box)
        {
            return peer.related(middle, RelationType::LabelledBy).await;
        }
        Ok(None)
    }

    async fn depth(&self, peer: &Peer, head: &Element) -> Result<Option<i32>> {
        Gtk3.depth(peer, head).await
    }

    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        Gtk3.place_frame(peer, frame).await
    }

    async fn place_elements(&self, placing: Placing<'_>) -> Result<Vec<Option<Placement>>> {
        embedded(placing, &own_roots(placing).await?).await
    }

    async fn toggles_in_vain(&self, peer: &Peer, element: &Element) -> Result<bool> {
        Gtk3.toggles_in_vain(peer, element).await
    }
}

/// For each element that is one of its own widgets, the outermost of those around it.
async fn own_roots(Placing { peer, tree, ids, .. }: Placing<'_>) -> Result<Vec<Option<usize>>> {
    const MAX_ROOT_DEPTH: usize = 6;
    let top_of = |id| Vec::from_iter(tree.path(id)).into_iter().rev().take(MAX_ROOT_DEPTH);
    let asked = BTreeSet::from_iter(ids.iter().flat_map(|&id| top_of(id).chain([id])));
    let asked = Vec::from_iter(asked);
    let are_own = pipelined(&asked, async |&id| {
        Ok(!peer.attributes(&tree[id].node).await?.contains_key("toolkit"))
    });
    let is_own: HashMap<_, _> = asked.iter().copied().zip(are_own.await?).collect();
    let root_of = |&id: &usize| top_of(id).find(|it| is_own[it]).filter(|_| is_own[&id]);
    Ok(ids.iter().map(root_of).collect())
}

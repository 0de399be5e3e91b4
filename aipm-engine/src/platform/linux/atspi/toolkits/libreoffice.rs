//! LibreOffice, which has widgets of its own among those of GTK 3.
//!
//! It leaves the height of its menu bar out of the places of its own widgets, but not out of those
//! of GTK's. Its sheets are tables of billions of cells, which `grid` reads.
//!
//! Writer lists only the paragraphs in view, and `flow` reads the others.
//!
//! Once a dialog has closed, its bulk list may hold objects that were freed, and asking for that list
//! then crashes it.
//!
//! It makes a combo box of a field, a hidden box that has the label, and a button. If the field is
//! hidden too, nothing tells the choice until the list is opened.

use std::collections::{BTreeSet, HashMap};

use aipm_client::Result;
use async_trait::async_trait;
use atspi::{RelationType, Role as At, State};

use super::gtk3::Gtk3;
use super::{Accessible, BulkList, Child, Frame, Peer, Placement, Placing, Quirks, Toolkit};
use crate::model::{Element, NodeId, Presence, Role, Tree};
use crate::platform::linux::atspi::flow;
use crate::platform::linux::atspi::geometry::embedded;
use crate::util::pipelined;

#[derive(Debug)]
pub(super) struct LibreOffice;

#[async_trait]
impl Toolkit for LibreOffice {
    fn quirks(&self) -> Quirks {
        Quirks { bulk_list: BulkList::Unusable, ..Gtk3.quirks() }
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
        for id in tree.ids() {
            if tree[id].role == Role::Document && tree[id].is_shown() {
                let neighbours = flow::neighbours(peer, tree, id).await?;
                tree[id].traits.has_other_pages = neighbours.iter().any(Option::is_some);
            }
        }
        Gtk3.correct_tree(peer, tree).await
    }

    async fn label_of(&self, peer: &Peer, control: &Element) -> Result<Option<NodeId>> {
        let own = Gtk3.label_of(peer, control).await?;
        match if own.is_none() { hidden_box(peer, control).await? } else { None } {
            Some(hidden) => peer.related(&hidden, RelationType::LabelledBy).await,
            None => Ok(own),
        }
    }

    async fn correct_alone(&self, peer: &Peer, element: &mut Element) -> Result<()> {
        if hidden_box(peer, element).await?.is_some() {
            make_drop_down(element);
        }
        Ok(())
    }

    async fn correct_labelled_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        let may_be_part = |&id: &usize| !tree[id].is_closed() && tree.siblings(id).0.len() <= 2;
        let ids = Vec::from_iter(tree.ids().filter(may_be_part));
        let boxes = pipelined(&ids, |&id| hidden_box(peer, &tree[id])).await?;
        for (id, _) in ids.into_iter().zip(boxes).filter(|(_, hidden)| hidden.is_some()) {
            make_drop_down(&mut tree[id]);
        }
        Ok(())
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

    fn toggles_in_vain(&self, element: &Element) -> bool {
        Gtk3.toggles_in_vain(element)
    }
}

/// The box of the combo box that an element stands for: as its field, or without one as its button.
async fn hidden_box(peer: &Peer, part: &Element) -> Result<Option<NodeId>> {
    let is_field = part.role == Role::Edit && !part.traits.multiline;
    let parent =
        if is_field || part.traits.toggles { peer.parent(&part.node).await? } else { None };
    let Some(parent) = parent else { return Ok(None) };
    let [field, middle, button] = &peer.counted_children(&parent, 3).await?[..] else {
        return Ok(None);
    };
    let (read_field, read_middle) = tokio::try_join!(peer.read(field), peer.read(middle))?;
    let is_hidden = |part: &Accessible| !part.is(State::Visible);
    let face = if read_field.as_ref().is_some_and(is_hidden) { button } else { field };
    let is_box = read_middle.is_some_and(|it| it.role == At::ComboBox && is_hidden(&it));
    Ok((is_box && *face == part.node).then(|| middle.clone()))
}

fn make_drop_down(Element { role, states, traits, .. }: &mut Element) {
    traits.has_popup = true;
    if *role == Role::Button {
        (*role, traits.toggles, traits.checkable) = (Role::ComboBox, false, false);
        traits.withholds_choice = true;
        (states.expanded, states.checked) = (states.checked, false);
    }
}

/// For each element that is one of its own widgets, the outermost of those around it.
async fn own_roots(Placing { peer, tree, ids, .. }: Placing<'_>) -> Result<Vec<Option<usize>>> {
    const MAX_ROOT_DEPTH: usize = 6;
    let top_of = |id| Vec::from_iter(tree.path(id)).into_iter().rev().take(MAX_ROOT_DEPTH);
    // GTK's rows and tabs are no widgets, and so do not name their toolkit either.
    let is_widget = |&it: &usize| !matches!(tree[it].role, Role::DataItem | Role::TabItem);
    let widget = |id: usize| tree.path(id).find(is_widget).unwrap_or(id);
    let asked = BTreeSet::from_iter(ids.iter().flat_map(|&id| top_of(id).chain([id])).map(widget));
    let asked = Vec::from_iter(asked);
    let are_own = pipelined(&asked, async |&id| {
        Ok(!peer.attributes(&tree[id].node).await?.contains_key("toolkit"))
    });
    let is_own: HashMap<_, _> = asked.iter().copied().zip(are_own.await?).collect();
    let root_of =
        |&id: &usize| top_of(id).find(|&it| is_own[&widget(it)]).filter(|_| is_own[&widget(id)]);
    Ok(ids.iter().map(root_of).collect())
}

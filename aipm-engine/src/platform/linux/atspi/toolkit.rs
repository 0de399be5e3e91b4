//! What a toolkit does its own way, where that takes code. Each default follows the protocol.

use std::fmt::Debug;

use aipm_client::{Point, Rect, Result};
use async_trait::async_trait;
use atspi::{RelationType, State};

use super::peer::{Peer, optional};
use super::placement::Placement;
use super::protocol::{Accessible, SELECTION};
use super::quirks::Quirks;
use crate::model::{Element, NodeId, Presence, Tree};
use crate::platform::Transcript;

#[async_trait]
pub(super) trait Toolkit: Debug + Sync {
    fn quirks(&self) -> Quirks;

    /// Tells its apps from others that give one of its [names](Quirks::names).
    async fn recognises(&self, _peer: &Peer) -> Result<bool> {
        Ok(true)
    }

    /// Runs before each read, and first before the app is asked for its own socket.
    async fn prepare(&self, _peer: &Peer) -> Result<()> {
        Ok(())
    }

    /// Runs once, when a browser's tree first has a page.
    async fn wake_page(&self, _peer: &Peer, _tree: &Tree) -> Result<FirstPage> {
        Ok(FirstPage::WasWhole)
    }

    /// Corrects each element by what its object has said.
    fn correct(&self, _object: &Accessible, _element: &mut Element) {}

    /// Corrects an element that is read without its tree.
    async fn correct_alone(&self, _peer: &Peer, _element: &mut Element) -> Result<()> {
        Ok(())
    }

    /// `None` for what the person cannot get to see, or sees already as another object.
    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        Some(child.presence)
    }

    /// Corrects a tree, before its controls get their labels.
    async fn correct_tree(&self, _peer: &Peer, _tree: &mut Tree) -> Result<()> {
        Ok(())
    }

    /// Corrects a tree by its labels.
    async fn correct_labelled_tree(&self, _peer: &Peer, _tree: &mut Tree) -> Result<()> {
        Ok(())
    }

    /// Makes modal dialogs of a browser's own questions, such as "Leave site?", which block its
    /// page without saying so.
    async fn mark_own_questions(&self, _peer: &Peer, _tree: &mut Tree) -> Result<()> {
        Ok(())
    }

    /// The object that labels a control.
    async fn label_of(&self, peer: &Peer, control: &Element) -> Result<Option<NodeId>> {
        peer.related(&control.node, RelationType::LabelledBy).await
    }

    /// What that object says.
    async fn read_label(
        &self,
        peer: &Peer,
        _control: &Element,
        label: &NodeId,
    ) -> Result<Option<String>> {
        peer.name(label).await
    }

    /// A number that grows with the depth of a tree's row. `head` is what opens the row, or would.
    async fn depth(&self, peer: &Peer, head: &Element) -> Result<Option<i32>> {
        peer.level(&head.node).await
    }

    /// All the lines of a terminal, if it gives more than its screen.
    async fn history(&self, _peer: &Peer, _terminal: &NodeId) -> Result<Option<Transcript>> {
        Ok(None)
    }

    /// How the places in a frame become the screen's. `None` where that cannot be known.
    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        Ok(Placement::of_frame(frame.own, frame.window, peer.on_x11))
    }

    /// The same for each of some elements.
    async fn place_elements(&self, placing: Placing<'_>) -> Result<Vec<Option<Placement>>> {
        Ok(vec![Some(placing.frame); placing.ids.len()])
    }

    /// The deepest object from `root` down at a point, which is in the app's own terms.
    async fn object_at(&self, peer: &Peer, tree: &Tree, root: usize, at: Point) -> Result<NodeId> {
        peer.deepest_at(&tree[root].node, at).await
    }

    /// Whether it would accept `toggle` for an element without the app acting on it.
    fn toggles_in_vain(&self, _element: &Element) -> bool {
        false
    }

    /// Adds `item`, which is at `place` among the children of `list`, to what is selected there.
    async fn select(&self, peer: &Peer, _item: &NodeId, list: &NodeId, place: i32) -> Result<()> {
        match optional(peer.call(list, SELECTION, "SelectChild", &place).await)? {
            Some(true) => Ok(()),
            _ => peer.select_row(list, place).await,
        }
    }

    /// Closes the menu of an item of a menu bar, if it is open.
    async fn close_menu(&self, peer: &Peer, opener: &NodeId) -> Result<()> {
        if let Some(bar) = peer.parent(opener).await?
            && peer.states(opener).await?.has(State::Selected)
        {
            peer.call::<bool>(&bar, SELECTION, "ClearSelection", &()).await?;
        }
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum FirstPage {
    WasWhole,
    MustBeReadAgain,
}

/// A window's root object.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) node: &'a NodeId,
    /// Where the app says that it is.
    pub(super) own: Rect,
    /// Where its window is on the screen.
    pub(super) window: Rect,
}

/// Some elements of a tree, and how the places in their frame become the screen's.
#[derive(Clone, Copy)]
pub(super) struct Placing<'a> {
    pub(super) peer: &'a Peer,
    pub(super) frame: Placement,
    pub(super) tree: &'a Tree,
    pub(super) ids: &'a [usize],
}

/// An object that is about to be added to a tree.
pub(super) struct Child<'a> {
    pub(super) object: &'a Accessible,
    /// By its states.
    pub(super) presence: Presence,
    pub(super) parent: usize,
    pub(super) tree: &'a Tree,
    /// Parallel to the tree's elements.
    pub(super) objects: &'a [Accessible],
}

impl Child<'_> {
    /// Its parent's role, and its own.
    pub(super) fn roles(&self) -> (atspi::Role, atspi::Role) {
        (self.objects[self.parent].role, self.object.role)
    }

    /// Only what is in one of the roles that scroll can be out of view. Anything else that is not
    /// showing is on another page.
    pub(super) fn is_on_another_page(&self, scrolling: &[atspi::Role]) -> bool {
        self.presence == Presence::Offscreen
            && self.tree[self.parent].is_shown()
            && !self.tree.path(self.parent).any(|id| scrolling.contains(&self.objects[id].role))
    }
}

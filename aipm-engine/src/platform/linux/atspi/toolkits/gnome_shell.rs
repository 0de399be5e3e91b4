//! GNOME Shell, which is drawn with Clutter.
//!
//! - Its controls have no actions, so they take only real clicks.
//! - Every label holds an object for its text, which offers to be edited.
//! - It calls a button of the top bar a menu, and the rows of the quick settings buttons.

use std::time::Duration;

use aipm_client::Result;
use async_trait::async_trait;
use atspi::{RelationType, Role as At, State};

use super::{Accessible, BulkList, Child, Peer, Quirks, Toolkit};
use crate::model::{Element, NodeId, Presence, Role, Tree};

#[derive(Debug)]
pub(super) struct GnomeShell;

#[async_trait]
impl Toolkit for GnomeShell {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["clutter", "Clutter"],
            // A menu or the overview takes this long to slide in.
            reporting_delay: Duration::from_millis(300),
            // It lists all that is on the stage, of which little is read.
            bulk_list: BulkList::Unusable,
            roles: &[(At::Menu, Role::Button), (At::Window, Role::Group)],
            has_inner_dialogs: true,
            ..Quirks::default()
        }
    }

    fn correct(&self, object: &Accessible, element: &mut Element) {
        element.traits.has_popup |= object.role == At::Menu;
        if element.role == Role::Edit && !object.is(State::Editable) {
            element.role = Role::Text;
        }
    }

    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        (child.roles() != (At::Label, At::Text)).then_some(child.presence)
    }

    /// A field is only described by its placeholder.
    async fn label_of(&self, peer: &Peer, control: &Element) -> Result<Option<NodeId>> {
        let is_field = control.role.holds_text();
        let relation = if is_field { RelationType::DescribedBy } else { RelationType::LabelledBy };
        peer.related(&control.node, relation).await
    }

    async fn correct_labelled_tree(&self, _peer: &Peer, tree: &mut Tree) -> Result<()> {
        for id in tree.ids() {
            let is_nameless_button = tree[id].role == Role::Button && tree[id].name().is_empty();
            if is_nameless_button && tree.below(id).any(|it| tree[it].role.is_control()) {
                tree[id].role = Role::Group;
            }
        }
        Ok(())
    }
}

//! The controls that Firefox gives a role that says too little.

use aipm_client::Result;

use super::peer::Peer;
use crate::model::{Element, Role, Tree};

/// A time field is a plain group around its parts.
pub(super) fn correct_tree(tree: &mut Tree) {
    for id in tree.ids() {
        let is_part = |&it: &usize| tree[it].is_date_part();
        if let [hours, minutes, ..] = &tree[id].children[..]
            && tree[id].role == Role::Group
            && [hours, minutes].into_iter().all(is_part)
        {
            make_time_field(&mut tree[id]);
        }
    }
}

pub(super) async fn correct_element(peer: &Peer, element: &mut Element) -> Result<()> {
    if matches!(element.role, Role::Group | Role::Button) {
        let attributes = peer.attributes(&element.node).await?;
        // A button keeps its plain role if it was met before `aria-pressed` was asked for.
        element.traits.checkable |= attributes.contains_key("pressed");
        if attributes.get("xml-roles").is_some_and(|it| it == "dialog") {
            element.role = Role::Dialog;
        }
        if attributes.get("text-input-type").is_some_and(|it| it == "time") {
            make_time_field(element);
        }
    }
    Ok(())
}

fn make_time_field(group: &mut Element) {
    (group.role, group.traits.has_parts) = (Role::Edit, true);
}

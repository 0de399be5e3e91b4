//! Names for the controls that have none of their own.

use std::collections::HashMap;

use aipm_client::Result;
use atspi::RelationType;

use super::peer::{Peer, optional};
use super::protocol::{ACCESSIBLE, Toolkit};
use crate::platform::element::{Element, Presence, Role, Tree};
use crate::util::sync::pipelined;

pub(super) async fn name_controls(peer: &Peer, tree: &mut Tree) -> Result<()> {
    let unnamed: Vec<usize> = tree.ids().filter(|&id| needs_label(peer, &tree[id])).collect();
    let labels = pipelined(&unnamed, |&id| label(peer, &tree[id])).await?;
    for (id, label) in unnamed.into_iter().zip(labels) {
        if let Some(label) = label {
            tree[id].label = label;
        }
    }
    Ok(())
}

/// Chromium looks for labels itself.
fn needs_label(peer: &Peer, element: &Element) -> bool {
    peer.toolkit() != Toolkit::Chromium
        && element.presence != Presence::Closed
        && match element.role {
            // GTK and Qt name one after its value.
            Role::ComboBox => true,
            Role::DataItem => false,
            role => (role.is_control() || role == Role::ProgressBar) && element.name().is_empty(),
        }
}

/// If it needs one: the label beside it, or else its placeholder, or else its tool tip.
pub(super) async fn label(peer: &Peer, element: &Element) -> Result<Option<String>> {
    if !needs_label(peer, element) {
        return Ok(None);
    }
    let label = match peer.related(&element.node, RelationType::LabelledBy).await? {
        Some(label) => optional(peer.property(&label, ACCESSIBLE, "Name").await)?,
        None => {
            let (attributes, tip) = tokio::join!(
                peer.call::<HashMap<String, _>>(&element.node, ACCESSIBLE, "GetAttributes", &()),
                peer.property(&element.node, ACCESSIBLE, "Description"),
            );
            let placeholder =
                optional(attributes)?.and_then(|mut it| it.remove("placeholder-text"));
            placeholder.or(optional(tip)?.filter(|_| element.name().is_empty()))
        }
    };
    Ok(label.filter(|label: &String| !label.trim().is_empty()))
}

//! Names and hints for the controls that have no name of their own.

use std::collections::HashMap;

use aipm_client::Result;
use atspi::{RelationType, State};

use super::peer::{Peer, optional};
use super::protocol::{ACCESSIBLE, ACTION, TEXT, Toolkit};
use super::roles::is_class_name;
use crate::model::{Element, NodeId, Presence, Role, Tree};
use crate::platform::accessibility::Scope;
use crate::util::sync::pipelined;

pub(super) async fn name_controls(peer: &Peer, tree: &mut Tree, scope: Scope) -> Result<()> {
    // A text has the labels beside the controls anyway, but not those inside a GTK 4 menu's items.
    let is_wanted = |it: &Element| scope != Scope::Text || it.role == Role::MenuItem;
    let unnamed: Vec<usize> =
        tree.ids().filter(|&id| is_wanted(&tree[id]) && needs_label(peer, &tree[id])).collect();
    let labels = pipelined(&unnamed, |&id| label(peer, &tree[id])).await?;
    for (id, label) in unnamed.into_iter().zip(labels) {
        if let Some(label) = label {
            tree[id].label = label;
        }
    }
    Ok(())
}

/// Browsers look for labels themselves.
fn needs_label(peer: &Peer, element: &Element) -> bool {
    !peer.toolkit().is_browser()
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
    let label = match label_object(peer, element).await? {
        // Today's GTK 4 gives the label of a menu's item a text and no name.
        Some(label) if element.role == Role::MenuItem && peer.toolkit() == Toolkit::Gtk4 => {
            let length = optional(peer.property::<i32>(&label, TEXT, "CharacterCount").await)?;
            optional(peer.call(&label, TEXT, "GetText", &(0, length.unwrap_or(0))).await)?
        }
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
    Ok(label.filter(|label: &String| !label.trim().is_empty() && !is_class_name(label)))
}

/// LibreOffice makes a combo box of a field, a hidden box that has the label, and a button.
async fn label_object(peer: &Peer, element: &Element) -> Result<Option<NodeId>> {
    let own = peer.related(&element.node, RelationType::LabelledBy).await?;
    if own.is_some()
        || element.role != Role::Edit
        || element.traits.multiline
        || peer.toolkit() != Toolkit::Gtk3
    {
        return Ok(own);
    }
    let Some(parent) = optional(peer.parent(&element.node).await)?.flatten() else {
        return Ok(None);
    };
    if let [field, middle, _] = &peer.counted_children(&parent, 3).await?.0[..]
        && *field == element.node
        && peer
            .read(middle)
            .await?
            .is_some_and(|it| it.role == atspi::Role::ComboBox && !it.is(State::Visible))
    {
        return peer.related(middle, RelationType::LabelledBy).await;
    }
    Ok(None)
}

pub(super) async fn hint(peer: &Peer, object: &NodeId) -> Result<Option<String>> {
    let property = async |name| optional(peer.property::<String>(object, ACCESSIBLE, name).await);
    let is_told = |text: &String| !text.trim().is_empty();
    // The others have a tool tip for a name already. Qt's id is a path of class and object names.
    if !peer.toolkit().is_browser() {
        let id = property("AccessibleId").await?;
        return Ok(id.and_then(|id| id.rsplit('.').next().map(str::to_owned)).filter(is_told));
    }
    let attributes = async |object: &NodeId| {
        let all = peer.call::<HashMap<String, String>>(object, ACCESSIBLE, "GetAttributes", &());
        let mut all = optional(all.await)?.unwrap_or_default();
        let icon = all.remove("src").and_then(|it| Some(it.rsplit_once('/')?.1.to_owned()));
        let told = [all.remove("placeholder"), icon, all.remove("id"), all.remove("class")];
        let told: Vec<_> = told.into_iter().flatten().filter(is_told).collect();
        Ok::<_, aipm_client::Error>(Some(told.join(" ")).filter(is_told))
    };
    let (tip, own, (children, _)) = tokio::try_join!(
        property("Description"),
        attributes(object),
        peer.counted_children(object, 1)
    )?;
    match (tip.filter(is_told).or(own), children.first()) {
        (None, Some(icon)) => attributes(icon).await,
        (hint, _) => Ok(hint),
    }
}

/// Marks the blocks and images of a page that show nothing but have a click handler of their own.
pub(super) async fn mark_clickable(peer: &Peer, tree: &mut Tree) -> Result<()> {
    const MAX_ASKED: usize = 256;
    let mut is_blank = vec![true; tree.ids().len()];
    for id in tree.ids().rev() {
        let Element { role, traits, parent, .. } = tree[id];
        is_blank[id] &= matches!(role, Role::Group | Role::Image)
            && tree[id].name().is_empty()
            && !traits.interactive;
        if let Some(parent) = parent.filter(|_| !is_blank[id]) {
            is_blank[parent] = false;
        }
    }
    let is_bare = |id: usize| {
        let mut above = tree.above(id).map(|it| &tree[it]);
        above
            .find(|it| it.traits.web_page || it.role.is_clicked())
            .is_some_and(|it| it.traits.web_page)
    };
    let blank = tree.ids().filter(|&id| is_blank[id] && tree[id].traits.has_action && is_bare(id));
    let blank: Vec<usize> = blank.take(MAX_ASKED).collect();
    let first_action = async |&id: &usize| {
        optional(peer.call::<String>(&tree[id].node, ACTION, "GetName", &0).await)
    };
    let actions = pipelined(&blank, first_action).await?;
    for (id, action) in blank.into_iter().zip(actions) {
        tree[id].traits.interactive = action.as_deref() == Some("click");
    }
    Ok(())
}

//! Names and hints for the controls that have no name of their own.

use aipm_client::Result;

use super::peer::{Peer, optional};
use super::protocol::{ACCESSIBLE, ACTION};
use super::toolkit::Toolkit;
use crate::model::{Element, NodeId, Role, Tree};
use crate::platform::Scope;
use crate::util::pipelined;
use crate::util::words::is_plain;

pub(super) async fn name_controls(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    tree: &mut Tree,
    scope: Scope,
) -> Result<()> {
    // A text has the labels beside the controls anyway, but not those inside a GTK 4 menu's items.
    let is_wanted =
        |it: &Element| scope != Scope::Text || it.role == Role::MenuItem || it.traits.shows_window;
    let unnamed: Vec<usize> =
        tree.ids().filter(|&id| is_wanted(&tree[id]) && needs_label(peer, &tree[id])).collect();
    let labels = pipelined(&unnamed, |&id| label(peer, toolkit, &tree[id])).await?;
    for (id, label) in unnamed.into_iter().zip(labels) {
        if let Some(label) = label {
            tree[id].label = label;
        }
    }
    Ok(())
}

fn needs_label(peer: &Peer, element: &Element) -> bool {
    !peer.quirks().is_browser
        && !element.is_closed()
        && match element.role {
            // GTK and Qt name one after its value.
            Role::ComboBox => true,
            Role::DataItem => false,
            role => (role.is_control() || role == Role::ProgressBar) && element.name().is_empty(),
        }
}

/// If it needs one: the label beside it, or else its placeholder, or else its tool tip.
pub(super) async fn label(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    element: &Element,
) -> Result<Option<String>> {
    if !needs_label(peer, element) {
        return Ok(None);
    }
    let label = match toolkit.label_of(peer, element).await? {
        Some(label) => toolkit.read_label(peer, element, &label).await?,
        None => {
            let (mut attributes, tip) =
                tokio::try_join!(peer.attributes(&element.node), peer.description(&element.node))?;
            attributes.remove("placeholder-text").or(tip.filter(|_| element.name().is_empty()))
        }
    };
    Ok(label.filter(|label| !label.trim().is_empty()))
}

pub(super) async fn hint(peer: &Peer, object: &NodeId) -> Result<Option<String>> {
    let is_told = |text: &String| !text.trim().is_empty();
    // The others have a tool tip for a name already. Qt's id is a path of class and object names.
    if !peer.quirks().is_browser {
        let id = peer.property::<String>(object, ACCESSIBLE, "AccessibleId").await?;
        return Ok(id.and_then(|id| id.rsplit('.').next().map(str::to_owned)).filter(is_told));
    }
    let attributes = async |object: &NodeId| {
        let mut all = peer.attributes(object).await?;
        let icon = all.remove("src").and_then(|it| Some(it.rsplit_once('/')?.1.to_owned()));
        let names = ["id", "class"].map(|name| all.remove(name).map(|it| written_by_hand(&it)));
        let told = [[all.remove("placeholder"), icon], names].concat();
        let told: Vec<_> = told.into_iter().flatten().filter(is_told).collect();
        Ok::<_, aipm_client::Error>(Some(told.join(" ")).filter(is_told))
    };
    let (tip, own, children) = tokio::try_join!(
        peer.description(object),
        attributes(object),
        peer.counted_children(object, 1)
    )?;
    match (tip.or(own), children.first()) {
        (None, Some(icon)) => attributes(icon).await,
        (hint, _) => Ok(hint),
    }
}

/// Ids and classes, without those that a build tool or a framework made up.
fn written_by_hand(names: &str) -> String {
    let is_made_up = |name: &str| {
        ["css-", "sc-", "jss", "emotion-"].iter().any(|start| name.starts_with(start))
            || !is_plain(name)
    };
    Vec::from_iter(names.split_whitespace().filter(|name| !is_made_up(name))).join(" ")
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
        let holder =
            tree.above(id).find(|&it| tree[it].traits.web_page || tree[it].role.is_clicked());
        holder.is_some_and(|holder| tree[holder].traits.web_page)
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

//! The widgets that GTK 4 and libadwaita describe otherwise than a person sees them.

use aipm_client::Result;

use super::geometry::extents;
use super::peer::Peer;
use crate::model::{Element, Role, Tree};

pub(super) async fn correct_tree(peer: &Peer, tree: &mut Tree) -> Result<()> {
    for id in tree.ids().skip(1) {
        if wraps_its_namesake(tree, id) || repeats_its_cell(tree, id) {
            make_wrapper(&mut tree[id]);
        } else if shows_choice(tree, id) {
            for part in Vec::from_iter(tree.below(id).chain([id])) {
                match tree[part].role {
                    Role::Text => tree[part].states.selected = true,
                    _ => make_wrapper(&mut tree[part]),
                }
            }
        } else if tree[id].role == Role::Dialog && !tree[id].states.modal {
            tree[id].states.modal = fills_its_holder(peer, tree, id).await?;
        }
    }
    Ok(())
}

fn make_wrapper(element: &mut Element) {
    (element.role, element.label) = (Role::Group, String::new());
}

/// A menu button, and a row with a switch, only hold the control that works.
fn wraps_its_namesake(tree: &Tree, id: usize) -> bool {
    let outer = &tree[id];
    let is_namesake = |it: &Element| it.role == outer.role && it.name() == outer.name();
    matches!(outer.role, Role::Button | Role::CheckBox)
        && tree.below(id).map(|it| &tree[it]).any(|it| it.traits.checkable && is_namesake(it))
}

/// libadwaita's drop-down row draws what is chosen as a list of one. A list of options is in a
/// pane that scrolls, or holds one.
fn shows_choice(tree: &Tree, id: usize) -> bool {
    let holder = || tree.above(id).map(|it| tree[it].role).find(|&role| role != Role::Group);
    tree[id].role == Role::List
        && holder() == Some(Role::ComboBox)
        && tree.below(id).all(|it| tree[it].role != Role::Pane)
}

/// Nautilus calls the contents of a cell a cell too, but only the outer one can be selected.
fn repeats_its_cell(tree: &Tree, id: usize) -> bool {
    let (inner, outer) = (&tree[id], &tree[tree[id].parent.unwrap_or(0)]);
    [inner.role, outer.role] == [Role::DataItem; 2] && inner.name() == outer.name()
}

/// libadwaita lays a dialog over the whole of its window, and does not call it modal.
async fn fills_its_holder(peer: &Peer, tree: &Tree, id: usize) -> Result<bool> {
    let holder = &tree[tree[id].parent.unwrap_or(0)];
    let (own, whole) =
        tokio::try_join!(extents(peer, &tree[id].node), extents(peer, &holder.node))?;
    Ok(own.is_some() && own == whole)
}

//! Elements as an agent sees them.

use std::collections::HashMap;
use std::sync::Arc;

use aipm_client::api::{Candidate, Node};
use aipm_client::{Result, State};

use super::finding::read_hints;
use super::paths::path;
use super::values::{is_password, read_value, read_values};
use super::view::{View, node};
use super::{screen_rects, with_branches};
use crate::model::Tree;
use crate::platform::Snapshot;
use crate::ui::window::{AccessibleWindow, InnerDialog};

pub(crate) const MAX_CANDIDATES: usize = 20;
const MAX_VALUE_CHARS: usize = 200;

/// A view's elements, nested, each with its index and its value.
pub(crate) async fn nested_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    view: &View,
) -> Result<Node> {
    Ok(view.nest(describe_nodes(window, tree, &view.ids()).await?))
}

/// Elements as a search gives them: also with their places and what can be done to them.
pub(crate) async fn placed_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Node>> {
    let (mut nodes, rects) =
        tokio::try_join!(describe_nodes(window, tree, ids), screen_rects(window, tree, ids))?;
    let dialog = InnerDialog::of(tree);
    for ((node, rect), &id) in nodes.iter_mut().zip(rects).zip(ids) {
        let element = &tree[id];
        if dialog.is_some_and(|dialog| dialog.blocks(id)) {
            node.states.insert(State::Blocked);
        }
        (node.rect, node.can_invoke, node.can_set_value) =
            (rect, element.can_invoke(), element.can_set_value());
    }
    Ok(nodes)
}

/// Gives each of the nodes, which are those of `ids`, its path.
pub(crate) async fn add_paths(
    window: &AccessibleWindow,
    snapshot: &Arc<Snapshot>,
    ids: &[usize],
    nodes: &mut [Node],
) -> Result<()> {
    let tree = &with_branches(window, snapshot.clone()).await?.tree;
    for (&id, node) in ids.iter().zip(nodes) {
        node.path = path(tree, id, node.hint.as_deref().unwrap_or(tree[id].caption()));
    }
    Ok(())
}

/// The first of the elements, as an error lists them.
pub(crate) async fn list_candidates(
    window: &AccessibleWindow,
    snapshot: &Arc<Snapshot>,
    ids: &[usize],
) -> Result<Vec<Candidate>> {
    let ids = &ids[..ids.len().min(MAX_CANDIDATES)];
    let mut nodes = placed_nodes(window, &snapshot.tree, ids).await?;
    add_paths(window, snapshot, ids, &mut nodes).await?;
    let candidate = |Node { element_index, role, name, hint, path, rect, .. }| {
        make!(Candidate { element_index, role, name: hint.unwrap_or(name), path, rect })
    };
    Ok(nodes.into_iter().map(candidate).collect())
}

/// Reads the values that were cut again, up to this many characters.
pub(crate) async fn lengthen_values(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    nodes: &mut [Node],
    max_chars: usize,
) -> Result<()> {
    for (&id, node) in ids.iter().zip(nodes) {
        if node.value.as_ref().is_some_and(|it| it.chars().count() > MAX_VALUE_CHARS) {
            node.value = read_value(window, tree, id, max_chars).await?;
        }
    }
    Ok(())
}

async fn describe_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Node>> {
    let (values, hints) = tokio::try_join!(
        read_values(window, tree, ids, MAX_VALUE_CHARS),
        read_hints(window, tree, ids)
    )?;
    let mut hints: HashMap<_, _> = hints.into_iter().collect();
    let describe = |((&id, index), value): ((&usize, _), _)| {
        let element = &tree[id];
        let mut node = node(element, index, value);
        node.hint = hints.remove(&id);
        if element.role.holds_text() && !element.states.password && is_password(window, element) {
            node.states.insert(State::Password);
        }
        node
    };
    Ok(ids.iter().zip(window.indexes(tree, ids)).zip(values).map(describe).collect())
}

//! Elements as an agent sees them.

use std::collections::HashMap;
use std::sync::Arc;

use aipm_client::api::{Candidate, Node};
use aipm_client::{Result, State};

use super::act::MAX_CANDIDATES;
use super::modal::InnerDialog;
use super::paths::path;
use super::view::{View, node};
use super::window::AccessibleWindow;
use crate::model::Tree;
use crate::platform::Snapshot;

const MAX_VALUE_CHARS: usize = 200;

impl AccessibleWindow {
    /// A view's elements, nested, each with its index and its value.
    pub(crate) async fn nested_nodes(&self, tree: &Tree, view: &View) -> Result<Node> {
        Ok(view.nest(self.nodes(tree, &view.ids()).await?))
    }

    /// Elements as a search gives them: also with their places and what can be done to them.
    pub(crate) async fn placed_nodes(&self, tree: &Tree, ids: &[usize]) -> Result<Vec<Node>> {
        let (mut nodes, rects) = tokio::try_join!(self.nodes(tree, ids), self.rects(tree, ids))?;
        let dialog = InnerDialog::of(tree);
        for ((node, rect), &id) in nodes.iter_mut().zip(rects).zip(ids) {
            let element = &tree[id];
            if dialog.is_some_and(|it| it.blocks(id)) {
                node.states.insert(State::Blocked);
            }
            (node.rect, node.can_invoke, node.can_set_value) =
                (rect, element.can_invoke(), element.can_set_value());
        }
        Ok(nodes)
    }

    /// Gives each of the nodes, which are those of `ids`, its path.
    pub(crate) async fn add_paths(
        &self,
        snapshot: &Arc<Snapshot>,
        ids: &[usize],
        nodes: &mut [Node],
    ) -> Result<()> {
        let tree = &self.with_branches(snapshot.clone()).await?.tree;
        for (&id, node) in ids.iter().zip(nodes) {
            node.path = path(tree, id, node.hint.as_deref().unwrap_or(tree[id].caption()));
        }
        Ok(())
    }

    /// The first of the elements, as an error lists them.
    pub(super) async fn candidates(
        &self,
        snapshot: &Arc<Snapshot>,
        ids: &[usize],
    ) -> Result<Vec<Candidate>> {
        let ids = &ids[..ids.len().min(MAX_CANDIDATES)];
        let mut nodes = self.placed_nodes(&snapshot.tree, ids).await?;
        self.add_paths(snapshot, ids, &mut nodes).await?;
        let candidate = |Node { element_index, role, name, hint, path, rect, .. }| {
            make!(Candidate { element_index, role, name: hint.unwrap_or(name), path, rect })
        };
        Ok(nodes.into_iter().map(candidate).collect())
    }

    /// Reads the values that were cut again, up to this many characters.
    pub(crate) async fn lengthen_values(
        &self,
        tree: &Tree,
        ids: &[usize],
        nodes: &mut [Node],
        max_chars: usize,
    ) -> Result<()> {
        for (&id, node) in ids.iter().zip(nodes) {
            if node.value.as_ref().is_some_and(|it| it.chars().count() > MAX_VALUE_CHARS) {
                node.value = self.value(tree, id, max_chars).await?;
            }
        }
        Ok(())
    }

    async fn nodes(&self, tree: &Tree, ids: &[usize]) -> Result<Vec<Node>> {
        let (values, hints) =
            tokio::try_join!(self.values(tree, ids, MAX_VALUE_CHARS), self.hints(tree, ids))?;
        let mut hints: HashMap<_, _> = hints.into_iter().collect();
        let described =
            ids.iter().zip(self.indexes(tree, ids)).zip(values).map(|((id, index), value)| {
                let element = &tree[*id];
                let mut node = node(element, index, value);
                node.hint = hints.remove(id);
                if element.role.holds_text()
                    && !element.states.password
                    && self.is_password(element)
                {
                    node.states.insert(State::Password);
                }
                node
            });
        Ok(described.collect())
    }
}

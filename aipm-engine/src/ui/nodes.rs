//! Elements as an agent sees them.

use aipm_client::Result;
use aipm_client::api::Node;

use super::view::{View, node};
use super::window::AccessibleWindow;
use crate::platform::Tree;

const MAX_VALUE_CHARS: usize = 200;

impl AccessibleWindow {
    /// A view's elements, nested, each with its index and its value.
    pub(crate) async fn nested_nodes(&self, tree: &Tree, view: &View) -> Result<Node> {
        Ok(view.nest(self.nodes(tree, &view.ids()).await?))
    }

    /// Elements as a search gives them: also with their places and what can be done to them.
    pub(crate) async fn placed_nodes(&self, tree: &Tree, ids: &[usize]) -> Result<Vec<Node>> {
        let elements: Vec<_> = ids.iter().map(|&id| &tree[id]).collect();
        let (mut nodes, rects) = tokio::try_join!(self.nodes(tree, ids), self.rects(&elements))?;
        for ((node, rect), element) in nodes.iter_mut().zip(rects).zip(elements) {
            (node.rect, node.can_invoke, node.can_set_value) =
                (rect, element.can_invoke(), element.can_set_value());
        }
        Ok(nodes)
    }

    async fn nodes(&self, tree: &Tree, ids: &[usize]) -> Result<Vec<Node>> {
        let values = self.values(tree, ids, MAX_VALUE_CHARS).await?;
        let with_value = |(&id, value)| node(&tree[id], self.index(&tree[id]), value);
        Ok(ids.iter().zip(values).map(with_value).collect())
    }
}

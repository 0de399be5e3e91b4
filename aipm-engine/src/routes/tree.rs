use std::sync::Arc;

use aipm_client::Result;
use aipm_client::api::{GetTree, Node, Tree, TreeFormat};

use crate::cursors::Seen;
use crate::desktop::{Snapshot, Surface};
use crate::state::Call;
use crate::ui::{self, Limits, Role, View};
use crate::window_choice::{Reading, to_read};

const LONGEST_VALUE: usize = 200;

pub(super) async fn get(call: Call, request: GetTree) -> Result<Tree> {
    let Reading { window, surface, doubtful, note } = to_read(&call, &request.window).await?;
    let snapshot = match request.root {
        Some(root) => Arc::new(surface.subtree(&surface.target_at(root).await?).await?),
        None => surface.snapshot().await?,
    };
    if let (None, Some(app)) = (request.root, window.app()) {
        call.store.learn_shape(app, ui::shape(&snapshot.tree));
    }
    let limits = Limits {
        depth: request.depth.unwrap_or(GetTree::DEFAULT_DEPTH),
        nodes: request.max_nodes.unwrap_or(GetTree::DEFAULT_MAX_NODES),
    };
    // Who asks for a menu or a list wants what is in it.
    let open = matches!(
        snapshot.tree[0].role,
        Role::ComboBox | Role::MenuItem | Role::MenuBar | Role::TabItem
    );
    let view = View::of(&snapshot.tree, limits, open);
    let ids = view.ids();
    let root = view.nest(nodes(&surface, &snapshot, &ids).await?);

    let earlier =
        request.since.as_ref().and_then(|cursor| call.cursors.recall(window.hwnd, cursor));
    let changes = match earlier.as_deref() {
        Some(Seen::Tree(old, old_limits))
            if (old.element_index, *old_limits) == (root.element_index, limits) =>
        {
            Some(ui::tree_changes(old, &root))
        }
        _ => None,
    };
    let next_action = match (view.too_many, view.too_deep) {
        (true, _) => Some(
            "There are more elements: raise `max_nodes`, set `root`, or use ui_find.".to_owned(),
        ),
        (_, true) => Some("There are deeper elements: raise `depth`, or use ui_find.".to_owned()),
        _ => snapshot.incomplete.map(|why| format!("Some elements are missing: {why}.")),
    };
    let as_outline = request.format == Some(TreeFormat::Outline);
    Ok(make!(Tree {
        tree: (changes.is_none() && !as_outline).then(|| root.clone()),
        outline: (changes.is_none() && as_outline).then(|| ui::outline(&root)),
        reset: request.since.is_some() && changes.is_none(),
        changes,
        depth: limits.depth,
        max_nodes: limits.nodes,
        nodes: ids.len() as u64,
        depth_reached: view.depth,
        cursor: call.cursors.keep(window.hwnd, Seen::Tree(Box::new(root), limits)),
        hwnd: doubtful,
        note,
        truncated: next_action.is_some(),
        next_action,
    }))
}

/// Elements as an agent sees them, each with its index and its value.
pub(super) async fn nodes(
    surface: &Surface,
    snapshot: &Snapshot,
    ids: &[usize],
) -> Result<Vec<Node>> {
    let values = surface.values(snapshot, ids, LONGEST_VALUE).await?;
    let node = |(&id, value)| ui::node(&snapshot.tree[id], surface.index(snapshot, id), value);
    Ok(ids.iter().zip(values).map(node).collect())
}

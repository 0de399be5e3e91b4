//! Reading a window's elements.

use aipm_client::Result;
use aipm_client::api::{GetTree, Tree, TreeFormat};

use super::state::Call;
use crate::model::Role;
use crate::platform::Scope;
use crate::policy::window_choice::Reading;
use crate::ui::{self, Limits, SeenTree, View, hand_over, nested_nodes, target_at, with_texts};
use crate::util::joined;

pub(crate) async fn get(call: Call, request: GetTree) -> Result<Tree> {
    let Reading { window, hwnd, note } = call.window_to_read(&request.window).await?;
    let snapshot = match request.root {
        Some(root) => window.subtree(&target_at(&window, root).await?).await?,
        None => window.snapshot(Scope::Window).await?,
    };
    let snapshot = with_texts(&window, snapshot).await?;
    let note = joined([note, hand_over(&call.desktop, &window, &snapshot.tree).await?]);
    if let (None, Some(app)) = (request.root, window.window.app()) {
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
    let root = nested_nodes(&window, &snapshot.tree, &view).await?;

    let earlier =
        request.since.as_ref().and_then(|cursor| call.tree_cursors.recall(window.hwnd(), cursor));
    let changes = earlier
        .filter(|old| (old.root.element_index, old.limits) == (root.element_index, limits))
        .map(|old| ui::tree_changes(&old.root, &root));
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
        nodes: view.ids().len() as u64,
        depth_reached: view.depth,
        cursor: call.tree_cursors.keep(window.hwnd(), SeenTree { root, limits }),
        hwnd,
        note,
        truncated: next_action.is_some(),
        next_action,
    }))
}

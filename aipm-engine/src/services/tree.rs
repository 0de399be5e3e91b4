//! Reading a window's elements.

use aipm_client::Result;
use aipm_client::api::{GetTree, Tree, TreeFormat};

use super::state::Call;
use crate::model::{self, Role};
use crate::platform::Scope;
use crate::policy::window_choice::Reading;
use crate::ui::{
    self, Limits, Looks, ONLY_PAGES_IN_VIEW, SeenTree, View, detailed_nodes, hand_over, target_at,
    with_texts,
};
use crate::util::joined;

pub(crate) async fn get(call: Call, request: GetTree) -> Result<Tree> {
    read(call, request, |_| 0).await
}

/// An outline that comes with another reply. Of a browser it has the page, unless a dialog is open.
pub(crate) async fn first_look(call: Call, mut request: GetTree) -> Result<Tree> {
    const ALL_LEVELS: u32 = 30;
    request.depth.get_or_insert(ALL_LEVELS);
    let page = |tree: &model::Tree| {
        let is_asking =
            tree.ids().any(|id| tree[id].role == Role::Dialog && tree.page_of(id).is_none());
        tree.first_page().filter(|_| !is_asking).unwrap_or(0)
    };
    let Tree { outline, hwnd, note, truncated, next_action, .. } =
        read(call, request.format(TreeFormat::Outline), page).await?;
    Ok(make!(Tree { outline, hwnd, note, truncated, next_action }))
}

async fn read(call: Call, request: GetTree, root_of: fn(&model::Tree) -> usize) -> Result<Tree> {
    let Reading { window, hwnd, note } = call.window_to_read(&request.window).await?;
    let limits = Limits {
        depth: request.depth.unwrap_or(GetTree::DEFAULT_DEPTH),
        nodes: request.max_nodes.unwrap_or(GetTree::DEFAULT_MAX_NODES),
    };
    let mut looks = Looks::new(&window, Scope::Window, request.since.is_none());
    let (snapshot, view) = loop {
        let snapshot = match request.root {
            Some(root) => window.subtree(&target_at(&window, root).await?).await?,
            None => looks.next().await?,
        };
        let snapshot = with_texts(&window, snapshot).await?;
        // Who asks for a menu or a list wants what is in it.
        let open = matches!(
            snapshot.tree[0].role,
            Role::ComboBox | Role::MenuItem | Role::MenuBar | Role::TabItem
        );
        let view = View::below(&snapshot.tree, root_of(&snapshot.tree), limits, open);
        if looks.will_do(&snapshot, &view.ids(), view.too_many || view.too_deep).await? {
            break (snapshot, view);
        }
    };
    let note = joined([note, hand_over(&call.desktop, &window, &snapshot.tree).await?]);
    if let (None, Some(app)) = (request.root, window.window.app()) {
        call.store.learn_shape(app, ui::shape(&snapshot.tree));
    }
    let root = detailed_nodes(&window, &snapshot.tree, &view).await?;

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
        _ => None,
    };
    let has_other_pages = snapshot.tree.elements().any(|it| it.traits.has_other_pages);
    let gap = snapshot.incomplete.or(has_other_pages.then_some(ONLY_PAGES_IN_VIEW));
    let next_action =
        joined([next_action, gap.map(|why| format!("Some elements are missing: {why}."))]);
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

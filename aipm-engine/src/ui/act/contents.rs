//! A window's contents at one moment, and how two such moments differ.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use aipm_client::api::{Node, Observed};
use aipm_client::{ElementIndex, Result};

use crate::platform::Snapshot;
use crate::terminal::Fingerprint;
use crate::ui::tree_diff::tree_changes;
use crate::ui::view::{Limits, View};
use crate::ui::window::AccessibleWindow;
use crate::util::text::{Keep, cut};

const COMPARED: Limits = Limits { depth: 30, nodes: 5000 };
const MAX_REPORTED: usize = 40;
const MAX_TEXT_CHARS: usize = 2000;

pub(super) struct Contents {
    root: Node,
    lines: Vec<String>,
    /// How many windows the app has, which it knows before the window system does.
    pub(super) app_windows: usize,
    is_whole: bool,
}

impl Contents {
    pub(super) async fn of(window: &AccessibleWindow, snapshot: Arc<Snapshot>) -> Result<Self> {
        let snapshot = &*window.with_texts(snapshot).await?;
        let view = View::of(&snapshot.tree, COMPARED, false);
        let (root, text, frames) = tokio::try_join!(
            window.nested_nodes(&snapshot.tree, &view),
            window.text(snapshot, Keep::End),
            window.app.frames()
        )?;
        let is_whole = !view.too_many && !view.too_deep && text.incomplete.is_none();
        Ok(Self { root, lines: text.lines, app_windows: frames.len(), is_whole })
    }
}

pub(super) fn compare_contents(before: &Contents, now: &Contents, observed: &mut Observed) {
    let changes = tree_changes(&before.root, &now.root);
    let old: HashMap<ElementIndex, &Node> =
        flatten(&before.root).into_iter().map(|it| (it.element_index, it)).collect();
    let brief = |index: ElementIndex| {
        make!(Node {
            element_index: index,
            role: old[&index].role.clone(),
            name: old[&index].name.clone()
        })
    };
    observed.removed = changes.removed.into_iter().map(brief).collect();
    observed.added = changes.added;
    observed.added.iter_mut().for_each(|node| (node.parent, node.after) = (None, None));
    // The root's name is the title, which is reported by itself.
    observed.updated = changes
        .changed
        .into_iter()
        .filter(|it| it.element_index != now.root.element_index)
        .collect();

    let mut is_cut = !before.is_whole || !now.is_whole;
    for nodes in [&mut observed.updated, &mut observed.added, &mut observed.removed] {
        is_cut |= prune(nodes, &mut MAX_REPORTED.clone());
    }
    let reported = observed.added.iter().chain(&observed.updated).flat_map(flatten);
    let reported_text: HashSet<&str> = reported
        .flat_map(|it| [it.name.as_str(), it.value.as_deref().unwrap_or_default()])
        .collect();
    let change = Fingerprint::of(&before.lines).change_to(&Fingerprint::of(&now.lines));
    let fresh = change.map_or(&now.lines[..], |change| &now.lines[change.fresh]);
    // Outside a document all text is in elements, and their changes have been told.
    let has_document = flatten(&now.root).iter().any(|it| {
        it.role == "Document" && it.children.is_empty()
            || it.value.as_ref().is_some_and(|value| value.ends_with('…'))
    });
    let unreported =
        fresh.iter().filter(|line| has_document && !reported_text.contains(line.trim()));
    let mut text = unreported.cloned().collect::<Vec<_>>().join("\n");
    is_cut |= cut(&mut text, MAX_TEXT_CHARS, Keep::End).is_some();
    observed.text = Some(text).filter(|text| !text.is_empty());
    observed.truncated = is_cut;
    observed.next_action =
        is_cut.then(|| "Not all is here: look with ui_find or read_window.".to_owned());
}

fn flatten(node: &Node) -> Vec<&Node> {
    std::iter::once(node).chain(node.children.iter().flat_map(flatten)).collect()
}

/// Keeps the first `room` nodes, and says whether there were more.
fn prune(nodes: &mut Vec<Node>, room: &mut usize) -> bool {
    let mut is_cut = nodes.len() > *room;
    nodes.truncate(*room);
    *room -= nodes.len();
    for node in nodes {
        is_cut |= prune(&mut node.children, room);
    }
    is_cut
}

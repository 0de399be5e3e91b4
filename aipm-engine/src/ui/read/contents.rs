//! A window's contents at one moment, and how two such moments differ.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use aipm_client::api::{Node, Observed};
use aipm_client::{ElementIndex, Result, Role, State};

use super::{Limits, View, nested_nodes, read_text, tree_changes, with_texts};
use crate::platform::Snapshot;
use crate::terminal::Fingerprint;
use crate::ui::window::AccessibleWindow;
use crate::util::{Keep, cut};

const COMPARED: Limits = Limits { depth: 30, nodes: 5000 };
const MAX_REPORTED: usize = 40;
const MAX_TEXT_CHARS: usize = 2000;

pub(crate) struct Contents {
    root: Node,
    /// In a browser, the elements that are no part of a page.
    around_page: HashSet<ElementIndex>,
    lines: Vec<String>,
    /// How many windows the app has, which it knows before the window system does.
    pub(crate) app_windows: usize,
    is_whole: bool,
}

impl Contents {
    pub(crate) async fn of(window: &AccessibleWindow, snapshot: Arc<Snapshot>) -> Result<Self> {
        let snapshot = &*with_texts(window, snapshot).await?;
        let view = View::of(&snapshot.tree, COMPARED, false);
        let (root, text, app_windows) = tokio::try_join!(
            nested_nodes(window, &snapshot.tree, &view),
            read_text(window, snapshot, Keep::End),
            window.app_window_count()
        )?;
        let is_whole = !view.too_many
            && !view.too_deep
            && text.incomplete.is_none()
            && snapshot.kept.is_none();
        let tree = &snapshot.tree;
        let is_browser = tree.has_web_page();
        let nodes = view.ids().into_iter().zip(flatten(&root));
        let around_page = nodes.filter(|&(id, _)| is_browser && tree.page_of(id).is_none());
        let around_page = around_page.map(|(_, node)| node.element_index).collect();
        Ok(Self { root, around_page, lines: text.lines, app_windows, is_whole })
    }
}

/// `with_browser` keeps what a browser changed around its page.
pub(crate) fn compare_contents(
    before: &Contents,
    now: &Contents,
    with_browser: bool,
    observed: &mut Observed,
) {
    let changes = tree_changes(&before.root, &now.root);
    let old: HashMap<ElementIndex, &Node> =
        flatten(&before.root).into_iter().map(|it| (it.element_index, it)).collect();
    let mut removed = Vec::from_iter(changes.removed.iter().map(|index| old[index]));
    observed.added = changes.added;
    observed.redrawn = drop_redrawn(&mut removed, &mut observed.added);
    let brief = |node: &Node| {
        let named = flatten(node).into_iter().find(|it| !it.name.is_empty()).unwrap_or(node);
        // A row goes by its first cell.
        let name = if node.role == Some(Role::DataItem) { &named.name } else { &node.name };
        make!(Node { element_index: node.element_index, role: node.role, name: name.clone() })
    };
    observed.removed = removed.into_iter().map(brief).collect();
    // It must not be what a long list of changes pushes out.
    observed.added.sort_by_key(|node| node.role != Some(Role::Dialog));
    observed.added.iter_mut().for_each(|node| (node.parent, node.after) = (None, None));
    // The root's name is the title, which is reported by itself.
    observed.updated = changes.changed;
    observed.updated.retain(|node| node.element_index != now.root.element_index);
    if !with_browser {
        drop_browsers_own(before, now, observed);
    }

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
        it.role == Some(Role::Document) && it.children.is_empty()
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

/// Leaves out what went and came back just the same, and says how many elements that were.
fn drop_redrawn(removed: &mut Vec<&Node>, added: &mut Vec<Node>) -> u64 {
    fn is_same(a: &Node, b: &Node) -> bool {
        (a.role, &a.name, &a.value, &a.states, a.children.len())
            == (b.role, &b.name, &b.value, &b.states, b.children.len())
            && a.children.iter().zip(&b.children).all(|(a, b)| is_same(a, b))
    }
    /// A few are worth their new indexes, and their order may be the news.
    const MIN_COUNTED: usize = 8;
    // Each is looked for only after the last, so that a new order still shows.
    let (mut pairs, mut from) = (Vec::new(), 0);
    for (at, new) in added.iter().enumerate().filter(|(_, new)| new.role != Some(Role::Dialog)) {
        let is_redrawn = |old: &&Node| old.element_index != new.element_index && is_same(old, new);
        if let Some(skipped) = removed[from..].iter().position(is_redrawn) {
            pairs.push((from + skipped, at));
            from += skipped + 1;
        }
    }
    let count: usize = pairs.iter().map(|&(_, new)| flatten(&added[new]).len()).sum();
    if count < MIN_COUNTED {
        return 0;
    }
    for (old, new) in pairs.into_iter().rev() {
        removed.remove(old);
        added.remove(new);
    }
    count as u64
}

/// Leaves out tab titles, the address and the like. A new prompt, tab or menu stays, and so does
/// a field that keys went to.
fn drop_browsers_own(before: &Contents, now: &Contents, observed: &mut Observed) {
    let Observed { added, removed, updated, .. } = observed;
    let is_own = |it: &Node, of: &Contents| of.around_page.contains(&it.element_index);
    updated.retain(|it| !is_own(it, now) || it.is(State::Focused));
    // A control with another name is another element, so a new title is a removal and an addition.
    added.retain(|new| {
        let is_replaced = |old: &Node| is_own(old, before) && old.role == new.role;
        let is_renamed =
            is_own(new, now) && !matches!(new.role, Some(Role::Dialog | Role::Window | Role::Menu));
        let old = removed.iter().position(is_replaced).filter(|_| is_renamed);
        old.map(|at| removed.remove(at)).is_none()
    });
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

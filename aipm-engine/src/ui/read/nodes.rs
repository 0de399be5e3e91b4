//! Elements as an agent sees them.

use std::collections::HashMap;
use std::sync::Arc;

use aipm_client::api::{Candidate, Node};
use aipm_client::{Result, State};

use super::captions::caption_of;
use super::details::{add_offers, add_styles};
use super::finding::read_hints;
use super::paths::path;
use super::text::text_of;
use super::values::{is_password, read_own_values};
use super::view::{View, node};
use super::{screen_rects, with_branches};
use crate::model::{Element, Role, Tree};
use crate::platform::{NumberRange, Snapshot};
use crate::ui::window::{AccessibleWindow, InnerDialog};
use crate::util::{clip, pipelined};

pub(crate) const MAX_CANDIDATES: usize = 20;
const MAX_VALUE_CHARS: usize = 200;

/// A view's elements, nested, each with its index and its value.
pub(crate) async fn nested_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    view: &View,
) -> Result<Node> {
    let mut nodes = describe_nodes(window, tree, &view.ids()).await?;
    view.rename(&mut nodes);
    // Raised digits are the style that must never be lost.
    let may_join_digits = |node: &Node| node.name.chars().filter(char::is_ascii_digit).count() > 1;
    add_styles(window, tree, &view.sentences, (&view.ids(), &mut nodes), may_join_digits).await?;
    Ok(view.nest(nodes))
}

/// The same with the details that take calls for each element.
pub(crate) async fn detailed_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    view: &View,
) -> Result<Node> {
    let ids = view.ids();
    let mut nodes = describe_nodes(window, tree, &ids).await?;
    view.rename(&mut nodes);
    add_styles(window, tree, &view.sentences, (&ids, &mut nodes), |_| true).await?;
    add_offers(window, tree, &ids, &mut nodes).await?;
    Ok(view.nest(nodes))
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
            node.value = read_values(window, tree, &[id], max_chars).await?.pop().flatten();
        }
    }
    Ok(())
}

async fn describe_nodes(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Node>> {
    let (values, hints, captions, ranges) = tokio::try_join!(
        read_values(window, tree, ids, MAX_VALUE_CHARS),
        read_hints(window, tree, ids),
        read_captions(window, tree, ids),
        read_ranges(window, tree, ids)
    )?;
    let mut hints: HashMap<_, _> = hints.into_iter().chain(captions).collect();
    let describe = |((&id, index), value): ((&usize, _), _)| {
        let element = &tree[id];
        let mut node = node(element, index, value);
        node.hint = hints.remove(&id);
        (node.min, node.max) = ranges.get(&id).map(|it| (*it.start(), *it.end())).unzip();
        // One that holds controls takes the keyboard only to keep it among those.
        if element.traits.interactive && tree.subtree(id).all(|it| !tree[it].role.is_control()) {
            node.states.insert(State::Clickable);
        }
        if element.role.holds_text() && !element.states.password && is_password(window, element) {
            node.states.insert(State::Password);
        }
        node
    };
    Ok(ids.iter().zip(window.indexes(tree, ids)).zip(values).map(describe).collect())
}

/// The words of a rich editor are in the blocks that it holds.
async fn read_values(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    max_chars: usize,
) -> Result<Vec<Option<String>>> {
    let mut values = read_own_values(window, tree, ids, max_chars).await?;
    for (&id, value) in ids.iter().zip(&mut values) {
        if value.as_ref().is_some_and(|it| it.contains(Element::CHILD_PLACEHOLDER)) {
            let words = text_of(window, tree, &[id]).await?;
            *value = Some(clip(&words, max_chars)).filter(|words| !words.is_empty());
        }
    }
    Ok(values)
}

async fn read_captions(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<(usize, String)>> {
    const MAX_ASKED: usize = 32;
    const MAX_CHARS: usize = 60;
    let is_nameless = |&id: &usize| {
        let element = &tree[id];
        (element.is_field() || element.traits.checkable)
            && element.name().is_empty()
            && !element.is_closed()
            && !tree
                .above(id)
                .any(|it| tree[it].role == Role::Document && !tree[it].traits.web_page)
    };
    let mut captions = Vec::new();
    for id in Vec::from_iter(ids.iter().copied().filter(is_nameless).take(MAX_ASKED)) {
        captions.extend(caption_of(window, tree, id).await?.map(|it| (id, clip(&it, MAX_CHARS))));
    }
    Ok(captions)
}

async fn read_ranges(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<HashMap<usize, NumberRange>> {
    let sliders = Vec::from_iter(ids.iter().copied().filter(|&id| tree[id].role == Role::Slider));
    let ranges = pipelined(&sliders, |&id| window.app.number_range(&tree[id].node)).await?;
    Ok(sliders.into_iter().zip(ranges).filter_map(|(id, range)| Some((id, range?))).collect())
}

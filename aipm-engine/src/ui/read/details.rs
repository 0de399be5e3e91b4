//! What a page tells of an element only when it is asked about that one.

use std::collections::HashMap;

use aipm_client::api::Node;
use aipm_client::{Result, State};

use super::text::text_of;
use crate::model::{Role, Tree};
use crate::platform::Offers;
use crate::ui::window::AccessibleWindow;
use crate::util::{letters, pipelined};

/// `nodes` are those of `ids`.
pub(crate) async fn add_details(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    nodes: &mut [Node],
) -> Result<()> {
    add_styles(window, tree, &HashMap::new(), (ids, nodes), |_| true).await?;
    add_offers(window, tree, ids, nodes).await
}

/// Puts the marks of styles into the names of a page's texts, and of what is named after its text.
pub(super) async fn add_styles(
    window: &AccessibleWindow,
    tree: &Tree,
    sentences: &HashMap<usize, Vec<usize>>,
    (ids, nodes): (&[usize], &mut [Node]),
    is_wanted: fn(&Node) -> bool,
) -> Result<()> {
    const MAX_ASKED: usize = 300;
    let parts = |id: usize| match sentences.get(&id) {
        Some(runs) => Some(runs.clone()),
        None if tree[id].role == Role::Text => Some(vec![id]),
        None => {
            Some(tree[id].children.clone()).filter(|it| it.len() > 1 && tree[id].role.is_clicked())
        }
    };
    let wanted =
        ids.iter().zip(nodes).filter(|(id, node)| is_wanted(node) && tree.page_of(**id).is_some());
    let wanted = wanted.filter_map(|(&id, node)| Some((parts(id)?, node))).take(MAX_ASKED);
    let (parts, nodes): (Vec<_>, Vec<_>) = wanted.unzip();
    let texts = pipelined(&parts, |parts| text_of(window, tree, parts)).await?;
    for (node, text) in nodes.into_iter().zip(texts) {
        let marks = |text: &str| text.matches(['^', '_', '~']).count();
        if marks(&text) > marks(&node.name) && letters(&text) == letters(&node.name) {
            node.name = text.trim().to_owned();
        }
    }
    Ok(())
}

/// Marks what a page lets the person click or drag, among the nodes of `ids` whose roles do not say so.
pub(super) async fn add_offers(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    nodes: &mut [Node],
) -> Result<()> {
    let is_plain = |id: usize| !tree[id].role.is_clicked() && !tree[id].is_field();
    let owner = |&id: &usize| {
        // The words of a block that has no name are all that a tree shows of it.
        let is_bare_block = |&it: &usize| {
            tree[it].role == Role::Group
                && tree[it].name().is_empty()
                && tree[it].children.len() <= 3
        };
        let is_words = tree[id].traits.text_run && tree[id].children.is_empty();
        let owner = if is_words { tree[id].parent.filter(is_bare_block)? } else { id };
        let is_in_page = tree.page_of(id).is_some_and(|page| page != id);
        (is_in_page && tree[id].is_shown() && tree.path(id).take(3).all(is_plain)).then_some(owner)
    };
    let owners = Vec::from_iter(ids.iter().map(owner));
    let offers = pipelined(&owners, async |owner| match owner {
        Some(id) => window.app.offers(&tree[*id].node).await,
        None => Ok(Offers::default()),
    });
    for ((node, &id), Offers { click, drag }) in nodes.iter_mut().zip(ids).zip(offers.await?) {
        let offers =
            [(click && !tree[id].traits.selectable, State::Clickable), (drag, State::Draggable)];
        offers.into_iter().filter(|(is_so, _)| *is_so).for_each(|(_, it)| node.states.insert(it));
    }
    Ok(())
}

//! What a page declares only in the attributes of its objects. Each takes a call, so only the likely
//! ones are asked.

use std::collections::HashMap;

use aipm_client::Result;

use super::peer::{Peer, optional};
use super::protocol::{ACTION, DOCUMENT};
use crate::model::{DrawnRows, Element, NodeId, Role, Sorted, Tree};
use crate::platform::Offers;
use crate::util::pipelined;

/// Of each kind of object.
const MAX_ASKED: usize = 64;

/// The kinds that may be sorted, current, or an editor that withholds its text.
const MARKED: [fn(&Element) -> bool; 3] = [
    |it| it.role == Role::HeaderItem,
    |it| it.traits.active,
    |it| it.role == Role::Edit && it.traits.multiline,
];

type Attributes = HashMap<String, String>;

pub(super) async fn add(peer: &Peer, tree: &mut Tree) -> Result<()> {
    if !tree.has_web_page() {
        return Ok(());
    }
    let of_kind = |is_of_kind: fn(&Element) -> bool| {
        let all = tree.ids().filter(|&id| is_of_kind(&tree[id]) && !tree[id].is_closed());
        let mut all = Vec::from_iter(all.filter(|&id| tree.page_of(id).is_some()));
        all.sort_by_key(|&id| tree[id].presence);
        all.truncate(MAX_ASKED);
        all
    };
    let marked = MARKED.map(of_kind).concat();
    let lists = of_kind(|it| matches!(it.role, Role::List | Role::Table | Role::Tree));
    let (attributes, rows) = tokio::try_join!(
        pipelined(&marked, |&id| peer.attributes(&tree[id].node)),
        pipelined(&lists, |&id| drawn_rows(peer, tree, id))
    )?;
    for (id, attributes) in marked.into_iter().zip(attributes) {
        mark(&mut tree[id], &attributes);
    }
    for (id, rows) in lists.into_iter().zip(rows) {
        tree[id].drawn_rows = rows.map(Box::new);
    }
    Ok(())
}

/// The same for an element that is read without its tree.
pub(super) async fn add_to_one(peer: &Peer, element: &mut Element) -> Result<()> {
    if MARKED.iter().any(|is_of_kind| is_of_kind(element)) {
        let attributes = peer.attributes(&element.node).await?;
        mark(element, &attributes);
    }
    Ok(())
}

fn mark(Element { states, traits, .. }: &mut Element, attributes: &Attributes) {
    let value = |name: &str| attributes.get(name).map_or("", String::as_str);
    states.current = !matches!(value("current"), "" | "false");
    states.sorted = match value("sort") {
        "ascending" => Some(Sorted::Ascending),
        "descending" => Some(Sorted::Descending),
        "other" => Some(Sorted::Otherwise),
        _ => None,
    };
    // The field through which Monaco, the editor of VS Code, takes its keys.
    let mut classes = value("class").split(' ');
    traits.withholds_text =
        classes.any(|class| matches!(class, "inputarea" | "native-edit-context"));
}

/// `None` unless it says that it has more rows than are there.
async fn drawn_rows(peer: &Peer, tree: &Tree, list: usize) -> Result<Option<DrawnRows>> {
    let mut rows = Vec::new();
    own_rows(tree, list, &mut rows);
    let Some(&last) = rows.last() else { return Ok(None) };
    let (own, of_last) =
        tokio::try_join!(peer.attributes(&tree[list].node), peer.attributes(&tree[last].node))?;
    let number = |attributes: &Attributes, name| attributes.get(name)?.parse::<i64>().ok();
    let (total, place) = match number(&own, "rowcount") {
        Some(total) => (Some(total), number(&of_last, "rowindex")),
        None => (number(&of_last, "setsize"), number(&of_last, "posinset")),
    };
    // A page says -1 where it does not know.
    let is_all_there = |&total: &i64| (0..=rows.len() as i64).contains(&total);
    let Some(total) = total.filter(|total| !is_all_there(total)) else { return Ok(None) };
    Ok(Some(DrawnRows {
        count: rows.len(),
        last: place.and_then(|place| place.try_into().ok()),
        total: total.try_into().ok(),
    }))
}

fn own_rows(tree: &Tree, holder: usize, rows: &mut Vec<usize>) {
    for &id in &tree[holder].children {
        match tree[id].role {
            Role::Row | Role::ListItem | Role::TreeItem => rows.push(id),
            Role::Group | Role::Pane => own_rows(tree, id, rows),
            _ => {}
        }
    }
}

pub(super) async fn offers(peer: &Peer, object: &NodeId) -> Result<Offers> {
    let (action, attributes) =
        tokio::join!(peer.call::<String>(object, ACTION, "GetName", &0), peer.attributes(object));
    let attributes = attributes?;
    let is = |name: &str, values: &[&str]| {
        attributes.get(name).is_some_and(|it| values.contains(&&**it))
    };
    Ok(Offers {
        click: optional(action)?.is_some_and(|name| name == "click")
            && !is("tag", &["label", "body"]),
        // Browsers do not pass on HTML's own `draggable`.
        drag: is("grabbed", &["true", "false"])
            || is("roledescription", &["draggable", "sortable"]),
    })
}

pub(super) async fn is_site_wide(peer: &Peer, landmark: &NodeId) -> Result<bool> {
    let role = peer.attributes(landmark).await?.remove("xml-roles");
    Ok(matches!(role.as_deref(), Some("banner" | "navigation" | "contentinfo")))
}

/// Browsers differ in its name.
pub(super) async fn address(peer: &Peer, page: &NodeId) -> Result<Option<String>> {
    let mut all: Attributes =
        optional(peer.call(page, DOCUMENT, "GetAttributes", &()).await)?.unwrap_or_default();
    Ok(all.remove("URI").or_else(|| all.remove("DocURL")))
}

pub(super) async fn only_looks_secret(peer: &Peer, field: &NodeId) -> Result<bool> {
    Ok(peer.attributes(field).await?.get("text-input-type").is_some_and(|it| it != "password"))
}

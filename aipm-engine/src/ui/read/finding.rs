//! Finding what a person sees, also where an app gives it no name.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use aipm_client::Result;

use super::view::is_informative;
use super::{Filter, read_all_pages, read_open_text, with_branches};
use crate::model::{Element, Marker, Role, Tree};
use crate::platform::{Scope, Snapshot};
use crate::ui::window::{AccessibleWindow, Looks};
use crate::util::{Keep, clip, letters, pipelined};

/// Of a block's text, this much names it. A search goes through the rest when no name fits.
const MAX_TEXT_CHARS: usize = 1000;
pub(crate) const ONLY_PAGES_IN_VIEW: &str =
    "of the document, only the paragraphs in view are elements, while its text has all pages";
const MAX_HINT_CHARS: usize = 60;
const MAX_HINTS_SEARCHED: usize = 1000;

/// Searches the window as it is now. `page` picks the matches that will be given out. With
/// `is_quick`, a best match that is in view does not wait for the rest of a very large window.
pub(crate) async fn find_elements(
    window: &AccessibleWindow,
    filter: &Filter,
    page: impl Fn(&[usize]) -> &[usize],
    is_quick: bool,
) -> Result<(Arc<Snapshot>, Vec<usize>)> {
    // The matches alone would not confirm the text around them.
    if !filter.is_scoped()
        && let Some(last) =
            window.last_snapshot_for(|it| page(&filter.find(&it.tree)).to_vec()).await?
    {
        return search_snapshot(window, last, filter).await;
    }
    let mut looks = Looks::new(window, Scope::Window, is_quick);
    loop {
        let (snapshot, found) = search_snapshot(window, looks.next().await?, filter).await?;
        let is_in_view = found.first().is_some_and(|&id| snapshot.tree[id].is_shown());
        if looks.will_do(&snapshot, page(&found), is_in_view).await? {
            return Ok((snapshot, found));
        }
    }
}

/// Leaves out the rows and cells that match only for what they hold, which is among the matches too.
fn drop_holders(tree: &Tree, filter: &Filter, found: &mut Vec<usize>) {
    let holders = found.iter().flat_map(|&id| tree.above(id).take(3).map(move |it| (it, id)));
    let repeats = |&(holder, id): &(usize, usize)| {
        tree[holder].role == Role::Row
            || tree[holder].role == Role::DataItem && tree[holder].name() == tree[id].name()
    };
    if filter.name().is_some() && !filter.has_role() {
        let holders = HashSet::<_>::from_iter(holders.filter(repeats).map(|(holder, _)| holder));
        found.retain(|id| !holders.contains(id));
    }
}

/// The matches and the snapshot that they are in: by name, else by hint, else by a line of text.
pub(crate) async fn search_snapshot(
    window: &AccessibleWindow,
    snapshot: Arc<Snapshot>,
    filter: &Filter,
) -> Result<(Arc<Snapshot>, Vec<usize>)> {
    let mut snapshot = with_texts(window, snapshot).await?;
    if filter.is_scoped() {
        snapshot = with_branches(window, snapshot).await?;
    }
    let mut found = filter.find(&snapshot.tree);
    drop_holders(&snapshot.tree, filter, &mut found);
    if found.is_empty() && filter.name().is_some() {
        found = filter.find_by_hint(&snapshot.tree, &all_hints(window, &snapshot.tree).await?);
    }
    if found.is_empty() && filter.name().is_some() {
        let text = read_all_pages(window, &snapshot, Keep::Start).await?;
        let Snapshot { tree, incomplete, .. } = Arc::make_mut(&mut snapshot);
        *incomplete = text.incomplete;
        for (line, id) in text.lines.iter().zip(text.blocks) {
            let role = if tree[id].role == Role::Group { Role::Text } else { tree[id].role };
            if filter.fits_line(line, role) && found.last() != Some(&id) {
                (tree[id].role, tree[id].text) = (role, line.trim().to_owned());
                found.push(id);
            }
        }
        filter.keep_in_scope(tree, &mut found, |&id| id);
    } else if found
        .iter()
        .any(|&id| snapshot.tree.path(id).any(|it| snapshot.tree[it].traits.has_other_pages))
    {
        Arc::make_mut(&mut snapshot).incomplete.get_or_insert(ONLY_PAGES_IN_VIEW);
    }
    Ok((snapshot, found))
}

/// Fills in the text of blocks and cells that have it in no name.
pub(crate) async fn with_texts(
    window: &AccessibleWindow,
    mut snapshot: Arc<Snapshot>,
) -> Result<Arc<Snapshot>> {
    let tree = &snapshot.tree;
    let has_unnamed_text = |it: &Element| {
        // An icon in a file manager may have its file's name as text.
        let may_have_it = matches!(it.role, Role::Group | Role::Text | Role::Button);
        may_have_it && it.name().is_empty() || it.traits.sheet_cell
    };
    let styled = styled_names(tree);
    let is_read = |&id: &usize| {
        tree[id].traits.has_text
            && !tree[id].is_closed()
            && (has_unnamed_text(&tree[id]) || styled.contains(&id) && !tree[id].role.holds_text())
    };
    let ids: Vec<_> = tree.ids().filter(is_read).collect();
    let read =
        pipelined(&ids, |&id| read_open_text(window, &tree[id], MAX_TEXT_CHARS, Keep::Start))
            .await?;
    // Inner elements first, since a sentence takes in those that are part of it.
    for (id, text) in ids.into_iter().zip(read).rev() {
        let text = text.unwrap_or_default();
        if text.contains(|c: char| c != Element::CHILD_PLACEHOLDER && !c.is_whitespace()) {
            let tree = &mut Arc::make_mut(&mut snapshot).tree;
            tree[id].text = sentence(tree, id, &text);
            if tree[id].role == Role::Group {
                tree[id].role = Role::Text;
            }
        }
    }
    for id in styled {
        if let Some(text) = marked_runs(&snapshot.tree, id) {
            Arc::make_mut(&mut snapshot).tree[id].text = text;
        }
    }
    for id in stand_ins(&snapshot.tree) {
        let element = &mut Arc::make_mut(&mut snapshot).tree[id];
        (element.role, element.label, element.text) = (Role::Group, String::new(), String::new());
    }
    window.note_seen(&snapshot);
    Ok(snapshot)
}

/// The elements whose names run some raised or struck-out text into the rest.
fn styled_names(tree: &Tree) -> BTreeSet<usize> {
    let styled = tree.ids().filter(|&id| tree[id].traits.style.is_some());
    let named = styled.flat_map(|id| tree.above(id).take_while(|&it| !tree[it].traits.web_page));
    named.filter(|&id| !tree[id].name().is_empty() && !tree[id].is_field()).collect()
}

/// An element's name with the marks of its styles, if that name is made of its runs of text.
fn marked_runs(tree: &Tree, id: usize) -> Option<String> {
    const MAX_PARTS: usize = 40;
    let (mut marker, mut text) = (Marker::default(), String::new());
    for run in tree.below(id).take(MAX_PARTS).filter(|&it| tree[it].traits.text_run) {
        marker.push(&mut text, &tree[run].label, tree.style_of(run).into());
    }
    let is_name = letters(&text) == letters(tree[id].name()) && tree[id].role != Role::Row;
    Some(text.trim().to_owned()).filter(|text| is_name && text != tree[id].name())
}

/// The copies that a page keeps of a few options for screen readers, with their parts. The rows that
/// show, and take clicks, are plain texts.
fn stand_ins(tree: &Tree) -> Vec<usize> {
    let is_of_copies = |&list: &usize| {
        let options = &tree[list].children;
        if options.is_empty() || !options.iter().all(|&id| tree.may_be_stand_in(id)) {
            return false;
        }
        let is_plain = |&id: &usize| !tree[id].role.is_control();
        let plain = match tree[list].parent {
            // A list that its field has claimed is far from where it is drawn.
            Some(field) if tree[field].drops_down() && !tree[list].is_shown() => Vec::from_iter(
                tree.ids().filter(is_plain).filter(|&id| !tree.is_within(id, &[list])),
            ),
            _ => {
                let (siblings, at) = tree.siblings(list);
                let later = siblings[at + 1..].iter().flat_map(|&id| tree.subtree(id));
                later.take_while(is_plain).collect()
            }
        };
        options.iter().all(|&id| plain.iter().any(|&it| tree[it].caption() == tree[id].name()))
    };
    let lists = tree.ids().filter(|&id| tree[id].role == Role::List).filter(is_of_copies);
    lists.flat_map(|list| tree.below(list)).collect()
}

/// The hint of each of these elements that needs one.
pub(super) async fn read_hints(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<(usize, String)>> {
    let unnamed: Vec<_> = ids.iter().copied().filter(|&id| needs_hint(tree, id)).collect();
    let hints = pipelined(&unnamed, |&id| window.app.hint(&tree[id].node)).await?;
    let hints = unnamed.into_iter().zip(hints);
    Ok(hints.filter_map(|(id, hint)| Some((id, clip(hint?.trim(), MAX_HINT_CHARS)))).collect())
}

pub(crate) async fn all_hints(
    window: &AccessibleWindow,
    tree: &Tree,
) -> Result<Vec<(usize, String)>> {
    let unnamed = tree.below(0).filter(|&id| needs_hint(tree, id) && is_informative(tree, id));
    read_hints(window, tree, &Vec::from_iter(unnamed.take(MAX_HINTS_SEARCHED))).await
}

fn needs_hint(tree: &Tree, id: usize) -> bool {
    let element = &tree[id];
    let is_blank = || tree.below(id).all(|it| tree[it].caption().is_empty());
    let is_worked = element.role.is_clicked()
        || element.role.holds_text()
        || element.traits.interactive && is_blank();
    is_worked && element.caption().is_empty() && !element.is_closed()
}

/// A block's text, with its links and the like in their places.
fn sentence(tree: &Tree, id: usize, text: &str) -> String {
    let children = tree[id].children.iter().map(|&it| &tree[it]).filter(|it| !it.traits.text_run);
    let (mut children, mut marker, mut whole) = (children, Marker::default(), String::new());
    for run in text.split(Element::CHILD_PLACEHOLDER) {
        marker.push(&mut whole, run, None.into());
        match children.next() {
            Some(child) if child.traits.inline => {
                marker.push(&mut whole, child.caption(), child.traits.style.into())
            }
            _ => whole.push(' '),
        }
    }
    whole.split_whitespace().collect::<Vec<_>>().join(" ")
}

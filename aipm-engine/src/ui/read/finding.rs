//! Finding what a person sees, also where an app gives it no name.

use std::sync::Arc;

use aipm_client::Result;

use super::view::is_informative;
use super::{Filter, read_open_text, read_text, with_branches};
use crate::model::{Element, Role, Tree};
use crate::platform::{Scope, Snapshot};
use crate::ui::window::{AccessibleWindow, dialog_note};
use crate::util::{Keep, clip, joined, pipelined};

/// Of a block's text, this much names it. A search goes through the rest when no name fits.
const MAX_TEXT_CHARS: usize = 1000;
const MAX_HINT_CHARS: usize = 60;
const MAX_HINTS_SEARCHED: usize = 1000;

/// Searches the window as it is now. `page` picks the matches that will be given out.
pub(crate) async fn find_elements(
    window: &AccessibleWindow,
    filter: &Filter,
    page: impl Fn(&[usize]) -> &[usize],
) -> Result<(Arc<Snapshot>, Vec<usize>)> {
    let snapshot = match filter.is_scoped() {
        // The matches alone would not confirm the text around them.
        true => window.snapshot(Scope::Window).await?,
        false => window.snapshot_for(|kept| page(&filter.find(&kept.tree)).to_vec()).await?,
    };
    search_snapshot(window, snapshot, filter).await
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
    if found.is_empty() && filter.name().is_some() {
        found = filter.find_by_hint(&snapshot.tree, &all_hints(window, &snapshot.tree).await?);
    }
    if found.is_empty() && filter.name().is_some() {
        let text = read_text(window, &snapshot, Keep::Start).await?;
        let Snapshot { tree, incomplete } = Arc::make_mut(&mut snapshot);
        *incomplete = text.incomplete;
        for (line, id) in text.lines.iter().zip(text.blocks) {
            let role = if tree[id].role == Role::Group { Role::Text } else { tree[id].role };
            if filter.fits_line(line, role) && found.last() != Some(&id) {
                (tree[id].role, tree[id].text) = (role, line.trim().to_owned());
                found.push(id);
            }
        }
        filter.keep_in_scope(tree, &mut found, |&id| id);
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
        let is_block = matches!(it.role, Role::Group | Role::Text) && it.name().is_empty();
        it.traits.has_text && !it.is_closed() && (is_block || it.traits.sheet_cell)
    };
    let ids: Vec<_> = tree.ids().filter(|&id| has_unnamed_text(&tree[id])).collect();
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
    for id in stand_ins(&snapshot.tree) {
        let element = &mut Arc::make_mut(&mut snapshot).tree[id];
        (element.role, element.label, element.text) = (Role::Group, String::new(), String::new());
    }
    window.note_seen(&snapshot);
    Ok(snapshot)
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
    let unnamed: Vec<_> = ids.iter().copied().filter(|&id| needs_hint(&tree[id])).collect();
    let hints = pipelined(&unnamed, |&id| window.app.hint(&tree[id].node)).await?;
    let hints = unnamed.into_iter().zip(hints);
    Ok(hints.filter_map(|(id, hint)| Some((id, clip(hint?.trim(), MAX_HINT_CHARS)))).collect())
}

pub(crate) async fn all_hints(
    window: &AccessibleWindow,
    tree: &Tree,
) -> Result<Vec<(usize, String)>> {
    let unnamed = tree.below(0).filter(|&id| needs_hint(&tree[id]) && is_informative(tree, id));
    read_hints(window, tree, &Vec::from_iter(unnamed.take(MAX_HINTS_SEARCHED))).await
}

/// What a read must say besides its answer: what blocks the window, and what it cannot see.
pub(crate) async fn window_notes(window: &AccessibleWindow, tree: &Tree) -> Result<Option<String>> {
    const OPAQUE: &str = "A view in this window exposes none of its contents, so they were not \
                          read. The app may have another view that does, such as a list.";
    let has_opaque_view = tree.ids().any(|id| is_opaque_view(tree, id));
    Ok(joined([dialog_note(window, tree).await?, has_opaque_view.then(|| OPAQUE.to_owned())]))
}

/// What goes with "there is none" in an app that fills its menus only as they open.
pub(crate) fn empty_menus_note(tree: &Tree) -> Option<String> {
    let bars = tree.elements().filter(|element| element.role == Role::MenuBar);
    let titles = bars.flat_map(|bar| &bar.children).map(|&id| &tree[id]);
    let mut named = titles.filter(|title| !title.name().is_empty() && title.is_shown());
    let note = "This app fills its menus only when they open: click a menu to see its items.";
    named.any(|it| it.children.is_empty()).then(|| note.to_owned())
}

fn needs_hint(element: &Element) -> bool {
    let is_worked =
        element.role.is_clicked() || element.role.holds_text() || element.traits.interactive;
    is_worked && element.caption().is_empty() && !element.is_closed()
}

/// A blank thing that scrolls, as a file manager's icons do.
fn is_opaque_view(tree: &Tree, id: usize) -> bool {
    let element = &tree[id];
    let is_blank = matches!(element.role, Role::Group | Role::Custom)
        && element.children.is_empty()
        && element.is_shown()
        && !element.traits.has_text;
    // Qt puts each bar in a box.
    let is_scroll_bar = |&it: &usize| match tree[it].children[..] {
        [only] if tree[it].role == Role::Group => tree[only].role == Role::ScrollBar,
        _ => tree[it].role == Role::ScrollBar,
    };
    is_blank
        && element.parent.filter(|&it| !tree[it].traits.has_text).is_some_and(|parent| {
            let mut others = tree[parent].children.iter().filter(|&&it| it != id).peekable();
            others.peek().is_some() && others.all(is_scroll_bar)
        })
}

/// A block's text, with its links and the like in their places.
fn sentence(tree: &Tree, id: usize, text: &str) -> String {
    let children = tree[id].children.iter().map(|&it| &tree[it]).filter(|it| !it.traits.text_run);
    let inserts = children.map(|it| if it.traits.inline { it.caption() } else { " " });
    let runs = text.split(Element::CHILD_PLACEHOLDER).zip(inserts.chain(std::iter::repeat("")));
    let whole: String = runs.flat_map(|(run, insert)| [run, insert]).collect();
    whole.split_whitespace().collect::<Vec<_>>().join(" ")
}

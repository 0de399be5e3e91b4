//! What the person can see or reach in a window, and a read cannot.

use aipm_client::{Rect, Result};

use super::view::is_informative;
use crate::model::{DrawnRows, Element, Role, Tree};
use crate::ui::window::{AccessibleWindow, dialog_note};
use crate::util::{clip, joined, pipelined};

const MAX_NAME_CHARS: usize = 40;
/// Of each kind.
const MAX_TOLD: usize = 3;
/// A smaller drawing is an icon or a swatch, and a thinner one a ruler.
const MIN_DRAWING_AREA: u32 = 120 * 120;
const MIN_DRAWING_SIDE: u32 = 60;

const OPAQUE: &str = "A view in this window exposes none of its contents, so they were not read. \
                      The app may have another view that does, such as a list.";
const ONLY_BODY: &str = "Headers, notes and text boxes are read only on the pages in view.";
const ONE_SLIDE: &str = "Only the slide in view is read: turn to each of the others to read it.";
const PAGE_HIDDEN: &str = "The page exposes only this menu, list or panel. If that is open over the page, close it to read the rest.";
const NO_CHOICE: &str = "A drop-down without a value tells its choice only while it is open.";
const WITHHELD: &str = "gives little or none of its text. With the setting \
                        `editor.accessibilitySupport: on`, it gives the lines around the cursor.";

/// What a read must say besides its answer: what blocks the window, and what it cannot see.
pub(crate) async fn window_notes(window: &AccessibleWindow, tree: &Tree) -> Result<Option<String>> {
    let (dialog, drawing) =
        tokio::try_join!(dialog_note(window, tree), drawing_note(window, tree))?;
    let open = || tree.elements().filter(|it| !it.is_closed());
    let lists = open().filter_map(|list| Some(rows_note(list, list.drawn_rows.as_deref()?)));
    let editor = open().find(|it| it.traits.withholds_text);
    let notes = [
        dialog,
        tree.ids().any(|id| is_opaque_view(tree, id)).then(|| OPAQUE.to_owned()).or(drawing),
        open().any(|it| it.traits.has_other_pages).then(|| ONLY_BODY.to_owned()),
        open().any(|it| it.traits.has_other_slides).then(|| ONE_SLIDE.to_owned()),
        open().any(|it| it.traits.withholds_choice).then(|| NO_CHOICE.to_owned()),
        may_hide_page(tree).then(|| PAGE_HIDDEN.to_owned()),
        editor.map(|editor| format!("{} {WITHHELD}", named("editor", editor))),
    ];
    Ok(joined(notes.into_iter().chain(lists.take(MAX_TOLD).map(Some))))
}

/// What goes with "there is none" in an app that fills its menus only as they open.
pub(crate) fn empty_menus_note(tree: &Tree) -> Option<String> {
    let bars = tree.elements().filter(|element| element.role == Role::MenuBar);
    let titles = bars.flat_map(|bar| &bar.children).map(|&id| &tree[id]);
    let mut named = titles.filter(|title| !title.name().is_empty() && title.is_shown());
    let note = "This app fills its menus only when they open: click a menu to see its items.";
    named.any(|it| it.children.is_empty()).then(|| note.to_owned())
}

/// Whether all that a page has to say is in one menu or list of options, or between the two blank
/// stops that keep the keyboard in a panel.
fn may_hide_page(tree: &Tree) -> bool {
    /// A browser may keep what the panel is named after.
    const MAX_LABELS: usize = 1;
    let Some(page) = tree.first_page() else { return false };
    let mut words = tree.below(page).filter(|&id| !tree[id].caption().is_empty());
    let is_open = |&id: &usize| {
        matches!(tree[id].role, Role::Menu | Role::List)
            && tree.below(id).any(|it| tree[it].is_list_item())
    };
    let list = words.next().and_then(|first| tree.path(first).filter(is_open).last());
    let mut parts = tree.below(page).filter(|&id| is_informative(tree, id)).map(|id| &tree[id]);
    let is_stop =
        |it: &Element| it.traits.interactive && it.children.is_empty() && it.caption().is_empty();
    list.is_some_and(|list| words.all(|id| tree.is_within(id, &[list])))
        || parts.by_ref().take(1 + MAX_LABELS).any(is_stop) && parts.last().is_some_and(is_stop)
}

fn named(kind: &str, element: &Element) -> String {
    match element.name() {
        "" => format!("One {kind}"),
        name => format!("The {kind} {:?}", clip(name, MAX_NAME_CHARS)),
    }
}

fn rows_note(list: &Element, &DrawnRows { count, last, total }: &DrawnRows) -> String {
    let list = named(if list.role == Role::Table { "table" } else { "list" }, list);
    let total = total.map_or("more".to_owned(), |total| total.to_string());
    let last = last.map(|last| format!(", up to row {last}")).unwrap_or_default();
    format!("{list} has {total} rows, and shows only {count}{last}: scroll it for others.")
}

async fn drawing_note(window: &AccessibleWindow, tree: &Tree) -> Result<Option<String>> {
    // A grid that an app paints has its scroll bars among rulers and other parts.
    let lies_by_scroll_bar = |id: usize| {
        let near = tree.siblings(id).0.iter().flat_map(|it| tree[*it].children.iter().chain([it]));
        tree.page_of(id).is_none() && near.into_iter().any(|&it| tree[it].role == Role::ScrollBar)
    };
    let is_drawing = |&id: &usize| match &tree[id] {
        it if it.traits.drawing => it.is_shown() && it.children.is_empty(),
        it => is_blank(it) && it.name().is_empty() && lies_by_scroll_bar(id),
    };
    let drawings =
        Vec::from_iter(tree.ids().filter(is_drawing).map(|id| &tree[id]).take(4 * MAX_TOLD));
    let places = pipelined(&drawings, |it| window.app.own_rect(&it.node)).await?;
    let mut placed = drawings.into_iter().zip(places);
    let is_large = |it: Rect| {
        it.w.min(it.h) >= MIN_DRAWING_SIDE && it.w.saturating_mul(it.h) >= MIN_DRAWING_AREA
    };
    let large = placed.find(|(_, place)| place.is_some_and(is_large));
    Ok(large.map(|(it, _)| {
        format!("{} is only drawn, so any text in it was not read.", named("canvas", it))
    }))
}

fn is_blank(element: &Element) -> bool {
    matches!(element.role, Role::Group | Role::Custom)
        && element.children.is_empty()
        && element.is_shown()
        && !element.traits.has_text
}

/// A blank thing that scrolls, as a file manager's icons do.
fn is_opaque_view(tree: &Tree, id: usize) -> bool {
    let element = &tree[id];
    // Qt puts each bar in a box.
    let is_scroll_bar = |&it: &usize| match tree[it].children[..] {
        [only] if tree[it].role == Role::Group => tree[only].role == Role::ScrollBar,
        _ => tree[it].role == Role::ScrollBar,
    };
    is_blank(element)
        && element.parent.filter(|&it| !tree[it].traits.has_text).is_some_and(|parent| {
            let mut others = tree[parent].children.iter().filter(|&&it| it != id).peekable();
            others.peek().is_some() && others.all(is_scroll_bar)
        })
}

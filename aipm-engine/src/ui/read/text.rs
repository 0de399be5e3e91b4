//! A window's text in reading order.

use std::collections::HashSet;
use std::iter::repeat_n;
use std::mem::take;

use aipm_client::Result;

use super::layout::Layout;
use super::styles::{marked_paragraphs, read_runs};
use super::values::{Content, read_content, read_value};
use crate::model::{Role, Tree};
use crate::platform::{OtherPages, Snapshot};
use crate::ui::window::AccessibleWindow;
use crate::util::{IN_FLIGHT, Keep, pipelined};

/// The most that one element, and one window, contribute.
const MAX_CHARS: usize = 2_000_000;
const MAX_BYTES: usize = 8 << 20;
const MUTE_PTYXIS: &str = "this terminal is blank, or gives none until the person runs \
                           `gsettings set org.gnome.Ptyxis enable-a11y true`";
const TOO_MUCH: &str = "the window has more text than one read takes";

#[derive(Debug)]
pub(crate) struct WindowText {
    pub(crate) lines: Vec<String>,
    /// The element that holds each line.
    pub(crate) blocks: Vec<usize>,
    /// Whether the window is a terminal, where the end matters most.
    pub(crate) is_terminal: bool,
    /// Why some of it is missing, if any is.
    pub(crate) incomplete: Option<&'static str>,
}

impl WindowText {
    /// A text that is whole, and belongs to no element.
    pub(crate) fn of_lines(lines: Vec<String>) -> Self {
        Self { lines, blocks: Vec::new(), is_terminal: false, incomplete: None }
    }

    /// Keeps the lines that pass, which is given each one's place and element.
    pub(crate) fn retain(&mut self, keeps: impl Fn(usize, usize) -> bool) {
        let lines = take(&mut self.lines).into_iter().zip(take(&mut self.blocks)).enumerate();
        let kept = lines.filter(|&(at, (_, id))| keeps(at, id));
        (self.lines, self.blocks) = kept.map(|(_, line)| line).unzip();
    }

    /// Drops the site's header, navigation and footer, but no dialog or alert that lies in them.
    pub(crate) async fn keep_main(&mut self, window: &AccessibleWindow, tree: &Tree) -> Result<()> {
        let is_landmark = |&id: &usize| tree[id].traits.landmark && tree.page_of(id).is_some();
        let landmarks = Vec::from_iter(tree.ids().filter(is_landmark));
        let answers = pipelined(&landmarks, |&id| window.app.is_site_wide(&tree[id].node)).await?;
        let site_wide: HashSet<_> =
            landmarks.into_iter().zip(answers).filter_map(|(id, is)| is.then_some(id)).collect();
        let is_no_dialog = |&id: &usize| !matches!(tree[id].role, Role::Dialog | Role::Window);
        self.retain(|_, id| {
            !tree.path(id).take_while(is_no_dialog).any(|it| site_wide.contains(&it))
        });
        Ok(())
    }
}

/// The text that a person would read: no closed menus, tool bars or tab labels, and no password.
pub(crate) async fn read_text(
    window: &AccessibleWindow,
    snapshot: &Snapshot,
    keep: Keep,
) -> Result<WindowText> {
    let tree = &snapshot.tree;
    let top_level = top_down(window, tree).await?;
    let (mut lines, is_whole) = lines_of(window, tree, &top_level, keep).await?;
    // GNOME Console lists its header bar last, and the last lines must be the terminal's.
    lines.sort_by_key(|&(_, id)| tree[id].traits.terminal);
    let is_mute = window.app.owner().app.to_lowercase().ends_with("ptyxis")
        && !lines.iter().any(|&(_, id)| tree[id].traits.terminal);
    let (lines, blocks) = lines.into_iter().unzip();
    let is_terminal = tree.elements().any(|it| it.traits.terminal && !it.is_closed());
    let incomplete = if is_whole { snapshot.incomplete } else { Some(TOO_MUCH) };
    let incomplete = incomplete.or((is_terminal && is_mute).then_some(MUTE_PTYXIS));
    Ok(WindowText { lines, blocks, is_terminal, incomplete })
}

/// Like [`read_text`], with the pages of a document that are out of view, which may take seconds.
pub(crate) async fn read_all_pages(
    window: &AccessibleWindow,
    snapshot: &Snapshot,
    keep: Keep,
) -> Result<WindowText> {
    let (tree, mut text) = (&snapshot.tree, read_text(window, snapshot, keep).await?);
    for document in
        tree.ids().filter(|&id| tree[id].traits.has_other_pages && !tree[id].is_closed())
    {
        let OtherPages { before, after, are_whole } =
            window.app.other_pages(tree, document).await?;
        let is_inside = |&id: &usize| tree.is_within(id, &[document]);
        let start = text.blocks.iter().position(is_inside).unwrap_or(text.blocks.len());
        let end = text.blocks.iter().rposition(is_inside).map_or(start, |last| last + 1);
        for (at, paragraphs) in [(end, after), (start, before)] {
            let lines = marked_paragraphs(window, paragraphs).await?;
            text.blocks.splice(at..at, repeat_n(document, lines.len()));
            text.lines.splice(at..at, lines);
        }
        text.incomplete = text.incomplete.or((!are_whole).then_some(TOO_MUCH));
    }
    Ok(text)
}

/// All the words in some elements.
pub(super) async fn text_of(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<String> {
    let (lines, _) = lines_of(window, tree, ids, Keep::Start).await?;
    Ok(Vec::from_iter(lines.into_iter().map(|(line, _)| line)).join("\n"))
}

/// The lines of some elements, each with the element that holds it, and whether that is all of them.
async fn lines_of(
    window: &AccessibleWindow,
    tree: &Tree,
    roots: &[usize],
    keep: Keep,
) -> Result<(Vec<(String, usize)>, bool)> {
    let mut layout = Layout::new(tree);
    let readable = layout.readable(roots);
    let with_text = Vec::from_iter(readable.iter().copied().filter(|&id| layout.has_own_text(id)));
    let (mut bytes, mut is_whole) = (0, true);
    for batch in with_text.chunks(IN_FLIGHT) {
        let read = pipelined(batch, |&id| own_text(window, tree, id, keep)).await?;
        for (&id, content) in batch.iter().zip(read) {
            let Some(Content::Text { text, is_cut }) = content else { continue };
            bytes += text.len();
            is_whole &= !is_cut && bytes <= MAX_BYTES;
            layout.texts.insert(id, text);
        }
        if bytes > MAX_BYTES {
            break;
        }
    }
    layout.runs = read_runs(window, tree, &readable, &layout.texts).await?;
    let mut lines = layout.into_lines(roots);
    // A secret may lie in several runs.
    lines.iter_mut().for_each(|(line, _)| window.app.masks.apply_to(line));
    Ok((lines, is_whole))
}

async fn own_text(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
    keep: Keep,
) -> Result<Option<Content>> {
    if !tree[id].role.shows_value() && !tree[id].is_date_part() {
        return read_content(window, &tree[id], MAX_CHARS, keep).await;
    }
    let value = read_value(window, tree, id, MAX_CHARS).await?;
    Ok(value.map(|text| Content::Text { text, is_cut: false }))
}

/// The root's children from the top down: some toolkits list a header bar after the content.
async fn top_down(window: &AccessibleWindow, tree: &Tree) -> Result<Vec<usize>> {
    let children = &tree[0].children;
    if children.len() < 2 || tree[0].role != Role::Window || tree.has_web_page() {
        return Ok(children.clone());
    }
    let places = pipelined(children, |&id| window.app.own_rect(&tree[id].node)).await?;
    let mut placed: Vec<_> = children.iter().copied().zip(places).collect();
    placed
        .sort_by_key(|&(id, place)| (tree[id].traits.in_popup, place.map_or(i32::MAX, |it| it.y)));
    Ok(placed.into_iter().map(|(id, _)| id).collect())
}

//! A window's text in reading order.

use aipm_client::Result;

use super::layout::Layout;
use super::values::{Content, read_content, read_value};
use crate::model::{Role, Tree};
use crate::platform::Snapshot;
use crate::ui::window::AccessibleWindow;
use crate::util::{IN_FLIGHT, Keep, pipelined};

/// The most that one element, and one window, contribute.
const MAX_CHARS: usize = 2_000_000;
const MAX_BYTES: usize = 8 << 20;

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
}

/// The text that a person would read: no closed menus, tool bars or tab labels, and no password.
pub(crate) async fn read_text(
    window: &AccessibleWindow,
    snapshot: &Snapshot,
    keep: Keep,
) -> Result<WindowText> {
    let (tree, mut incomplete) = (&snapshot.tree, snapshot.incomplete);
    let mut layout = Layout::new(tree);
    let readable = layout.readable();

    let with_text: Vec<usize> =
        readable.iter().copied().filter(|&id| layout.has_own_text(id)).collect();
    let mut bytes = 0;
    for batch in with_text.chunks(IN_FLIGHT) {
        let read = pipelined(batch, |&id| own_text(window, tree, id, keep)).await?;
        for (&id, content) in batch.iter().zip(read) {
            let Some(Content::Text { text, is_cut }) = content else { continue };
            bytes += text.len();
            if is_cut || bytes > MAX_BYTES {
                incomplete = Some("the window has more text than one read takes");
            }
            layout.texts.insert(id, text);
        }
        if bytes > MAX_BYTES {
            break;
        }
    }

    let mut lines = layout.into_lines(&top_down(window, tree).await?);
    // GNOME Console lists its header bar last, and the last lines must be the terminal's.
    lines.sort_by_key(|&(_, id)| tree[id].traits.terminal);
    let (lines, blocks) = lines.into_iter().unzip();
    let is_terminal = readable.iter().any(|&id| tree[id].traits.terminal);
    Ok(WindowText { lines, blocks, is_terminal, incomplete })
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

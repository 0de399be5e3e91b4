//! A window's text in reading order.

use aipm_client::Result;
use atspi::Role as At;

use super::app::{IN_FLIGHT, optional, pipelined};
use super::layout::Page;
use super::raw::{TABLE, Toolkit};
use super::surface::Surface;
use super::values::Content;
use super::walk::Snapshot;
use crate::prose::Keep;
use crate::ui::Role;

/// The most that one element, and one window, contribute.
const MOST_CHARS: usize = 2_000_000;
const MOST_BYTES: usize = 8 << 20;

#[derive(Debug)]
pub(crate) struct WindowText {
    pub(crate) lines: Vec<String>,
    /// Whether the window is a terminal, where the end matters most.
    pub(crate) is_terminal: bool,
    /// Why some of it is missing, if any is.
    pub(crate) incomplete: Option<&'static str>,
}

impl Surface {
    /// The text that a person would read: no menus, tool bars or tab labels, and no password.
    pub(crate) async fn text(&self, snapshot: &Snapshot, keep: Keep) -> Result<WindowText> {
        let mut page = Page::new(snapshot, self.app.toolkit());
        let readable = page.readable();
        let mut incomplete = snapshot.incomplete;

        let with_text: Vec<usize> =
            readable.iter().copied().filter(|&id| page.has_own_text(id)).collect();
        let mut bytes = 0;
        for batch in with_text.chunks(IN_FLIGHT) {
            let read = pipelined(batch, async |&id| match snapshot.tree[id].role {
                Role::ComboBox | Role::ProgressBar | Role::Slider => Ok(self
                    .value(snapshot, id, MOST_CHARS)
                    .await?
                    .map(|text| Content::Text { text, cut: false })),
                _ => self.app.content(&snapshot.raws[id], MOST_CHARS, keep).await,
            });
            for (&id, content) in batch.iter().zip(read.await?) {
                let Some(Content::Text { text, cut }) = content else { continue };
                bytes += text.len();
                if cut || bytes > MOST_BYTES {
                    incomplete = Some("the window has more text than one read takes");
                }
                page.texts.insert(id, text);
            }
            if bytes > MOST_BYTES {
                break;
            }
        }

        let grids: Vec<usize> = readable.iter().copied().filter(|&id| page.is_grid(id)).collect();
        let widths = pipelined(&grids, async |&id| {
            optional(self.app.property::<i32>(&snapshot.raws[id].object, TABLE, "NColumns").await)
        });
        let widths = widths
            .await?
            .into_iter()
            .map(|width| width.unwrap_or(1).max(1).unsigned_abs() as usize);
        page.columns = grids.iter().copied().zip(widths).collect();

        match snapshot.tree[0].role {
            Role::Window => {
                self.top_down(snapshot).await?.into_iter().for_each(|id| page.write(id))
            }
            _ => page.write_children(0),
        }
        let is_terminal = readable.iter().any(|&id| snapshot.raws[id].role == At::Terminal);
        Ok(WindowText { lines: page.into_lines(), is_terminal, incomplete })
    }

    /// A window's children from the top down: GTK lists a header bar after the content.
    async fn top_down(&self, snapshot: &Snapshot) -> Result<Vec<usize>> {
        let children = &snapshot.tree[0].children;
        if children.len() < 2 || !matches!(self.app.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4) {
            return Ok(children.clone());
        }
        let places = pipelined(children, |&id| self.app.extents(&snapshot.raws[id].object)).await?;
        let mut placed: Vec<_> = children.iter().copied().zip(places).collect();
        placed.sort_by_key(|(_, place)| place.map_or(i32::MAX, |rect| rect.y));
        Ok(placed.into_iter().map(|(id, _)| id).collect())
    }
}

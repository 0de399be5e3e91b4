//! A window's text in reading order.

use std::collections::HashMap;

use aipm_client::Result;
use atspi::Role as At;

use super::app::{IN_FLIGHT, optional, pipelined};
use super::raw::{TABLE, TEXT, Toolkit};
use super::surface::Surface;
use super::values::Content;
use super::walk::Snapshot;
use crate::ui::{Presence, Role};

/// The most that one element, and one window, contribute.
const MOST_CHARS: usize = 2_000_000;
const MOST_BYTES: usize = 8 << 20;

/// Stands in a text for the next child.
const EMBEDDED: char = '\u{fffc}';

/// Which end of an overlong text to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Keep {
    Start,
    End,
}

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
        let mut page = Page {
            snapshot,
            by_names: self.app.toolkit() == Toolkit::Chromium,
            has_page: snapshot.raws.iter().any(|raw| raw.role == At::DocumentWeb)
                && self.app.toolkit() == Toolkit::Chromium,
            texts: HashMap::new(),
            columns: HashMap::new(),
            lines: Vec::new(),
            line: String::new(),
            in_row: false,
        };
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
        page.end_line();
        let is_terminal = readable.iter().any(|&id| snapshot.raws[id].role == At::Terminal);
        Ok(WindowText { lines: page.lines, is_terminal, incomplete })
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

/// Lays a snapshot out as lines.
struct Page<'a> {
    snapshot: &'a Snapshot,
    /// Chromium has every run of text as a named leaf, which saves asking for it.
    by_names: bool,
    has_page: bool,
    texts: HashMap<usize, String>,
    columns: HashMap<usize, usize>,
    lines: Vec<String>,
    line: String,
    in_row: bool,
}

impl Page<'_> {
    fn is_skipped(&self, id: usize) -> bool {
        let element = &self.snapshot.tree[id];
        let tree = &self.snapshot.tree;
        let is_browsers_own =
            || self.has_page && tree.above(id).all(|it| tree[it].role != Role::Document);
        element.presence == Presence::Closed
            || element.role.is_trim()
            || matches!(element.role, Role::Button | Role::Tab) && is_browsers_own()
    }

    /// A control speaks for all that is inside it.
    fn is_leaf(&self, id: usize) -> bool {
        let element = &self.snapshot.tree[id];
        match element.role {
            Role::Edit | Role::Spinner | Role::ComboBox | Role::Slider | Role::ProgressBar => true,
            Role::Button | Role::CheckBox | Role::RadioButton | Role::MenuItem => {
                !element.name.is_empty()
            }
            _ => element.children.is_empty(),
        }
    }

    fn readable(&self) -> Vec<usize> {
        let (mut all, mut pending) = (Vec::new(), self.snapshot.tree[0].children.clone());
        pending.reverse();
        while let Some(id) = pending.pop() {
            if !self.is_skipped(id) {
                all.push(id);
                if !self.is_leaf(id) || self.snapshot.tree[id].role == Role::Edit {
                    pending.extend(self.snapshot.tree[id].children.iter().rev());
                }
            }
        }
        all
    }

    fn has_own_text(&self, id: usize) -> bool {
        match self.snapshot.tree[id].role {
            Role::ComboBox | Role::ProgressBar | Role::Slider => true,
            Role::Edit | Role::Spinner => self.snapshot.raws[id].has(TEXT),
            role => {
                !self.by_names
                    && !role.is_clicked()
                    && role != Role::DataItem
                    && self.snapshot.raws[id].has(TEXT)
            }
        }
    }

    /// A table whose cells are its direct children, without rows.
    fn is_grid(&self, id: usize) -> bool {
        let tree = &self.snapshot.tree;
        self.snapshot.raws[id].has(TABLE)
            && tree[id].children.iter().all(|&it| tree[it].role != Role::Row)
    }

    fn write(&mut self, id: usize) {
        if self.is_skipped(id) {
            return;
        }
        let (element, raw) = (&self.snapshot.tree[id], &self.snapshot.raws[id]);
        let flows =
            matches!(raw.role, At::Static | At::Link) || self.by_names && raw.role == At::Label;
        let sits_in_line = self.by_names && element.role.is_control() && self.is_leaf(id);
        let set_apart = match (flows, sits_in_line) {
            (true, _) => |_: &mut Self| {},
            (_, true) => Self::space,
            _ => Self::end_line,
        };
        set_apart(self);
        if element.role == Role::Row {
            self.write_row(&element.children);
        } else if let Some(&columns) = self.columns.get(&id) {
            element.children.chunks(columns).for_each(|cells| self.write_row(cells));
        } else if let Some(text) = self.texts.remove(&id) {
            self.write_text(id, &text);
        } else if !self.is_leaf(id) {
            self.write_children(id);
        } else if !matches!(element.role, Role::Edit | Role::Group | Role::Pane | Role::TabItem) {
            self.append(if flows { &raw.name } else { &element.name });
        }
        set_apart(self);
    }

    fn write_children(&mut self, id: usize) {
        self.snapshot.tree[id].children.iter().for_each(|&child| self.write(child));
    }

    fn write_text(&mut self, id: usize, text: &str) {
        let Snapshot { tree, raws, .. } = self.snapshot;
        let mut embedded =
            tree[id].children.iter().filter(|&&child| raws[child].role != At::Static);
        // A terminal pads its screen with blank lines.
        for (at, run) in text.trim_end().split(EMBEDDED).enumerate() {
            if at > 0
                && let Some(&child) = embedded.next()
            {
                self.write(child);
            }
            self.append(run);
        }
        if text.is_empty() && !self.is_leaf(id) {
            self.write_children(id);
        }
    }

    fn write_row(&mut self, cells: &[usize]) {
        self.end_line();
        let nested = std::mem::replace(&mut self.in_row, true);
        for (at, &cell) in cells.iter().enumerate() {
            if at > 0 {
                self.line.truncate(self.line.trim_end_matches(' ').len());
                self.line.push('\t');
            }
            self.write(cell);
        }
        self.in_row = nested;
        self.end_line();
    }

    /// Keeps the text's own line breaks, blank lines included.
    fn append(&mut self, text: &str) {
        for (at, piece) in text.split('\n').enumerate() {
            if at > 0 {
                self.lines.push(std::mem::take(&mut self.line).trim_end().to_owned());
            }
            self.line.push_str(piece);
        }
    }

    fn space(&mut self) {
        if !self.line.is_empty() && !self.line.ends_with(char::is_whitespace) {
            self.line.push(' ');
        }
    }

    fn end_line(&mut self) {
        if self.in_row {
            return self.space();
        }
        let line = std::mem::take(&mut self.line);
        if !line.trim().is_empty() {
            self.lines.push(line.trim_end().to_owned());
        }
    }
}

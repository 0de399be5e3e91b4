//! Lays a snapshot out as lines, without I/O.

use std::collections::HashMap;

use atspi::Role as At;

use super::raw::{TABLE, TEXT, Toolkit};
use super::walk::Snapshot;
use crate::ui::{Presence, Role};

/// Stands in a text for the next child.
pub(super) const EMBEDDED: char = '\u{fffc}';

pub(super) struct Page<'a> {
    snapshot: &'a Snapshot,
    /// Chromium has every run of text as a named leaf, which saves asking for it.
    by_names: bool,
    has_page: bool,
    pub(super) texts: HashMap<usize, String>,
    pub(super) columns: HashMap<usize, usize>,
    lines: Vec<String>,
    line: String,
    in_row: bool,
}

impl<'a> Page<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, toolkit: Toolkit) -> Self {
        let by_names = toolkit == Toolkit::Chromium;
        Self {
            snapshot,
            by_names,
            has_page: by_names && snapshot.raws.iter().any(|raw| raw.role == At::DocumentWeb),
            texts: HashMap::new(),
            columns: HashMap::new(),
            lines: Vec::new(),
            line: String::new(),
            in_row: false,
        }
    }

    pub(super) fn into_lines(mut self) -> Vec<String> {
        self.end_line();
        self.lines
    }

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

    pub(super) fn readable(&self) -> Vec<usize> {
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

    pub(super) fn has_own_text(&self, id: usize) -> bool {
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
    pub(super) fn is_grid(&self, id: usize) -> bool {
        let tree = &self.snapshot.tree;
        self.snapshot.raws[id].has(TABLE)
            && tree[id].children.iter().all(|&it| tree[it].role != Role::Row)
    }

    pub(super) fn write(&mut self, id: usize) {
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

    pub(super) fn write_children(&mut self, id: usize) {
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

//! Lays a tree out as lines, without I/O.

use std::collections::HashMap;

use crate::platform::{Element, Presence, Role, Tree};

pub(super) struct Layout<'a> {
    tree: &'a Tree,
    has_web_page: bool,
    pub(super) texts: HashMap<usize, String>,
    pub(super) columns: HashMap<usize, usize>,
    lines: Vec<String>,
    line: String,
    in_row: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        let (texts, columns, lines, line, in_row) = Default::default();
        Self { tree, has_web_page: tree.has_web_page(), texts, columns, lines, line, in_row }
    }

    pub(super) fn into_lines(mut self, top_level: &[usize]) -> Vec<String> {
        top_level.iter().for_each(|&id| self.write(id));
        self.end_line();
        self.lines
    }

    fn is_skipped(&self, id: usize) -> bool {
        let element = &self.tree[id];
        let tree = self.tree;
        let is_browsers_own =
            || self.has_web_page && tree.above(id).all(|it| tree[it].role != Role::Document);
        element.presence == Presence::Closed
            || element.role.is_chrome()
            || matches!(element.role, Role::Button | Role::Tab) && is_browsers_own()
    }

    /// A control speaks for all that is inside it.
    fn is_leaf(&self, id: usize) -> bool {
        let element = &self.tree[id];
        match element.role {
            Role::Edit | Role::Spinner | Role::ComboBox | Role::Slider | Role::ProgressBar => true,
            Role::Button | Role::CheckBox | Role::RadioButton | Role::MenuItem => {
                !element.name().is_empty()
            }
            _ => element.children.is_empty(),
        }
    }

    pub(super) fn readable(&self) -> Vec<usize> {
        let (mut all, mut pending) = (Vec::new(), self.tree[0].children.clone());
        pending.reverse();
        while let Some(id) = pending.pop() {
            if !self.is_skipped(id) {
                all.push(id);
                if !self.is_leaf(id) || self.tree[id].role == Role::Edit {
                    pending.extend(self.tree[id].children.iter().rev());
                }
            }
        }
        all
    }

    pub(super) fn has_own_text(&self, id: usize) -> bool {
        let Element { role, traits, .. } = self.tree[id];
        role.shows_value() || traits.has_text && !role.is_clicked() && role != Role::DataItem
    }

    /// A table whose cells are its direct children, without rows.
    pub(super) fn is_grid(&self, id: usize) -> bool {
        let tree = self.tree;
        tree[id].traits.has_grid && tree[id].children.iter().all(|&it| tree[it].role != Role::Row)
    }

    fn write(&mut self, id: usize) {
        if self.is_skipped(id) {
            return;
        }
        let element = &self.tree[id];
        let flows = element.traits.inline;
        let sits_in_line = self.has_web_page && element.role.is_control() && self.is_leaf(id);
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
            self.append(if flows { &element.label } else { element.name() });
        }
        set_apart(self);
    }

    fn write_children(&mut self, id: usize) {
        self.tree[id].children.iter().for_each(|&child| self.write(child));
    }

    fn write_text(&mut self, id: usize, text: &str) {
        let tree = self.tree;
        let mut embedded = tree[id].children.iter().filter(|&&child| !tree[child].traits.text_run);
        // A terminal pads its screen with blank lines.
        for (at, run) in text.trim_end().split(Element::CHILD_PLACEHOLDER).enumerate() {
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

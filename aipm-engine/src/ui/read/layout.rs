//! Lays a tree out as lines, without I/O.

use std::collections::{BTreeSet, HashMap};

use super::styles::pieces;
use crate::model::{Element, Format, Marker, Presence, Role, Run, Tree};

pub(super) struct Layout<'a> {
    tree: &'a Tree,
    has_web_page: bool,
    pub(crate) texts: HashMap<usize, String>,
    /// How those texts are set, and the names of runs of text.
    pub(crate) runs: HashMap<usize, Vec<Run>>,
    marker: Marker,
    /// Each with the element that holds it.
    lines: Vec<(String, usize)>,
    line: String,
    block: usize,
    in_row: bool,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        let (texts, runs, marker, lines, line, block, in_row) = Default::default();
        let has_web_page = tree.has_web_page();
        Self { tree, has_web_page, texts, runs, marker, lines, line, block, in_row }
    }

    pub(super) fn into_lines(mut self, top_level: &[usize]) -> Vec<(String, usize)> {
        top_level.iter().for_each(|&id| self.write(id, false));
        self.end_line();
        self.lines
    }

    /// The elements that will be written, in reading order.
    pub(super) fn readable(&self, top_level: &[usize]) -> Vec<usize> {
        let (mut all, mut pending) = (Vec::new(), top_level.to_vec());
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

    /// Whether its text must be asked for.
    pub(super) fn has_own_text(&self, id: usize) -> bool {
        let element @ Element { role, traits, .. } = &self.tree[id];
        let is_in_name = role.is_clicked() && self.is_said_by_name(id)
            || *role == Role::DataItem
                && !traits.sheet_cell
                && !self.has_web_page
                && !element.name().is_empty();
        role.shows_value() || traits.has_text && !is_in_name
    }

    fn is_skipped(&self, id: usize) -> bool {
        let (tree, Element { role, presence, .. }) = (self.tree, &self.tree[id]);
        let is_browsers_own = || {
            self.has_web_page
                && tree.above(id).all(|it| !matches!(tree[it].role, Role::Document | Role::Dialog))
        };
        *presence == Presence::Closed
            || role.is_chrome()
            || matches!(role, Role::Button | Role::Tab) && is_browsers_own()
    }

    /// A control speaks for all that is inside it.
    fn is_leaf(&self, id: usize) -> bool {
        let element = &self.tree[id];
        match element.role {
            role if role.holds_text() || role.shows_value() => true,
            Role::Button | Role::CheckBox | Role::RadioButton | Role::MenuItem => {
                self.is_said_by_name(id)
            }
            Role::Hyperlink if element.traits.has_text => self.is_said_by_name(id),
            _ => element.children.is_empty(),
        }
    }

    /// A name has no styles.
    fn is_said_by_name(&self, id: usize) -> bool {
        let tree = self.tree;
        let is_styled = || tree.below(id).any(|it| tree[it].traits.style.is_some());
        !(tree[id].name().is_empty() || self.has_web_page && is_styled())
    }

    /// `amid_words` is set when the spaces around the element show that it is part of a sentence.
    fn write(&mut self, id: usize, amid_words: bool) {
        let element = &self.tree[id];
        if self.is_skipped(id) {
            return self.write_open_menus(id);
        }
        let flows =
            element.traits.inline || amid_words && matches!(element.role, Role::Group | Role::Text);
        let sits_in_line = self.has_web_page && element.role.is_control() && self.is_leaf(id);
        let set_apart = match (flows, sits_in_line && element.role != Role::MenuItem) {
            (true, _) => |_: &mut Self| {},
            (_, true) => Self::space,
            _ => Self::end_line,
        };
        set_apart(self);
        let outer_block = self.block;
        if !flows && !self.in_row && (!sits_in_line || self.line.is_empty()) {
            self.block = id;
        }
        self.write_mark(element);
        if element.role == Role::Row {
            self.write_row(element.children.iter().copied().map(Some));
        } else if element.children.first().is_some_and(|&it| self.tree[it].cell.is_some()) {
            self.write_grid(&element.children);
        } else if let Some(text) = self.texts.remove(&id) {
            self.write_inner_label(id, &text);
            self.write_text(id, &text);
        } else if !self.is_leaf(id) {
            self.write_children(id);
        } else if !matches!(element.role, Role::Edit | Role::Group | Role::Pane | Role::TabItem)
            && !element.traits.sheet_cell
            && !self.is_labelled_beside(id)
        {
            self.append_words(id, if flows { &element.label } else { element.name() }, 0);
        }
        set_apart(self);
        self.block = outer_block;
        if element.role == Role::MenuItem {
            self.write_open_menus(id);
        }
    }

    fn write_mark(&mut self, Element { role, states, .. }: &Element) {
        self.line.push_str(match role {
            Role::CheckBox if states.mixed => "[-] ",
            Role::CheckBox | Role::MenuItem | Role::DataItem if states.checked => "[x] ",
            Role::CheckBox => "[ ] ",
            Role::RadioButton if states.checked => "(x) ",
            Role::RadioButton => "( ) ",
            _ => "",
        });
    }

    /// The label of a drop-down that holds it, as a row of settings does.
    fn write_inner_label(&mut self, id: usize, value: &str) {
        let (tree, name) = (self.tree, self.tree[id].name());
        let is_label = |it: usize| tree[it].role == Role::Text && tree[it].name() == name;
        if tree[id].role == Role::ComboBox && name != value && tree.below(id).any(is_label) {
            self.append(name, Format::default());
            self.space();
        }
    }

    /// Whether a page shows a box's name as text next to it, so that its mark is enough.
    fn is_labelled_beside(&self, id: usize) -> bool {
        let (tree, element) = (self.tree, &self.tree[id]);
        let is_box =
            self.has_web_page && matches!(element.role, Role::CheckBox | Role::RadioButton);
        let Some(parent) = element.parent.filter(|_| is_box) else { return false };
        let (siblings, at) = tree.siblings(id);
        let near = siblings.iter().skip(at.saturating_sub(2)).take(5).chain([&parent]);
        let mut shown = near.flat_map(|id| std::iter::once(id).chain(tree[*id].children.first()));
        shown.any(|&it| tree[it].role == Role::Text && tree[it].name() == element.name())
    }

    /// The items that are open below a menu bar or an item, each on a line.
    fn write_open_menus(&mut self, id: usize) {
        let tree = self.tree;
        for &child in tree[id].children.iter().filter(|&&it| tree[it].is_shown()) {
            match tree[id].role {
                Role::MenuBar | Role::ToolBar => self.write_open_menus(child),
                Role::MenuItem if matches!(tree[child].role, Role::Menu | Role::MenuItem) => {
                    self.write(child, false)
                }
                _ => {}
            }
        }
    }

    fn write_children(&mut self, id: usize) {
        let (tree, children) = (self.tree, &self.tree[id].children);
        let run =
            |at: Option<usize>| Some(&tree[*children.get(at?)?]).filter(|it| it.traits.text_run);
        for (at, &child) in children.iter().enumerate() {
            // A browser drops the spaces around a block.
            let amid_words = run(at.checked_sub(1)).is_some_and(|it| it.label.ends_with(' '))
                || run(Some(at + 1)).is_some_and(|it| it.label.starts_with(' '));
            self.write(child, amid_words);
        }
    }

    fn write_text(&mut self, id: usize, text: &str) {
        let tree = self.tree;
        let mut embedded = tree[id].children.iter().filter(|&&it| !tree[it].traits.text_run);
        // A terminal pads its screen with blank lines.
        let text = if tree[id].traits.inline { text } else { text.trim_end() };
        let (mut before, mut start): (Option<&str>, _) = (None, 0);
        for run in text.split(Element::CHILD_PLACEHOLDER) {
            if let Some((before, &child)) = before.and_then(|it| Some((it, embedded.next()?))) {
                self.write(child, before.ends_with(' ') && !run.is_empty() || run.starts_with(' '));
            }
            self.append_words(id, run, start);
            start += run.chars().count() + 1;
            before = Some(run);
        }
        if text.is_empty() && !self.is_leaf(id) {
            self.write_children(id);
        }
    }

    /// A column that has no cell is hidden. In any other, a missing cell keeps its place.
    fn write_grid(&mut self, cells: &[usize]) {
        let tree = self.tree;
        let place = |&id: &usize| tree[id].cell.unwrap_or_default();
        let columns: BTreeSet<u32> = cells.iter().map(|id| place(id).1).collect();
        for row in cells.chunk_by(|a, b| place(a).0 == place(b).0) {
            self.write_row(
                columns.iter().map(|&column| row.iter().copied().find(|id| place(id).1 == column)),
            );
        }
    }

    fn write_row(&mut self, cells: impl Iterator<Item = Option<usize>>) {
        self.end_line();
        let nested = std::mem::replace(&mut self.in_row, true);
        for (at, cell) in cells.enumerate() {
            if at > 0 {
                self.line.truncate(self.line.trim_end_matches(' ').len());
                self.line.push('\t');
            }
            cell.into_iter().for_each(|cell| self.write(cell, false));
        }
        self.in_row = nested;
        self.end_line();
    }

    /// `words` begin at the character `start` of an element's text.
    fn append_words(&mut self, id: usize, words: &str, start: usize) {
        match self.runs.get(&id).cloned() {
            Some(runs) => {
                pieces(words, start, &runs).for_each(|(it, format)| self.append(it, format))
            }
            None => self.append(words, self.tree.style_of(id).into()),
        }
    }

    /// Keeps the text's own line breaks, blank lines included, except that a row stays one line.
    fn append(&mut self, text: &str, format: Format) {
        for (at, piece) in text.split('\n').enumerate() {
            if at > 0 && self.in_row {
                self.space();
            } else if at > 0 {
                let line = std::mem::take(&mut self.line).trim_end().to_owned();
                self.lines.push((line, self.block));
            }
            let is_spaced = self.has_web_page && self.line.ends_with(' ');
            let piece = if is_spaced { piece.trim_start_matches(' ') } else { piece };
            self.marker.push(&mut self.line, piece, format);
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
            self.lines.push((line.trim_end().to_owned(), self.block));
        }
    }
}

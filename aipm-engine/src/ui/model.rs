use std::ops::{Index, IndexMut, Range};

use aipm_client::Rect;

macro_rules! roles {
    ($($role:ident $(= $name:literal)?),* $(,)?) => {
        /// UI Automation's control types, so that what an agent learns carries across systems.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Role { $($role),* }

        impl Role {
            pub(crate) const ALL: &[Self] = &[$(Self::$role),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$role => [$($name,)? stringify!($role)][0]),* }
            }
        }
    };
}

roles! {
    Button, Calendar, CheckBox, ComboBox, Custom, DataItem, Document, Edit, Group, HeaderItem,
    Hyperlink, Image, List, ListItem, Menu, MenuBar, MenuItem, Pane, ProgressBar, RadioButton,
    Row = "DataItem", ScrollBar, Separator, Slider, Spinner, StatusBar, Tab, TabItem, Table, Text,
    ToolBar, ToolTip, Tree, TreeItem, Window,
}

impl Role {
    /// Whether a click is what it is for.
    pub(crate) fn is_clicked(self) -> bool {
        use Role::*;
        matches!(
            self,
            Button
                | CheckBox
                | ComboBox
                | HeaderItem
                | Hyperlink
                | MenuItem
                | RadioButton
                | TabItem
        )
    }

    /// Whether it surrounds a window's text without being part of it.
    pub(crate) fn is_trim(self) -> bool {
        matches!(self, Self::MenuBar | Self::ToolBar | Self::ScrollBar | Self::Image)
    }

    pub(crate) fn holds_text(self) -> bool {
        matches!(self, Self::Edit | Self::Spinner)
    }

    /// Whether a person works it, as against reading it or finding other things in it.
    pub(crate) fn is_control(self) -> bool {
        use Role::*;
        self.is_clicked()
            || self.holds_text()
            || matches!(self, Calendar | DataItem | ListItem | Slider | TreeItem)
    }

    /// Whether one with another name is another thing to act on. A combo box may be named after
    /// its value, and a label that changes is still that label.
    pub(crate) fn is_its_name(self) -> bool {
        self.is_control() && self != Self::ComboBox
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    Shown,
    /// Scrolled out of view.
    Offscreen,
    /// In a closed menu or list, or on another tab's page.
    Closed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct States {
    pub(crate) disabled: bool,
    pub(crate) read_only: bool,
    pub(crate) password: bool,
    pub(crate) focused: bool,
    pub(crate) checked: bool,
    pub(crate) mixed: bool,
    pub(crate) selected: bool,
    pub(crate) expanded: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) role: Role,
    pub(crate) name: String,
    pub(crate) presence: Presence,
    pub(crate) states: States,
    pub(crate) can_invoke: bool,
    pub(crate) can_set_value: bool,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
}

impl Element {
    /// The words for what is notable about it.
    pub(crate) fn state_words(&self) -> Vec<String> {
        let States { disabled, read_only, password, focused, checked, mixed, selected, expanded } =
            self.states;
        let words = [
            (checked, "checked"),
            (mixed, "mixed"),
            (selected, "selected"),
            (expanded, "expanded"),
            (focused, "focused"),
            (disabled, "disabled"),
            (read_only, "readonly"),
            (password, "password"),
            (self.presence == Presence::Offscreen, "offscreen"),
            (self.presence == Presence::Closed, "closed"),
        ];
        words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_owned()).collect()
    }
}

/// Elements by position, the root first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree(Vec<Element>);

impl Tree {
    /// Adds an element as the last child of its `parent`.
    pub(crate) fn push(&mut self, element: Element) -> usize {
        let id = self.0.len();
        if let Some(parent) = element.parent {
            self.0[parent].children.push(id);
        }
        self.0.push(element);
        id
    }

    /// Every element, parents before their children.
    pub(crate) fn ids(&self) -> Range<usize> {
        0..self.0.len()
    }

    /// All that an element holds, in reading order.
    pub(crate) fn below(&self, id: usize) -> impl Iterator<Item = usize> {
        let mut pending: Vec<_> = self[id].children.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self[next].children.iter().rev());
            Some(next)
        })
    }

    pub(crate) fn above(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self[id].parent, |&id| self[id].parent)
    }
}

impl Index<usize> for Tree {
    type Output = Element;

    fn index(&self, id: usize) -> &Element {
        &self.0[id]
    }
}

impl IndexMut<usize> for Tree {
    fn index_mut(&mut self, id: usize) -> &mut Element {
        &mut self.0[id]
    }
}

/// The smallest rectangle around both.
pub(crate) fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let reach = |from: i32, start: i32, length| start.abs_diff(from).saturating_add(length);
    Rect {
        x,
        y,
        w: reach(x, a.x, a.w).max(reach(x, b.x, b.w)),
        h: reach(y, a.y, a.h).max(reach(y, b.y, b.h)),
    }
}

#[cfg(test)]
impl Tree {
    /// Reads lines of `Role name`, indented a space a level. A last `~` makes one closed.
    pub(crate) fn sketch(lines: &str) -> Self {
        let (mut tree, mut path) = (Self::default(), Vec::new());
        for line in lines.lines() {
            path.truncate(line.len() - line.trim_start().len());
            let words = line.trim().trim_end_matches('~');
            let (role, name) = words.split_once(' ').unwrap_or((words, ""));
            path.push(tree.push(Element {
                role: *Role::ALL.iter().find(|it| it.name() == role).unwrap(),
                name: name.to_owned(),
                presence: if line.ends_with('~') { Presence::Closed } else { Presence::Shown },
                states: States::default(),
                can_invoke: false,
                can_set_value: false,
                parent: path.last().copied(),
                children: Vec::new(),
            }));
        }
        tree
    }
}

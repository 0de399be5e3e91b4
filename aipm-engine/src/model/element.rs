//! A window's contents, in terms that belong to no platform.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use aipm_client::{Rect, Role, State, StateSet};

use super::cells::CellPlace;
use super::format::Style;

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
    /// A dialog that takes all input while it is open.
    pub(crate) modal: bool,
    /// The page, the step or the day that the person is at.
    pub(crate) current: bool,
    pub(crate) invalid: bool,
    pub(crate) required: bool,
    pub(crate) busy: bool,
    /// Of the header of a column.
    pub(crate) sorted: Option<Sorted>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(dead_code, reason = "not every platform tells it")]
pub(crate) enum Sorted {
    Ascending,
    Descending,
    Otherwise,
}

/// The rows that are in a tree, of a list that has more.
#[derive(Clone, Debug)]
pub(crate) struct DrawnRows {
    pub(crate) count: usize,
    /// The number of the last of them, from 1.
    pub(crate) last: Option<u32>,
    pub(crate) total: Option<u32>,
}

/// What an element offers or is, beyond its role. Agents are not shown these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Traits {
    pub(crate) has_action: bool,
    /// It has text of its own that is not all in the names of its children.
    pub(crate) has_text: bool,
    pub(crate) has_number: bool,
    /// A person can type in it.
    pub(crate) editable: bool,
    /// It takes text through accessibility.
    pub(crate) takes_text: bool,
    pub(crate) multiline: bool,
    pub(crate) selectable: bool,
    /// A button that stays pressed until it is clicked again.
    pub(crate) toggles: bool,
    /// The button that Enter presses.
    pub(crate) is_default: bool,
    /// It has a mark that is on or off.
    pub(crate) checkable: bool,
    /// It opens and closes, as a branch of a tree does.
    pub(crate) expandable: bool,
    /// It opens a menu, or a list of options or suggestions.
    pub(crate) has_popup: bool,
    /// A field that is typed part by part, as a date is.
    pub(crate) has_parts: bool,
    /// Accessibility is ignored here, or skips some of what the app does for a person.
    pub(crate) prefers_real_input: bool,
    /// An item that accessibility runs without a word to its menu, which stays open.
    pub(crate) leaves_menu_open: bool,
    /// It takes clicks or the keyboard, although its role does not say so.
    pub(crate) interactive: bool,
    /// In a menu or a tooltip that floats over the window.
    pub(crate) in_popup: bool,
    /// A spreadsheet's cell, which is named after its address and holds its value as text.
    pub(crate) sheet_cell: bool,
    /// It goes on with the line before it, as a link does.
    pub(crate) inline: bool,
    /// A run of its parent's text, which needs no placeholder there.
    pub(crate) text_run: bool,
    /// Of all the text in it.
    pub(crate) style: Option<Style>,
    /// An editor that shows more text than it gives.
    pub(crate) withholds_text: bool,
    /// A drop-down that does not tell its choice while it is closed.
    pub(crate) withholds_choice: bool,
    /// The app paints it, and tells nothing of what it paints.
    pub(crate) drawing: bool,
    /// A document that has only the paragraphs in view below it, and more text than those.
    pub(crate) has_other_pages: bool,
    /// A presentation, which has only the slide in view below it.
    pub(crate) has_other_slides: bool,
    /// A part of a page that has a purpose of its own, such as its navigation.
    pub(crate) landmark: bool,
    pub(crate) web_page: bool,
    /// A web page that has not all arrived.
    pub(crate) loading: bool,
    pub(crate) terminal: bool,
    /// A task bar's button or an overview's picture, which has the title of another app's window.
    pub(crate) shows_window: bool,
    /// A frame that has the keyboard.
    pub(crate) active: bool,
    pub(crate) minimized: bool,
    /// A frame that the person can make larger.
    pub(crate) resizable: bool,
}

/// A platform's own handle on an element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    /// Who answers for it, which differs from its app when another process draws it.
    pub(crate) provider: Arc<str>,
    pub(crate) path: Arc<str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) node: NodeId,
    pub(crate) role: Role,
    /// With the white space around it, which separates inline text. See [`name`](Self::name).
    pub(crate) label: String,
    /// What an unnamed block or a sheet's cell says. `ui` fills it in where it is needed.
    pub(crate) text: String,
    /// Its row and column, in a table whose cells are its direct children.
    pub(crate) cell: Option<CellPlace>,
    /// The row of a tree that this row lies under. `ui` fills it in where it is needed.
    pub(crate) branch: Option<usize>,
    pub(crate) drawn_rows: Option<Box<DrawnRows>>,
    pub(crate) presence: Presence,
    pub(crate) states: States,
    pub(crate) traits: Traits,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
}

impl Element {
    /// Stands for the next child in an element's text.
    pub(crate) const CHILD_PLACEHOLDER: char = '\u{fffc}';

    /// One that is shown, and of which nothing else is notable.
    pub(crate) fn new(node: NodeId, role: Role, label: String) -> Self {
        let (text, cell, branch, drawn_rows, states, traits, parent, children) = Default::default();
        let presence = Presence::Shown;
        Self {
            node,
            role,
            label,
            text,
            cell,
            branch,
            drawn_rows,
            presence,
            states,
            traits,
            parent,
            children,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.label.trim()
    }

    pub(crate) fn is_shown(&self) -> bool {
        self.presence == Presence::Shown
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.presence == Presence::Closed
    }

    /// What a person reads in it: its text where that is known, or else its name.
    pub(crate) fn caption(&self) -> &str {
        if self.text.is_empty() && !self.traits.sheet_cell { self.name() } else { &self.text }
    }

    pub(crate) fn can_invoke(&self) -> bool {
        !self.states.disabled
            && ((self.role.is_clicked() || self.traits.interactive) && self.traits.has_action
                || self.role == Role::TabItem && self.traits.selectable)
    }

    pub(crate) fn can_set_value(&self) -> bool {
        let takes_text = self.role.holds_text() && !self.states.read_only && self.traits.takes_text;
        !self.states.disabled && (takes_text || self.takes_number())
    }

    pub(crate) fn takes_number(&self) -> bool {
        matches!(self.role, Role::Slider | Role::Spinner) && self.traits.has_number
    }

    /// Whether a person would pick from a list that it opens.
    pub(crate) fn drops_down(&self) -> bool {
        let may_open = matches!(self.role, Role::Button | Role::Edit);
        self.role == Role::ComboBox || may_open && self.traits.has_popup
    }

    /// Whether it holds a value that a person enters or picks, and so needs a caption beside it.
    pub(crate) fn is_field(&self) -> bool {
        self.role.holds_text() || matches!(self.role, Role::ComboBox | Role::Slider)
    }

    /// Whether it is an item of a menu, or an option of a list that can be picked from.
    pub(crate) fn is_list_item(&self) -> bool {
        self.role == Role::MenuItem || self.role == Role::ListItem && self.traits.selectable
    }

    /// A button that opens something may not say that it is a list.
    pub(crate) fn may_drop_down(&self) -> bool {
        self.drops_down() || self.role == Role::Button && self.traits.expandable
    }

    /// Whether it is the day, the hour or the like of a browser's date field.
    pub(crate) fn is_date_part(&self) -> bool {
        self.role == Role::Spinner && !self.traits.editable && self.traits.prefers_real_input
    }

    /// What agents are told is notable about it.
    pub(crate) fn reported_states(&self) -> StateSet {
        let states = [
            (self.states.checked, State::Checked),
            (self.states.mixed, State::Mixed),
            (self.states.selected, State::Selected),
            (self.states.expanded, State::Expanded),
            (self.states.modal, State::Modal),
            (self.states.focused, State::Focused),
            (self.states.disabled, State::Disabled),
            (self.states.read_only, State::ReadOnly),
            (self.states.password, State::Password),
            (self.states.current, State::Current),
            (self.states.invalid, State::Invalid),
            (self.states.required, State::Required),
            (self.states.busy, State::Busy),
            (self.states.sorted == Some(Sorted::Ascending), State::Ascending),
            (self.states.sorted == Some(Sorted::Descending), State::Descending),
            (self.states.sorted == Some(Sorted::Otherwise), State::Sorted),
            (self.presence == Presence::Offscreen, State::Offscreen),
            (self.is_closed(), State::Closed),
        ];
        states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect()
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

    /// A copy that lacks the unwanted elements and all that they hold. The root stays.
    pub(crate) fn without(&self, is_unwanted: impl Fn(&Element) -> bool) -> Self {
        let (mut kept, mut new_ids) = (Self::default(), Vec::new());
        for element in &self.0 {
            let parent = element.parent.and_then(|parent| new_ids[parent]);
            let stays = new_ids.is_empty() || parent.is_some() && !is_unwanted(element);
            let copy = || Element { parent, children: Vec::new(), ..element.clone() };
            new_ids.push(stays.then(|| kept.push(copy())));
        }
        kept
    }

    /// Every element, parents before their children.
    pub(crate) fn ids(&self) -> Range<usize> {
        0..self.0.len()
    }

    /// In the order of [`ids`](Self::ids).
    pub(crate) fn elements(&self) -> std::slice::Iter<'_, Element> {
        self.0.iter()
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

    /// An element, and then all that it holds.
    pub(crate) fn subtree(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::once(id).chain(self.below(id))
    }

    pub(crate) fn position(&self, node: &NodeId) -> Option<usize> {
        self.0.iter().position(|element| element.node == *node)
    }

    /// Its parent's children, and its own place among them.
    pub(crate) fn siblings(&self, id: usize) -> (&[usize], usize) {
        let all = self[id].parent.map_or(&[][..], |parent| &self[parent].children);
        (all, all.iter().position(|&sibling| sibling == id).unwrap_or(0))
    }

    /// An element and what holds it, each with its nearest few siblings.
    pub(crate) fn neighbours(&self, id: usize) -> Vec<usize> {
        const EACH_SIDE: usize = 4;
        let near = |id| {
            let (all, at) = self.siblings(id);
            &all[at.saturating_sub(EACH_SIDE)..all.len().min(at + EACH_SIDE + 1)]
        };
        self.path(id).flat_map(near).copied().collect()
    }

    /// What has become of an element of an earlier tree. A page may have put another in its place.
    pub(crate) fn successor(&self, earlier: &Self, id: usize) -> Option<usize> {
        let old = &earlier[id];
        let of_role =
            |tree: &Self| Vec::from_iter(tree.below(0).filter(|&it| tree[it].role == old.role));
        self.position(&old.node).or_else(|| {
            let (then, now) = (of_role(earlier), of_role(self));
            let is_new = |&it: &usize| earlier.position(&self[it].node).is_none();
            let namesakes = now.iter().copied().filter(|&it| self[it].name() == old.name());
            match Vec::from_iter(namesakes)[..] {
                [only] => Some(only),
                _ if then.len() == now.len() => Some(now[then.iter().position(|&it| it == id)?]),
                _ => None,
            }
            .filter(is_new)
        })
    }

    /// Whether it is only a holder of spinners, as a page may make a date field.
    pub(crate) fn holds_parts(&self, id: usize) -> bool {
        let spinners = self.below(id).take(40).filter(|&it| self[it].role == Role::Spinner);
        self[id].role == Role::Group
            && self.page_of(id).is_some()
            && spinners.count() > 1
            && self.below(id).all(|it| self[it].role != Role::Edit)
    }

    /// The picture whose name a browser has put at the start of an element's own.
    pub(crate) fn leading_icon(&self, id: usize) -> Option<usize> {
        let first = self.below(id).find(|&it| self[it].role != Role::Group)?;
        let rest = self[id].name().strip_prefix(self[first].name())?;
        let leads = self[first].role == Role::Image && rest.starts_with(' ');
        (leads && self.page_of(id).is_some()).then_some(first)
    }

    /// Whether it is an option of a list so short that it may only stand in for the rows that show.
    pub(crate) fn may_be_stand_in(&self, id: usize) -> bool {
        const MAX_STAND_INS: usize = 3;
        self[id].role == Role::ListItem
            && self[id].traits.selectable
            && self.siblings(id).0.len() <= MAX_STAND_INS
            && self.page_of(id).is_some()
    }

    /// The box that is drawn as a control: the widest holder near it that has no other field.
    pub(crate) fn box_of(&self, id: usize) -> usize {
        const MAX_LEVELS: usize = 3;
        const MAX_PARTS: usize = 60;
        let is_other_field = |it: usize| {
            (self[it].role.holds_text() || self[it].role == self[id].role)
                && !self.is_within(it, &[id])
        };
        let is_only_its = |&holder: &usize| {
            matches!(self[holder].role, Role::Group | Role::Text | Role::List | Role::ListItem)
                && self.below(holder).nth(MAX_PARTS).is_none()
                && !self.below(holder).any(is_other_field)
        };
        self.above(id).take(MAX_LEVELS).take_while(is_only_its).last().unwrap_or(id)
    }

    /// The style that an element has, or gets from what holds it.
    pub(crate) fn style_of(&self, id: usize) -> Option<Style> {
        self.path(id).find_map(|it| self[it].traits.style)
    }

    /// Whether a drop-down says that its list is open.
    pub(crate) fn has_open_list(&self) -> bool {
        self.elements().any(|it| it.drops_down() && it.states.expanded)
    }

    pub(crate) fn first_page(&self) -> Option<usize> {
        self.0.iter().position(|element| element.traits.web_page)
    }

    pub(crate) fn has_web_page(&self) -> bool {
        self.first_page().is_some()
    }

    /// Whether an element is one of `holders`, or lies in one.
    pub(crate) fn is_within(&self, id: usize, holders: &[usize]) -> bool {
        self.path(id).any(|holder| holders.contains(&holder))
    }

    /// An element, and then all that holds it.
    pub(crate) fn path(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::once(id).chain(self.above(id))
    }

    /// The outermost web page that is or holds an element.
    pub(crate) fn page_of(&self, id: usize) -> Option<usize> {
        self.path(id).filter(|&it| self[it].traits.web_page).last()
    }

    /// The menu, drop-down list or tooltip that is or holds an element, and floats over the window.
    /// A page's own menus are part of the page.
    pub(crate) fn popup_of(&self, id: usize) -> Option<usize> {
        let floats = |&it: &usize| match self[it].role {
            Role::Menu => true,
            // The item that opens a menu may also be that menu.
            Role::MenuItem if it != id && self[id].role == Role::MenuItem => true,
            Role::List if self.above(it).any(|holder| self[holder].role == Role::ComboBox) => true,
            _ => self[it].traits.in_popup && self[it].parent == Some(0),
        };
        self.path(id).find(floats).filter(|_| self.page_of(id).is_none())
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

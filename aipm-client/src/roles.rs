//! What an element is, and how it is.

use std::borrow::Cow;

string_enum! {
    /// What an element is. The names are UI Automation's, on every system and in every toolkit.
    ///
    /// # Example
    ///
    /// Every `role` option takes one.
    ///
    /// ```
    /// use aipm_client::{Hwnd, Request, Role, api::Find};
    ///
    /// let request = Find::new(Hwnd(7)).role(Role::CheckBox);
    /// assert_eq!(request.path_and_query()?, "/ui/find?hwnd=7&role=CheckBox");
    /// assert_eq!("checkbox".parse::<Role>()?, Role::CheckBox);
    /// # Ok::<(), aipm_client::Error>(())
    /// ```
    Role {
        /// A button, also one that stays pressed.
        Button,
        /// A month to pick a day from.
        Calendar,
        /// A check box or a switch.
        CheckBox,
        /// A drop-down list, with or without a field to type in.
        ComboBox,
        /// Something that the app draws by itself.
        Custom,
        /// A row or a cell of a table.
        DataItem,
        /// A dialog.
        Dialog,
        /// A web page, or another document.
        Document,
        /// A field for text, of one line or many.
        Edit,
        /// A box that holds related elements.
        Group,
        /// The heading of a column or a row.
        HeaderItem,
        /// A link.
        Hyperlink,
        /// A picture or an icon.
        Image,
        /// A list.
        List,
        /// An item of a list.
        ListItem,
        /// A menu.
        Menu,
        /// The bar that holds a window's menus.
        MenuBar,
        /// An item of a menu or of a menu bar.
        MenuItem,
        /// A part of a window.
        Pane,
        /// A progress bar.
        ProgressBar,
        /// One of several choices that exclude each other.
        RadioButton,
        /// A scroll bar.
        ScrollBar,
        /// A line between elements.
        Separator,
        /// A slider.
        Slider,
        /// A field for a number, with steps up and down.
        Spinner,
        /// A status bar.
        StatusBar,
        /// A row of tabs.
        Tab,
        /// One tab.
        TabItem,
        /// A table or a sheet.
        Table,
        /// A label, or other text that cannot be edited.
        Text,
        /// A tool bar.
        ToolBar,
        /// A tooltip.
        ToolTip,
        /// A tree.
        Tree,
        /// A branch or a leaf of a tree.
        TreeItem,
        /// A window. A search for it also finds dialogs.
        Window,
        /// A row that an engine tells from its cells. No reply has it.
        #[doc(hidden)]
        #[serde(skip_deserializing)]
        Row = "DataItem",
    }
}

/// What the rules of `aipm-engine` ask of a role.
#[doc(hidden)]
impl Role {
    /// What a reply calls it.
    pub fn reported(self) -> Self {
        if self == Self::Row { Self::DataItem } else { self }
    }

    /// Whether a click is what it is for.
    pub fn is_clicked(self) -> bool {
        use Role::*;
        [Button, CheckBox, ComboBox, HeaderItem, Hyperlink, MenuItem, RadioButton, TabItem]
            .contains(&self)
    }

    /// Whether it frames a window's text without being part of it.
    pub fn is_chrome(self) -> bool {
        matches!(self, Self::MenuBar | Self::ToolBar | Self::ScrollBar | Self::Image)
    }

    pub fn holds_text(self) -> bool {
        matches!(self, Self::Edit | Self::Spinner)
    }

    /// Whether it shows a choice or a number, as against text of its own.
    pub fn shows_value(self) -> bool {
        matches!(self, Self::ComboBox | Self::Slider | Self::ProgressBar)
    }

    /// Whether a list can offer it as a choice.
    pub fn is_option(self) -> bool {
        use Role::*;
        matches!(self, MenuItem | ListItem | TabItem | TreeItem | DataItem | RadioButton)
    }

    /// Whether a person works it, as against reading it or finding other things in it.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.is_clicked()
            || self.holds_text()
            || matches!(self, Calendar | DataItem | ListItem | Slider | TreeItem)
    }

    /// Whether one with another name is another thing to act on. A combo box may be named after
    /// its value, and a label that changes is still that label.
    pub fn is_identified_by_name(self) -> bool {
        self.is_control() && self != Self::ComboBox
    }
}

string_enum! {
    /// Something notable about an element. See [`Node::is`](crate::api::Node::is).
    State {
        /// Its mark is on.
        Checked = "checked",
        /// Its mark is neither on nor off.
        Mixed = "mixed",
        /// It is selected.
        Selected = "selected",
        /// It is open, as a branch of a tree can be.
        Expanded = "expanded",
        /// It is a dialog that takes all input.
        Modal = "modal",
        /// It has the keyboard.
        Focused = "focused",
        /// It is greyed out.
        Disabled = "disabled",
        /// Its text cannot be edited.
        ReadOnly = "readonly",
        /// It holds a password, which is never read.
        Password = "password",
        /// It is scrolled out of view.
        Offscreen = "offscreen",
        /// It is in a closed menu or list, or on another tab's page.
        Closed = "closed",
        /// It is behind a modal dialog of its own window.
        Blocked = "blocked",
        /// It stands for the page, the step or the day that the person is at.
        Current = "current",
        /// The app finds fault with its value.
        Invalid = "invalid",
        /// It must be filled in.
        Required = "required",
        /// It is still loading, or being changed.
        Busy = "busy",
        /// It heads the column by which a table is sorted, smallest first.
        Ascending = "ascending",
        /// The same, largest first.
        Descending = "descending",
        /// The same, in another order.
        Sorted = "sorted",
        /// It takes clicks or the keyboard, although its role does not say so.
        Clickable = "clickable",
        /// It can be dragged.
        Draggable = "draggable",
    }
}

/// The states of an element. It also keeps the words that [`State`] does not list.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct StateSet(Vec<Cow<'static, str>>);

impl StateSet {
    /// Whether it has this state.
    pub fn contains(&self, state: State) -> bool {
        self.words().any(|word| word == state.as_str())
    }

    /// Adds a state, unless it has that.
    pub fn insert(&mut self, state: State) {
        if !self.contains(state) {
            self.0.push(state.as_str().into());
        }
    }

    /// The states that this crate knows.
    pub fn iter(&self) -> impl Iterator<Item = State> {
        self.words().filter_map(|word| word.parse().ok())
    }

    /// Every state, as the engine spelled it.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|word| &**word)
    }
}

impl FromIterator<State> for StateSet {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        Self(states.into_iter().map(|state| state.as_str().into()).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::Node;

    #[test]
    fn an_unknown_role_or_state_is_kept() {
        let body = json!({ "role": "SemanticZoom", "states": ["glowing", "checked"] });
        let node: Node = serde_json::from_value(body.clone()).unwrap();
        assert_eq!((node.role(), node.extra.get("role")), (None, Some(&body["role"])));
        assert_eq!(Vec::from_iter(node.states.iter()), [State::Checked]);
        assert_eq!(serde_json::to_value(node).unwrap(), body);
    }

    #[test]
    fn a_role_is_understood_in_any_letter_case() {
        for (word, role) in [("DataItem", Role::DataItem), ("button", Role::Button)] {
            let node: Node = serde_json::from_value(json!({ "role": word })).unwrap();
            assert_eq!(node.role(), Some(role));
        }
    }
}

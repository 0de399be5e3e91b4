//! From what UI Automation says of an element to the neutral model. Nothing here calls an app.

#![allow(non_upper_case_globals, reason = "Windows' own names, in patterns")]

use windows::Win32::UI::Accessibility::*;

use crate::model::{Element, NodeId, Presence, Role, States, Traits};

/// What is read of every element. No value is among it, since a value may be a password.
pub(super) const WANTED: [UIA_PROPERTY_ID; 27] = [
    UIA_RuntimeIdPropertyId,
    UIA_NativeWindowHandlePropertyId,
    UIA_ControlTypePropertyId,
    UIA_NamePropertyId,
    UIA_ClassNamePropertyId,
    UIA_FrameworkIdPropertyId,
    UIA_IsEnabledPropertyId,
    UIA_IsOffscreenPropertyId,
    UIA_IsPasswordPropertyId,
    UIA_IsDialogPropertyId,
    UIA_HasKeyboardFocusPropertyId,
    UIA_IsInvokePatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId,
    UIA_IsValuePatternAvailablePropertyId,
    UIA_IsRangeValuePatternAvailablePropertyId,
    UIA_IsTogglePatternAvailablePropertyId,
    UIA_IsSelectionItemPatternAvailablePropertyId,
    UIA_IsGridItemPatternAvailablePropertyId,
    UIA_IsItemContainerPatternAvailablePropertyId,
    UIA_ScrollVerticallyScrollablePropertyId,
    UIA_ValueIsReadOnlyPropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_GridItemRowPropertyId,
    UIA_GridItemColumnPropertyId,
    UIA_WindowIsModalPropertyId,
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Flag(bool),
    Integer(i32),
    Number(f64),
    Text(String),
    Integers(Vec<i32>),
    Numbers(Vec<f64>),
}

/// The call on a pattern that amounts to a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Invoke,
    Toggle,
    Select,
    Expand,
    Collapse,
}

/// Those of [`WANTED`] that an element has.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(pub(super) Vec<(UIA_PROPERTY_ID, Value)>);

impl Properties {
    fn get(&self, id: UIA_PROPERTY_ID) -> Option<&Value> {
        self.0.iter().find(|it| it.0 == id).map(|it| &it.1)
    }

    fn is(&self, id: UIA_PROPERTY_ID) -> bool {
        self.get(id) == Some(&Value::Flag(true))
    }

    fn integer(&self, id: UIA_PROPERTY_ID) -> Option<i32> {
        if let Some(&Value::Integer(number)) = self.get(id) { Some(number) } else { None }
    }

    fn text(&self, id: UIA_PROPERTY_ID) -> &str {
        if let Some(Value::Text(text)) = self.get(id) { text } else { "" }
    }

    pub(super) fn runtime_id(&self) -> Option<&[i32]> {
        match self.get(UIA_RuntimeIdPropertyId) {
            Some(Value::Integers(id)) if !id.is_empty() => Some(id),
            _ => None,
        }
    }

    pub(super) fn native_window(&self) -> Option<i32> {
        self.integer(UIA_NativeWindowHandlePropertyId).filter(|&it| it != 0)
    }

    fn control_type(&self) -> UIA_CONTROLTYPE_ID {
        UIA_CONTROLTYPE_ID(self.integer(UIA_ControlTypePropertyId).unwrap_or(0))
    }

    /// Its buttons are the desktop's, and `manage_window` does what they do.
    pub(super) fn is_title_bar(&self) -> bool {
        self.control_type() == UIA_TitleBarControlTypeId
    }

    fn is_qt(&self) -> bool {
        self.text(UIA_FrameworkIdPropertyId) == "Qt"
    }

    fn is_terminal(&self) -> bool {
        matches!(self.text(UIA_ClassNamePropertyId), "TermControl" | "WPFTermControl")
    }

    fn is_web_page(&self) -> bool {
        self.control_type() == UIA_DocumentControlTypeId
            && matches!(self.text(UIA_FrameworkIdPropertyId), "Chrome" | "Gecko")
    }

    fn takes_text(&self) -> bool {
        self.is(UIA_IsValuePatternAvailablePropertyId) && !self.is(UIA_ValueIsReadOnlyPropertyId)
    }

    fn mark(&self) -> Option<ToggleState> {
        let mark = self.integer(UIA_ToggleToggleStatePropertyId).map(ToggleState);
        mark.filter(|_| self.is(UIA_IsTogglePatternAvailablePropertyId))
    }

    /// `None` for one that neither opens nor closes.
    pub(super) fn is_expanded(&self) -> Option<bool> {
        match ExpandCollapseState(self.integer(UIA_ExpandCollapseExpandCollapseStatePropertyId)?) {
            ExpandCollapseState_LeafNode => None,
            state => Some(state != ExpandCollapseState_Collapsed),
        }
    }

    /// Its row and column, where the first row below the headers is 0.
    pub(super) fn grid_place(&self) -> Option<(u32, u32)> {
        let index = |id| u32::try_from(self.integer(id)?).ok();
        let place = index(UIA_GridItemRowPropertyId).zip(index(UIA_GridItemColumnPropertyId));
        place.filter(|_| self.is(UIA_IsGridItemPatternAvailablePropertyId))
    }

    /// A field of which neither pattern tells what it holds.
    pub(super) fn keeps_its_text(&self) -> bool {
        self.role() == Role::Edit && !self.has_text() && !self.is(UIA_IsPasswordPropertyId)
    }

    /// A list that makes elements only for the rows in view, and has more rows than those.
    pub(super) fn keeps_rows_back(&self) -> bool {
        self.is(UIA_IsItemContainerPatternAvailablePropertyId)
            && self.is(UIA_ScrollVerticallyScrollablePropertyId)
    }

    fn has_text(&self) -> bool {
        self.is(UIA_IsValuePatternAvailablePropertyId)
            || self.is(UIA_IsTextPatternAvailablePropertyId)
    }

    /// An item's `Invoke` is its double click, so an item has no click here, and is selected.
    pub(super) fn click(&self) -> Option<Verb> {
        let role = self.role();
        let invoke = self.is(UIA_IsInvokePatternAvailablePropertyId).then_some(Verb::Invoke);
        let toggle = self.mark().map(|_| Verb::Toggle);
        let select = self.is(UIA_IsSelectionItemPatternAvailablePropertyId).then_some(Verb::Select);
        let open = self.is_expanded().map(|it| if it { Verb::Collapse } else { Verb::Expand });
        match role {
            Role::CheckBox => toggle,
            Role::RadioButton | Role::TabItem => select,
            Role::ComboBox => open,
            Role::MenuItem => open.or(invoke).or(toggle).or(select),
            _ if role.is_clicked() => invoke.or(toggle).or(open),
            // Qt offers it on all that takes the focus.
            Role::Custom | Role::Group | Role::Image if !self.is_qt() => invoke,
            _ => None,
        }
    }

    pub(super) fn element(&self, node: NodeId) -> Element {
        let (role, mark, click) = (self.role(), self.mark(), self.click());
        let selectable = self.is(UIA_IsSelectionItemPatternAvailablePropertyId);
        let selected = selectable && self.is(UIA_SelectionItemIsSelectedPropertyId);
        let password = self.is(UIA_IsPasswordPropertyId);
        let read_only = role == Role::Edit
            && !password
            && self.is(UIA_IsValuePatternAvailablePropertyId)
            && !self.takes_text();
        let is_document = role == Role::Document && !self.is_web_page();
        let is_field = role.holds_text() && (role == Role::Edit || self.has_text());
        let is_item = matches!(role, Role::DataItem | Role::ListItem | Role::TreeItem);
        Element {
            presence: match self.is(UIA_IsOffscreenPropertyId) {
                true => Presence::Offscreen,
                false => Presence::Shown,
            },
            states: States {
                disabled: role.is_control()
                    && self.get(UIA_IsEnabledPropertyId) == Some(&Value::Flag(false)),
                read_only,
                password,
                focused: self.is(UIA_HasKeyboardFocusPropertyId)
                    && (role.is_control() || self.is_terminal()),
                checked: mark == Some(ToggleState_On) || role == Role::RadioButton && selected,
                mixed: mark == Some(ToggleState_Indeterminate),
                selected: selected && role != Role::RadioButton,
                expanded: self.is_expanded() == Some(true),
                modal: role == Role::Dialog && self.is(UIA_WindowIsModalPropertyId),
                ..States::default()
            },
            traits: Traits {
                has_action: click.is_some(),
                has_text: (is_field || is_document) && self.has_text(),
                has_number: self.is(UIA_IsRangeValuePatternAvailablePropertyId),
                editable: is_field && !read_only,
                takes_text: is_field && self.takes_text(),
                multiline: role == Role::Edit && self.control_type() == UIA_DocumentControlTypeId,
                selectable: selectable && role != Role::RadioButton,
                toggles: role == Role::Button && mark.is_some(),
                checkable: mark.is_some() || role == Role::RadioButton,
                expandable: self.is_expanded().is_some(),
                // Qt selects an item without making it the current one, which is what apps go by.
                prefers_real_input: self.is_qt()
                    && (role == Role::ComboBox || is_item && !selected),
                interactive: click.is_some() && !role.is_control(),
                web_page: self.is_web_page(),
                terminal: self.is_terminal(),
                ..Traits::default()
            },
            ..Element::new(node, role, self.text(UIA_NamePropertyId).to_owned())
        }
    }

    fn role(&self) -> Role {
        let selectable = self.is(UIA_IsSelectionItemPatternAvailablePropertyId);
        match self.control_type() {
            _ if self.is_terminal() => Role::Document,
            _ if self.is(UIA_IsPasswordPropertyId) => Role::Edit,
            _ if self.is(UIA_IsDialogPropertyId) => Role::Dialog,
            UIA_CheckBoxControlTypeId if self.mark().is_some() => Role::CheckBox,
            UIA_RadioButtonControlTypeId if selectable => Role::RadioButton,
            // A box that does not tell its mark must not read as an empty one.
            UIA_CheckBoxControlTypeId | UIA_RadioButtonControlTypeId => Role::Button,
            UIA_ButtonControlTypeId | UIA_SplitButtonControlTypeId => Role::Button,
            UIA_CalendarControlTypeId => Role::Calendar,
            UIA_ComboBoxControlTypeId => Role::ComboBox,
            UIA_DataItemControlTypeId if selectable && self.grid_place().is_none() => Role::Row,
            UIA_DataItemControlTypeId => Role::DataItem,
            UIA_CustomControlTypeId if self.grid_place().is_some() => Role::DataItem,
            UIA_CustomControlTypeId => Role::Custom,
            UIA_DataGridControlTypeId | UIA_TableControlTypeId => Role::Table,
            UIA_DocumentControlTypeId if self.takes_text() && !self.is_web_page() => Role::Edit,
            UIA_DocumentControlTypeId => Role::Document,
            UIA_EditControlTypeId => Role::Edit,
            UIA_HeaderControlTypeId if self.is_qt() => Role::HeaderItem,
            UIA_HeaderItemControlTypeId => Role::HeaderItem,
            UIA_HyperlinkControlTypeId => Role::Hyperlink,
            UIA_ImageControlTypeId => Role::Image,
            UIA_ListControlTypeId => Role::List,
            UIA_ListItemControlTypeId => Role::ListItem,
            UIA_MenuBarControlTypeId => Role::MenuBar,
            UIA_MenuControlTypeId => Role::Menu,
            UIA_MenuItemControlTypeId => Role::MenuItem,
            UIA_PaneControlTypeId => Role::Pane,
            UIA_ProgressBarControlTypeId => Role::ProgressBar,
            UIA_ScrollBarControlTypeId => Role::ScrollBar,
            UIA_SeparatorControlTypeId => Role::Separator,
            UIA_SliderControlTypeId => Role::Slider,
            UIA_SpinnerControlTypeId => Role::Spinner,
            UIA_StatusBarControlTypeId => Role::StatusBar,
            UIA_TabControlTypeId => Role::Tab,
            UIA_TabItemControlTypeId => Role::TabItem,
            UIA_TextControlTypeId => Role::Text,
            UIA_AppBarControlTypeId | UIA_ToolBarControlTypeId => Role::ToolBar,
            UIA_ToolTipControlTypeId => Role::ToolTip,
            UIA_TreeControlTypeId => Role::Tree,
            UIA_TreeItemControlTypeId => Role::TreeItem,
            UIA_WindowControlTypeId if self.is(UIA_WindowIsModalPropertyId) => Role::Dialog,
            _ => Role::Group,
        }
    }
}

/// Wine has no patterns, so these elements stand in for those of real apps.
#[cfg(test)]
mod tests {
    use super::Value::{Flag, Integer, Text};
    use super::*;

    const INVOKE: (UIA_PROPERTY_ID, Value) = (UIA_IsInvokePatternAvailablePropertyId, Flag(true));
    const TOGGLE: (UIA_PROPERTY_ID, Value) = (UIA_IsTogglePatternAvailablePropertyId, Flag(true));
    const VALUE: (UIA_PROPERTY_ID, Value) = (UIA_IsValuePatternAvailablePropertyId, Flag(true));
    const SELECT: (UIA_PROPERTY_ID, Value) =
        (UIA_IsSelectionItemPatternAvailablePropertyId, Flag(true));
    const SELECTED: (UIA_PROPERTY_ID, Value) = (UIA_SelectionItemIsSelectedPropertyId, Flag(true));
    const ON: (UIA_PROPERTY_ID, Value) = (UIA_ToggleToggleStatePropertyId, Integer(1));
    const CLOSED: (UIA_PROPERTY_ID, Value) =
        (UIA_ExpandCollapseExpandCollapseStatePropertyId, Integer(0));
    const WRITABLE: (UIA_PROPERTY_ID, Value) = (UIA_ValueIsReadOnlyPropertyId, Flag(false));

    /// With the values that Windows gives for a pattern that an element lacks.
    fn of(kind: UIA_CONTROLTYPE_ID, own: &[(UIA_PROPERTY_ID, Value)]) -> Properties {
        let defaults = [
            (UIA_ControlTypePropertyId, Integer(kind.0)),
            (UIA_ToggleToggleStatePropertyId, Integer(ToggleState_Indeterminate.0)),
            (CLOSED.0, Integer(ExpandCollapseState_LeafNode.0)),
            (UIA_ValueIsReadOnlyPropertyId, Flag(true)),
            (UIA_GridItemRowPropertyId, Integer(0)),
            (UIA_GridItemColumnPropertyId, Integer(0)),
        ];
        assert!(own.iter().all(|it| WANTED.contains(&it.0)));
        Properties([own, &defaults].concat())
    }

    fn element(kind: UIA_CONTROLTYPE_ID, own: &[(UIA_PROPERTY_ID, Value)]) -> Element {
        of(kind, own).element(NodeId::default())
    }

    #[test]
    fn a_click_is_the_pattern_that_a_single_click_would_work() {
        let qt = (UIA_FrameworkIdPropertyId, Text("Qt".into()));
        for (kind, own, verb) in [
            (UIA_ButtonControlTypeId, vec![INVOKE], Some(Verb::Invoke)),
            (UIA_ButtonControlTypeId, vec![TOGGLE], Some(Verb::Toggle)),
            (UIA_ButtonControlTypeId, vec![], None),
            (UIA_CheckBoxControlTypeId, vec![INVOKE, TOGGLE], Some(Verb::Toggle)),
            (UIA_RadioButtonControlTypeId, vec![INVOKE, SELECT], Some(Verb::Select)),
            (UIA_MenuItemControlTypeId, vec![INVOKE, CLOSED], Some(Verb::Expand)),
            (UIA_MenuItemControlTypeId, vec![INVOKE, TOGGLE], Some(Verb::Invoke)),
            (UIA_ListItemControlTypeId, vec![INVOKE, SELECT], None),
            (UIA_EditControlTypeId, vec![INVOKE, VALUE], None),
            (UIA_GroupControlTypeId, vec![INVOKE], Some(Verb::Invoke)),
            (UIA_GroupControlTypeId, vec![INVOKE, qt], None),
        ] {
            assert_eq!(of(kind, &own).click(), verb, "{kind:?} with {own:?}");
        }
    }

    #[test]
    fn a_state_counts_only_with_its_pattern() {
        let words = |kind, own| {
            Vec::from_iter(element(kind, own).reported_states().iter().map(|state| state.as_str()))
        };
        assert_eq!(words(UIA_ButtonControlTypeId, &[INVOKE]), [""; 0]);
        assert_eq!(words(UIA_EditControlTypeId, &[]), [""; 0]);
        assert_eq!(words(UIA_EditControlTypeId, &[VALUE]), ["readonly"]);
        assert_eq!(words(UIA_CheckBoxControlTypeId, &[TOGGLE]), ["mixed"]);
        assert_eq!(words(UIA_CheckBoxControlTypeId, &[TOGGLE, ON]), ["checked"]);
        assert_eq!(words(UIA_RadioButtonControlTypeId, &[SELECT, SELECTED]), ["checked"]);
        assert_eq!(words(UIA_ListItemControlTypeId, &[SELECT, SELECTED]), ["selected"]);
        assert_eq!(element(UIA_CheckBoxControlTypeId, &[]).role, Role::Button);
        assert_eq!(of(UIA_DataItemControlTypeId, &[]).grid_place(), None);
    }

    #[test]
    fn a_list_that_scrolls_through_rows_made_on_demand_is_not_whole() {
        let on_demand = (UIA_IsItemContainerPatternAvailablePropertyId, Flag(true));
        let both = [on_demand, (UIA_ScrollVerticallyScrollablePropertyId, Flag(true))];
        let lists = [&both[..], &both[..1], &both[1..]];
        assert_eq!(
            lists.map(|own| of(UIA_ListControlTypeId, own).keeps_rows_back()),
            [true, false, false]
        );
    }

    #[test]
    fn a_password_is_one_whatever_it_calls_itself() {
        let own = [VALUE, WRITABLE, (UIA_IsPasswordPropertyId, Flag(true))];
        let field = element(UIA_TextControlTypeId, &own);
        assert!(field.role == Role::Edit && field.states.password && field.can_set_value());
        assert!(!WANTED.contains(&UIA_ValueValuePropertyId));
    }

    #[test]
    fn a_document_is_an_editor_a_page_or_a_terminal() {
        let editor = element(UIA_DocumentControlTypeId, &[VALUE, WRITABLE]);
        assert!(editor.can_set_value() && editor.traits.multiline);
        let chrome = (UIA_FrameworkIdPropertyId, Text("Chrome".into()));
        let page = element(UIA_DocumentControlTypeId, &[VALUE, chrome]);
        assert!(page.traits.web_page && !page.traits.has_text);
        let class = (UIA_ClassNamePropertyId, Text("TermControl".into()));
        let text = (UIA_IsTextPatternAvailablePropertyId, Flag(true));
        let pane = element(UIA_TextControlTypeId, &[class, text]);
        assert!(pane.traits.terminal && pane.traits.has_text && !pane.can_set_value());
    }
}

//! From what UI Automation says of an element to the neutral model. Nothing here calls an app.

#![allow(non_upper_case_globals, reason = "Windows' own names, in patterns")]

#[cfg(test)]
mod tests;

use aipm_client::Hwnd;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::STATE_SYSTEM_SELECTED;

use super::pages::Aria;
use super::toolkits::Toolkit;
use crate::model::{CellPlace, Element, NodeId, Presence, Role, States, Traits};
use crate::platform::win32::desktop::window_handle::Handle;

/// What is read of every element. No value is among it, since a value may be a password.
pub(super) const WANTED: [UIA_PROPERTY_ID; 33] = [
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
    UIA_GridRowCountPropertyId,
    UIA_SizeOfSetPropertyId,
    UIA_WindowIsModalPropertyId,
    UIA_IsControlElementPropertyId,
    UIA_LegacyIAccessibleStatePropertyId,
    UIA_AriaRolePropertyId,
    UIA_AriaPropertiesPropertyId,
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

    pub(super) fn native_window(&self) -> Option<Handle> {
        let number = self.integer(UIA_NativeWindowHandlePropertyId).filter(|&it| it != 0)?;
        Some(Handle::of(Hwnd(number.cast_unsigned().into())))
    }

    fn control_type(&self) -> UIA_CONTROLTYPE_ID {
        UIA_CONTROLTYPE_ID(self.integer(UIA_ControlTypePropertyId).unwrap_or(0))
    }

    pub(super) fn toolkit(&self) -> Toolkit {
        Toolkit::of(self.text(UIA_FrameworkIdPropertyId), self.text(UIA_ClassNamePropertyId))
    }

    fn aria(&self) -> Aria<'_> {
        let [role, properties] =
            [UIA_AriaRolePropertyId, UIA_AriaPropertiesPropertyId].map(|id| self.text(id));
        Aria { role, properties }
    }

    /// Whether neither it nor anything below it is read. The buttons of Windows' title bar are the
    /// desktop's, and `manage_window` does what they do. An app's own bar may hold any control.
    pub(super) fn is_left_out(&self) -> bool {
        let is_apps = matches!(self.toolkit(), Toolkit::Xaml | Toolkit::Wpf);
        self.control_type() == UIA_TitleBarControlTypeId && !is_apps
            || !self.is_control() && self.aria().has("hidden")
    }

    /// Whether only what is below it is read. A page needs its words, and the blocks that part them.
    pub(super) fn is_mere_part(&self, is_in_page: bool) -> bool {
        let is_needed = is_in_page && self.role() != Role::Image;
        !(self.is_control() || is_needed || self.is(UIA_IsPasswordPropertyId))
    }

    fn is_control(&self) -> bool {
        self.get(UIA_IsControlElementPropertyId) != Some(&Value::Flag(false))
    }

    fn is_qt(&self) -> bool {
        self.toolkit() == Toolkit::Qt
    }

    fn is_terminal(&self) -> bool {
        let class = self.text(UIA_ClassNamePropertyId);
        // A page chooses its own classes.
        matches!(class, "TermControl" | "TermControl2" | "WPFTermControl")
            && !self.toolkit().is_browser()
    }

    fn is_web_page(&self) -> bool {
        self.control_type() == UIA_DocumentControlTypeId && self.toolkit().is_browser()
    }

    /// Its name only says where it is, and its value is what it shows.
    fn is_forms_cell(&self) -> bool {
        self.toolkit() == Toolkit::WinForms && self.role() == Role::DataItem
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
    pub(super) fn grid_place(&self) -> Option<CellPlace> {
        let index = |id| u32::try_from(self.integer(id)?).ok();
        let place = index(UIA_GridItemRowPropertyId).zip(index(UIA_GridItemColumnPropertyId));
        place.filter(|_| self.is(UIA_IsGridItemPatternAvailablePropertyId))
    }

    /// A field of which neither pattern tells what it holds.
    pub(super) fn keeps_its_text(&self) -> bool {
        let is_field = self.role() == Role::Edit || self.is_forms_cell();
        is_field && !self.has_text() && !self.is(UIA_IsPasswordPropertyId)
    }

    pub(super) fn row_count(&self) -> Option<u32> {
        self.count(UIA_GridRowCountPropertyId)
    }

    /// How many items its list has.
    pub(super) fn set_size(&self) -> Option<u32> {
        self.count(UIA_SizeOfSetPropertyId)
    }

    fn count(&self, id: UIA_PROPERTY_ID) -> Option<u32> {
        self.integer(id)?.try_into().ok().filter(|&it| it > 0)
    }

    /// Whether it may have more children than one call can give.
    pub(super) fn is_list(&self) -> bool {
        matches!(self.role(), Role::List | Role::Table | Role::Tree)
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

    /// Whether a person's click on it would make the app take what was typed into a field.
    pub(super) fn click_ends_editing(&self) -> bool {
        self.toolkit().takes_text_on_leaving() && self.role() != Role::MenuItem
    }

    /// An item's `Invoke` is its double click, so an item has no click here, and is selected.
    pub(super) fn click(&self) -> Option<Verb> {
        let role = self.role();
        let invoke = self.is(UIA_IsInvokePatternAvailablePropertyId).then_some(Verb::Invoke);
        let toggle = self.mark().map(|_| Verb::Toggle);
        let select = self.is(UIA_IsSelectionItemPatternAvailablePropertyId).then_some(Verb::Select);
        let open = self.is_expanded().map(|it| if it { Verb::Collapse } else { Verb::Expand });
        match role {
            // Toggling and selecting set the mark, and skip the click's handler and its command.
            Role::CheckBox | Role::RadioButton | Role::Button
                if self.toolkit() == Toolkit::Wpf && (toggle.or(select)).is_some() =>
            {
                None
            }
            Role::CheckBox if self.is_qt() => invoke,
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
        let selected = match selectable {
            true => self.is(UIA_SelectionItemIsSelectedPropertyId),
            // A row of WinForms tells it only in the older way.
            false => {
                let states = self.integer(UIA_LegacyIAccessibleStatePropertyId).unwrap_or(0);
                self.toolkit() == Toolkit::WinForms
                    && states.cast_unsigned() & STATE_SYSTEM_SELECTED != 0
            }
        };
        let password = self.is(UIA_IsPasswordPropertyId);
        let read_only = role == Role::Edit
            && !password
            && self.is(UIA_IsValuePatternAvailablePropertyId)
            && !self.takes_text();
        let is_document = role == Role::Document && !self.is_web_page();
        let is_field = role.holds_text() && (role == Role::Edit || self.has_text());
        let shows_value = self.is_forms_cell() && self.has_text();
        let name = if shows_value { "" } else { self.text(UIA_NamePropertyId) };
        let mut element = Element {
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
                has_text: (is_field || is_document || shows_value) && self.has_text(),
                has_number: self.is(UIA_IsRangeValuePatternAvailablePropertyId),
                editable: is_field && !read_only,
                takes_text: is_field
                    && self.takes_text()
                    && !self.toolkit().takes_text_on_leaving(),
                multiline: role == Role::Edit && self.control_type() == UIA_DocumentControlTypeId,
                selectable: selectable && role != Role::RadioButton,
                toggles: role == Role::Button && mark.is_some(),
                checkable: mark.is_some() || role == Role::RadioButton,
                expandable: self.is_expanded().is_some(),
                prefers_real_input: self.prefers_real_input(selected),
                interactive: click.is_some() && !role.is_control(),
                web_page: self.is_web_page(),
                terminal: self.is_terminal(),
                ..Traits::default()
            },
            ..Element::new(node, role, name.to_owned())
        };
        if self.toolkit().is_browser() {
            self.aria().add_to(&mut element);
        }
        element
    }

    fn prefers_real_input(&self, is_selected: bool) -> bool {
        use Role::*;
        match (self.toolkit(), self.role()) {
            // It selects an item without making it the current one, which is what apps go by.
            (Toolkit::Qt, DataItem | ListItem | TreeItem) => !is_selected,
            (Toolkit::Qt | Toolkit::Firefox, ComboBox) | (Toolkit::Firefox, Edit) => true,
            // It is run by its access key, which fails in silence if that key needs Shift.
            (Toolkit::Win32, MenuItem) => true,
            // If an item of a menu or a tool bar opens a dialog, the app may answer no other call.
            (Toolkit::WinForms, MenuItem | Button) => self.native_window().is_none(),
            _ => false,
        }
    }

    /// In Windows' own lists, a header holds those of all columns.
    fn is_header_of_one_column(&self) -> bool {
        self.is_qt() || self.toolkit() == Toolkit::WinForms && self.native_window().is_none()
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
            UIA_HeaderControlTypeId if self.is_header_of_one_column() => Role::HeaderItem,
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

//! From AT-SPI's roles and states to the neutral model.

use atspi::{Role as At, State};

use super::protocol::{ACTION, Accessible, EDITABLE_TEXT, TEXT, VALUE, sheet_place};
use super::quirks::Quirks;
use super::toolkit::Toolkit;
use crate::model::{Element, NodeId, Presence, Role, States, Style, Traits};

/// `app` is the root of the app whose window it is in.
pub(super) fn element(
    raw: &Accessible,
    presence: Presence,
    toolkit: &dyn Toolkit,
    app: &NodeId,
) -> Element {
    let Quirks { is_browser, roles, .. } = toolkit.quirks();
    let own_role = roles.iter().find(|(said, _)| *said == raw.role);
    let role = own_role.map_or_else(|| role(raw), |&(_, meant)| meant);
    // Chromium calls a read-only field neither sensitive nor enabled, but lets it take the focus.
    let is_field = role.holds_text() || role == Role::ComboBox;
    let only_read = is_field && raw.is(State::ReadOnly) && raw.is(State::Focusable);
    let disabled =
        role.is_control() && !raw.is(State::Sensitive) && !raw.is(State::Enabled) && !only_read;
    // Browsers call neither a date field nor its parts editable.
    let is_date_part = is_browser && role == Role::Spinner && !raw.is(State::Editable);
    let takes_typing = raw.is(State::Editable) || is_date_part || raw.role == At::DateEditor;
    let read_only = role.holds_text() && (raw.is(State::ReadOnly) || !takes_typing);
    let mut element = Element {
        presence,
        states: States {
            disabled,
            read_only,
            password: raw.role == At::PasswordText,
            focused: raw.is(State::Focused) && role.is_control(),
            checked: raw.is(State::Checked)
                || raw.is(State::Pressed) && raw.role == At::ToggleButton,
            mixed: raw.is(State::Indeterminate) && role == Role::CheckBox,
            selected: raw.is(State::Selected),
            expanded: raw.is(State::Expanded),
            modal: raw.is(State::Modal) && matches!(role, Role::Dialog | Role::Window),
            invalid: raw.is(State::InvalidEntry),
            required: raw.is(State::Required),
            busy: raw.is(State::Busy),
            ..States::default()
        },
        traits: Traits {
            has_action: raw.has(ACTION),
            has_text: raw.has(TEXT),
            has_number: raw.has(VALUE),
            editable: raw.is(State::Editable)
                && !(role == Role::ComboBox && raw.is(State::ReadOnly)),
            takes_text: raw.has(EDITABLE_TEXT),
            multiline: raw.is(State::MultiLine),
            selectable: raw.is(State::Selectable),
            toggles: raw.role == At::ToggleButton,
            is_default: raw.is(State::IsDefault),
            checkable: raw.is(State::Checkable)
                || matches!(role, Role::CheckBox | Role::RadioButton)
                || matches!(raw.role, At::ToggleButton | At::CheckMenuItem | At::RadioMenuItem),
            expandable: raw.is(State::Expandable) || raw.is(State::Expanded),
            has_popup: raw.is(State::HasPopup),
            has_parts: raw.role == At::DateEditor,
            // A page that another process draws is not told of an option that is picked for it.
            prefers_real_input: is_date_part
                || role == Role::ComboBox && raw.object.provider != app.provider,
            interactive: is_browser
                && raw.is(State::Focusable)
                && matches!(raw.role, At::Section | At::Image | At::Static | At::Paragraph),
            sheet_cell: raw.role == At::TableCell && sheet_place(&raw.object).is_some(),
            inline: match raw.role {
                At::Static | At::Link | At::Subscript | At::Superscript | At::Mark => true,
                At::ContentDeletion | At::ContentInsertion => true,
                role => role == At::Label && is_browser,
            },
            text_run: raw.role == At::Static,
            style: match raw.role {
                At::Superscript => Some(Style::Raised),
                At::Subscript => Some(Style::Lowered),
                At::ContentDeletion => Some(Style::Struck),
                _ => None,
            },
            drawing: matches!(raw.role, At::Canvas | At::DrawingArea),
            has_other_slides: raw.role == At::DocumentPresentation,
            landmark: matches!(raw.role, At::Landmark | At::Header | At::Footer),
            web_page: raw.role == At::DocumentWeb,
            loading: raw.role == At::DocumentWeb && raw.is(State::Busy),
            terminal: raw.role == At::Terminal,
            active: raw.is(State::Active),
            minimized: raw.is(State::Iconified),
            resizable: raw.is(State::Resizable),
            ..Traits::default()
        },
        ..Element::new(raw.object.clone(), role, raw.name.clone())
    };
    toolkit.correct(raw, &mut element);
    element
}

/// Whether an object is on the screen, or `None` when the app has taken it out of the interface.
pub(super) fn presence(
    raw: &Accessible,
    (parent, parent_presence): (&Accessible, Presence),
    quirks: &Quirks,
) -> Option<Presence> {
    let showing = raw.is(State::Showing) || quirks.visible_means_showing && raw.is(State::Visible);
    if raw.is_joint() || parent.is_joint() {
        // The view inside never says that it is visible.
        let is_view = raw.role == At::ScrollPane && raw.is(State::Enabled);
        return (raw.is_joint() || is_view || showing).then_some(parent_presence);
    }
    let closed = parent_presence == Presence::Closed
        || match parent.role {
            // Qt says that a closed combo box's list is showing.
            At::ComboBox if raw.role == At::List => !parent.is(State::Expanded),
            At::ComboBox | At::Menu | At::MenuItem | At::PopupMenu => !showing,
            At::PageTab => !showing && !parent.is(State::Selected),
            _ => false,
        };
    let hides_closed_items =
        !quirks.keeps_closed_items_visible || matches!(raw.role, At::Menu | At::PopupMenu);
    match (closed, showing, raw.is(State::Visible)) {
        (true, _, visible) => (visible || hides_closed_items).then_some(Presence::Closed),
        (_, true, _) => Some(Presence::Shown),
        (.., visible) => visible.then_some(Presence::Offscreen),
    }
}

fn role(raw: &Accessible) -> Role {
    match raw.role {
        At::Button | At::ToggleButton | At::PushButtonMenu => Role::Button,
        At::Calendar => Role::Calendar,
        At::CheckBox => Role::CheckBox,
        At::ComboBox => Role::ComboBox,
        At::TableCell => Role::DataItem,
        At::TableRow => Role::Row,
        At::Terminal
        | At::DocumentEmail
        | At::DocumentFrame
        | At::DocumentPresentation
        | At::DocumentSpreadsheet
        | At::DocumentText
        | At::DocumentWeb => Role::Document,
        At::Text if !raw.has(EDITABLE_TEXT) && !raw.is(State::Editable) => Role::Text,
        At::Text | At::Entry | At::PasswordText | At::DateEditor | At::Editbar => Role::Edit,
        At::ColumnHeader | At::RowHeader | At::TableColumnHeader | At::TableRowHeader => {
            Role::HeaderItem
        }
        At::Link => Role::Hyperlink,
        // Such as the one inside a GTK entry that clears it.
        At::Icon if raw.has(ACTION) => Role::Button,
        At::Image | At::Icon | At::Animation | At::Arrow | At::ImageMap => Role::Image,
        At::List | At::ListBox | At::DescriptionList => Role::List,
        At::ListItem => Role::ListItem,
        At::MenuBar => Role::MenuBar,
        // In GTK 3 the item that opens a menu is the menu.
        At::Menu if !raw.name.is_empty() && raw.has(ACTION) => Role::MenuItem,
        At::Menu | At::PopupMenu => Role::Menu,
        At::MenuItem | At::CheckMenuItem | At::RadioMenuItem | At::TearoffMenuItem => {
            Role::MenuItem
        }
        At::ProgressBar | At::LevelBar => Role::ProgressBar,
        At::RadioButton => Role::RadioButton,
        At::ScrollBar => Role::ScrollBar,
        At::Separator => Role::Separator,
        At::Slider | At::Dial => Role::Slider,
        At::SpinButton => Role::Spinner,
        At::StatusBar => Role::StatusBar,
        At::PageTabList => Role::Tab,
        At::PageTab => Role::TabItem,
        At::Table => Role::Table,
        At::Label | At::Static | At::Heading | At::Caption | At::AcceleratorLabel => Role::Text,
        At::ToolBar => Role::ToolBar,
        At::ToolTip => Role::ToolTip,
        At::Tree | At::TreeTable => Role::Tree,
        At::TreeItem => Role::TreeItem,
        At::Dialog | At::FileChooser => Role::Dialog,
        // An alert that is not modal is a banner.
        At::Alert if raw.is(State::Modal) => Role::Dialog,
        At::Frame | At::Window | At::Alert | At::InternalFrame => Role::Window,
        At::ScrollPane | At::SplitPane | At::Viewport | At::LayeredPane | At::RootPane => {
            Role::Pane
        }
        At::Canvas | At::DrawingArea | At::Video | At::Audio => Role::Custom,
        // A `contenteditable` without a role of its own.
        _ if raw.has(TEXT) && raw.is(State::Editable) && raw.is(State::Focusable) => Role::Edit,
        _ => Role::Group,
    }
}

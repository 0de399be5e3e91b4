//! AT-SPI's own terms.

use atspi::{Role, State};
pub(super) use desktop_session::atspi::{ACCESSIBLE, COMPONENT, PROPERTIES, Reference};

use crate::model::{CellPlace, NodeId};

pub(super) const ACTION: &str = "org.a11y.atspi.Action";
pub(super) const APPLICATION: &str = "org.a11y.atspi.Application";
pub(super) const DOCUMENT: &str = "org.a11y.atspi.Document";
pub(super) const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub(super) const SELECTION: &str = "org.a11y.atspi.Selection";
pub(super) const TABLE: &str = "org.a11y.atspi.Table";
pub(super) const TEXT: &str = "org.a11y.atspi.Text";
pub(super) const VALUE: &str = "org.a11y.atspi.Value";

const OF_INTEREST: [&str; 6] = [ACTION, EDITABLE_TEXT, SELECTION, TABLE, TEXT, VALUE];

/// The object at a bus name and a path, or `None` for AT-SPI's null reference.
pub(super) fn object_at(bus: &str, path: &str) -> Option<NodeId> {
    let is_null = bus.is_empty() || path.ends_with("/null");
    (!is_null).then(|| NodeId { provider: bus.into(), path: path.into() })
}

pub(super) fn referred_to((bus, path): Reference) -> Option<NodeId> {
    object_at(&bus, &path)
}

/// A spreadsheet makes a new object for a cell each time it is asked, so a cell goes by its place.
pub(super) fn sheet_cell(table: &NodeId, (row, column): CellPlace) -> NodeId {
    let path = format!("{}#{row},{column}", table.path).into();
    NodeId { provider: table.provider.clone(), path }
}

/// The table and the place that [`sheet_cell`] was given.
pub(super) fn sheet_place(cell: &NodeId) -> Option<(NodeId, CellPlace)> {
    let (table, place) = cell.path.split_once('#')?;
    let (row, column) = place.split_once(',')?;
    let table = NodeId { provider: cell.provider.clone(), path: table.into() };
    Some((table, (row.parse().ok()?, column.parse().ok()?)))
}

/// What an app says of an object. The `atspi` crate's own sets refuse a state or an interface that
/// is newer than they are, which would lose the object.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Accessible {
    pub(super) object: NodeId,
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) states: States,
    interfaces: u8,
}

impl Accessible {
    pub(super) fn new(
        object: NodeId,
        role: u32,
        name: String,
        states: States,
        interfaces: &[impl AsRef<str>],
    ) -> Self {
        const SWITCH: u32 = 130;
        let unlisted = if role == SWITCH { Role::ToggleButton } else { Role::Unknown };
        let role = Role::try_from(role).unwrap_or(unlisted);
        let interfaces = interfaces.iter().fold(0, |all, name| all | bit(name.as_ref()));
        Self { object, role, name, states, interfaces }
    }

    /// Whether it is one half of what joins a page of another process to its window.
    pub(super) fn is_joint(&self) -> bool {
        self.role == Role::Filler && self.states == States(0)
    }

    pub(super) fn is(&self, state: State) -> bool {
        self.states.has(state)
    }

    pub(super) fn has(&self, interface: &str) -> bool {
        self.interfaces & bit(interface) != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct States(u64);

impl States {
    /// The others are dropped, so that an object reads the same by every way of asking.
    pub(super) const OF_INTEREST: [State; 27] = {
        use State::*;
        [
            Active,
            Busy,
            Checkable,
            Checked,
            Defunct,
            Editable,
            Enabled,
            Expandable,
            Expanded,
            Focusable,
            Focused,
            HasPopup,
            Iconified,
            Indeterminate,
            InvalidEntry,
            IsDefault,
            Modal,
            MultiLine,
            Pressed,
            ReadOnly,
            Required,
            Resizable,
            Selectable,
            Selected,
            Sensitive,
            Showing,
            Visible,
        ]
    };

    pub(super) fn of(all: u64) -> Self {
        Self(all & Self::from_iter(Self::OF_INTEREST).0)
    }

    pub(super) fn with(self, state: State) -> Self {
        Self(self.0 | state as u64)
    }

    pub(super) fn has(self, state: State) -> bool {
        debug_assert!(Self::OF_INTEREST.contains(&state));
        self.0 & state as u64 != 0
    }
}

impl FromIterator<State> for States {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        Self(states.into_iter().fold(0, |all, state| all | state as u64))
    }
}

fn bit(interface: &str) -> u8 {
    OF_INTEREST.iter().position(|&name| name == interface).map_or(0, |at| 1 << at)
}

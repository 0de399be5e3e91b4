//! Elements, trees, roles, keys and cells: plain data that belongs to no platform.

mod cells;
mod element;
mod keys;

pub(crate) use cells::cell_address;
pub(crate) use cells::{CellPlace, cell_place};
pub(crate) use element::union;
pub(crate) use element::{Element, NodeId, Presence, Role, States, Traits, Tree};
#[cfg(windows)]
pub(crate) use keys::reserved_by_desktop;
pub(crate) use keys::{Chord, Key};

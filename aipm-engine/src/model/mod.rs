//! Elements, trees, roles, keys and cells: plain data that belongs to no platform.

mod cells;
mod element;
mod format;
mod keys;
mod secret;

pub(crate) use aipm_client::{Key, Role};
pub(crate) use cells::{CellPlace, cell_address, cell_place};
pub(crate) use element::{
    DrawnRows, Element, NodeId, Presence, Sorted, States, Traits, Tree, union,
};
pub(crate) use format::{Format, Marker, Run, Style};
pub(crate) use keys::{Chord, Keystrokes, reserved_by_desktop};
pub use secret::Secret;
pub(crate) use secret::{SecretMasks, origin_of, site_origin};

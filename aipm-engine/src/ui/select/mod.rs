//! Which element an action means, and whether it is ready.

mod by_index;
mod captions;
mod choose;
mod matches;
mod meaning;
mod options;
mod query;
mod sighting;
mod steady;
mod ties;

pub(crate) use by_index::target_at;
pub(crate) use choose::choose;
pub(crate) use meaning::Purpose;
pub(crate) use options::{Choice, Options};
pub(crate) use query::ElementQuery;
pub(crate) use sighting::{Chosen, Look, Sighting, check_enabled, needs_its_menu_open};
pub(crate) use steady::place_of;

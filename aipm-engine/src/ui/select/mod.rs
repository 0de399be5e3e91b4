//! Which element an action means, and whether it is ready.

pub(super) mod by_index;
pub(super) mod choose;
mod matches;
pub(super) mod meaning;
pub(super) mod options;
pub(super) mod query;
pub(super) mod readiness;
pub(super) mod sighting;
pub(super) mod steady;

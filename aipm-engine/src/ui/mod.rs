//! A window's contents in terms that belong to no platform, and all that is done with them
//! without I/O: folding, searching, outlining and telling differences.

mod model;
mod outline;
mod search;
mod text_diff;
mod tree_diff;
mod view;

pub(crate) use model::{Element, Presence, Role, States, Tree, union};
pub(crate) use outline::outline;
pub(crate) use search::{Filter, Purpose};
pub(crate) use text_diff::{Fingerprint, TextChange, join_lines};
pub(crate) use tree_diff::tree_changes;
pub(crate) use view::{Limits, View, node, shape};

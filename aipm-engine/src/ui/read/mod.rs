//! What a window holds: its text, its elements, their places, and what has changed.

pub(super) mod branches;
pub(super) mod contents;
pub(super) mod dialogs;
pub(super) mod filter;
pub(super) mod finding;
mod layout;
pub(super) mod nodes;
pub(super) mod outline;
pub(super) mod paths;
pub(super) mod places;
pub(super) mod sheet;
pub(super) mod terminals;
pub(super) mod text;
pub(super) mod tree_diff;
pub(super) mod values;
pub(super) mod view;
mod within;

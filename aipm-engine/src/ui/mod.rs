//! Reading windows and acting in them, the same way on every platform.

pub(crate) mod act;
mod app;
mod desktop;
mod diagnosis;
mod frames;
mod indexes;
mod layout;
mod nodes;
mod outline;
mod pairing;
mod places;
mod rules;
mod search;
mod text;
mod tree_diff;
mod values;
mod view;
mod window;

pub(crate) use desktop::{Desktop, Windows};
pub(crate) use diagnosis::{Check, diagnose};
pub(crate) use outline::outline;
pub(crate) use rules::Rules;
pub(crate) use search::Filter;
pub(crate) use tree_diff::{SeenTree, tree_changes};
pub(crate) use view::{Limits, View, node, shape};
pub(crate) use window::{AccessibleWindow, is_gone};

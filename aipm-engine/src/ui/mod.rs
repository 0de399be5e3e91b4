//! Reading windows and acting in them, the same way on every platform.

pub(crate) mod act;
mod app;
mod desktop;
mod diagnosis;
mod finding;
mod frames;
mod indexes;
mod last_action;
mod launch;
mod layout;
mod modal;
mod nodes;
mod outline;
mod pairing;
mod passwords;
mod places;
mod rows;
mod rules;
mod search;
mod text;
mod tree_diff;
mod values;
mod view;
mod window;

pub(crate) use desktop::{Desktop, Windows};
pub(crate) use diagnosis::{Check, diagnose};
pub(crate) use finding::empty_menus_note;
pub(crate) use launch::Launch;
pub(crate) use outline::outline;
pub(crate) use rules::Rules;
pub(crate) use search::Filter;
pub(crate) use text::WindowText;
pub(crate) use tree_diff::{SeenTree, tree_changes};
pub(crate) use view::{Limits, View, shape};
pub(crate) use window::{AccessibleWindow, is_gone, window_closed};

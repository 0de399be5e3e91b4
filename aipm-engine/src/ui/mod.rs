//! Reading windows and acting in them, the same way on every platform. Each folder uses only those
//! after it: `act`, `select`, `read`, `window`.

pub(crate) mod act;
mod diagnosis;
mod launch;
mod read;
mod rules;
mod select;
mod window;

pub(crate) use diagnosis::{Check, diagnose};
pub(crate) use launch::{Launch, launch};
pub(crate) use read::dialogs::{describe_dialog, dialog_says, hand_over};
pub(crate) use read::filter::Filter;
pub(crate) use read::finding::{empty_menus_note, find_elements, search_snapshot, with_texts};
pub(crate) use read::nodes::{
    MAX_CANDIDATES, add_paths, lengthen_values, nested_nodes, placed_nodes,
};
pub(crate) use read::outline::outline;
pub(crate) use read::places::element_at;
pub(crate) use read::sheet::{CellRange, snapshot_of_range};
pub(crate) use read::terminals::terminal_panes;
pub(crate) use read::text::{WindowText, read_text};
pub(crate) use read::tree_diff::{SeenTree, tree_changes};
pub(crate) use read::view::{Limits, View, shape};
pub(crate) use rules::Rules;
pub(crate) use select::by_index::target_at;
pub(crate) use select::meaning::Purpose;
pub(crate) use select::query::ElementQuery;
pub(crate) use select::readiness::{Readiness, Search, wait_until_ready};
pub(crate) use select::sighting::Sighting;
pub(crate) use window::accessible::{AccessibleWindow, is_gone, window_closed};
pub(crate) use window::desktop::{Desktop, Windows};
pub(crate) use window::known_dialogs::{Dialog, is_new_dialog};
pub(crate) use window::modal::snapshot_for_dialogs;
pub(crate) use window::quiet::Listener;

//! What a window holds: its text, its elements, their places, and what has changed.

mod at_point;
mod backdrop;
mod branches;
mod captions;
mod contents;
mod details;
mod dialogs;
mod filter;
mod finding;
mod gaps;
mod layout;
mod nodes;
mod outline;
mod paths;
mod places;
mod sheet;
mod styles;
mod terminals;
mod text;
mod tree_diff;
mod values;
mod view;
mod within;

pub(crate) use at_point::element_at;
pub(crate) use backdrop::{behind_backdrop, is_behind_backdrop};
pub(crate) use branches::with_branches;
pub(crate) use captions::{is_just_below, is_on_line, reads_from_the_right};
pub(crate) use contents::{Contents, compare_contents};
pub(crate) use details::add_details;
pub(crate) use dialogs::{OUTLINED, describe_dialog, dialog_says, hand_over};
pub(crate) use filter::Filter;
pub(crate) use finding::{
    ONLY_PAGES_IN_VIEW, all_hints, find_elements, search_snapshot, with_texts,
};
pub(crate) use gaps::{empty_menus_note, window_notes};
pub(crate) use nodes::{
    MAX_CANDIDATES, add_paths, detailed_nodes, lengthen_values, list_candidates, nested_nodes,
    placed_nodes,
};
pub(crate) use outline::{found_line, outline, outline_changes};
pub(crate) use paths::NameOrPath;
pub(crate) use places::{Hit, MIN_PIXELS, hit_test, screen_rects, visible_part};
pub(crate) use sheet::{CellRange, snapshot_of_range};
pub(crate) use terminals::terminal_panes;
pub(crate) use text::{WindowText, read_all_pages, read_text};
pub(crate) use tree_diff::{SeenTree, tree_changes};
pub(crate) use values::{Content, read_content, read_open_text, read_value};
pub(crate) use view::{Limits, View, shape};

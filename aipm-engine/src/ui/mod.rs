//! Reading windows and acting in them, the same way on every platform. Each folder uses only those
//! after it: `act`, `select`, `read`, `window`, `turns`.

pub(crate) mod act;
mod diagnosis;
mod launch;
mod read;
mod rules;
mod select;
mod turns;
mod window;

pub(crate) use diagnosis::{Check, diagnose};
pub(crate) use launch::{Launch, Shown, launch};
pub(crate) use read::{
    CellRange, Filter, Limits, MAX_CANDIDATES, ONLY_PAGES_IN_VIEW, SeenTree, View, WindowText,
    add_details, add_paths, describe_dialog, detailed_nodes, dialog_says, element_at,
    empty_menus_note, find_elements, found_line, hand_over, lengthen_values, outline, placed_nodes,
    read_all_pages, read_text, search_snapshot, shape, snapshot_of_range, terminal_panes,
    tree_changes, with_texts,
};
pub(crate) use rules::Rules;
pub(crate) use select::{ElementQuery, Look, Purpose, Sighting, target_at};
pub(crate) use turns::InputTurn;
pub(crate) use window::{
    AccessibleWindow, Desktop, Dialog, Listener, Looks, Windows, is_gone, is_new_dialog,
    snapshot_for_dialogs, window_closed,
};

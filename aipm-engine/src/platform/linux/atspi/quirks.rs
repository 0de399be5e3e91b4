//! What a toolkit does its own way, as data. The default is one that follows the protocol.

use std::time::Duration;

use crate::model::Role;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quirks {
    /// What its apps give as their `ToolkitName`.
    pub(super) names: &'static [&'static str],
    /// A variable that makes its apps join the bus, and one that keeps them from it.
    pub(super) switched_on_by: Option<&'static str>,
    pub(super) switched_off_by: Option<&'static str>,
    /// How the names begin of files that its apps load, if they join the bus only at their start.
    pub(super) loaded_files: &'static [&'static str],
    /// It shows web pages, builds its tree only once asked, and finds its controls' labels itself.
    pub(super) is_browser: bool,
    /// For how long it may take to carry out a click, or to report a change.
    pub(super) reporting_delay: Duration,
    /// It guesses what is at a point, and knows when it is asked again after this long.
    pub(super) hit_test_delay: Duration,
    /// So a browser's last tree holds for as long as it has sent no event.
    pub(super) reports_all_changes: bool,
    /// It sends no event when children of one object change places.
    pub(super) hides_moves: bool,
    /// It reports nothing of a page that nobody can see, until it is asked what is at a point there.
    pub(super) rests_when_hidden: bool,
    pub(super) bulk_list: BulkList,

    /// The roles that mean something else here.
    pub(super) roles: &'static [(atspi::Role, Role)],
    /// It may leave out `Showing`, and lists only what is.
    pub(super) visible_means_showing: bool,
    /// A dialog can be part of a window's tree.
    pub(super) has_inner_dialogs: bool,
    /// It does not mark a field with hidden text, but takes a field's lines from what it draws.
    pub(super) has_unmarked_passwords: bool,
    pub(super) chosen_option: ChosenOption,
    /// Lengths and places in a text count UTF-16 units, where others count bytes and characters.
    pub(super) counts_utf16: bool,

    /// It has rows between a table and its cells.
    pub(super) has_table_rows: bool,
    /// It calls a cell that is scrolled out of view invisible, like one in a hidden column.
    pub(super) hides_cells_out_of_view: bool,
    /// It may make a new object for a cell each time that it is asked.
    pub(super) remakes_cells: bool,
    /// It does not tell the app of anything but a tab that is selected through accessibility.
    pub(super) selects_only_tabs: bool,

    /// Its context menus are in no tree, and only its events tell of them.
    pub(super) has_unlisted_popups: bool,
    /// An open menu is a menu bar in a frame that has no name.
    pub(super) has_menus_in_frames: bool,
    /// A menu bar does not select the menu that is open, so its titles must be read to find it.
    pub(super) leaves_open_menu_unselected: bool,
    /// It calls a closed menu invisible, but not the items in it.
    pub(super) keeps_closed_items_visible: bool,
    /// A menu may count items that it no longer lists.
    pub(super) loses_menu_items: bool,

    /// It knows places only within a window, and none in a popup.
    pub(super) has_only_window_places: bool,
    /// What it says is at a point cannot be trusted, so it is not asked.
    pub(super) misses_points: bool,
    /// On X11 it gives places in scaled units, but takes points in the screen's pixels.
    pub(super) takes_points_in_pixels: bool,

    /// `activate` is a click on anything. Elsewhere it presses Enter in a field, and on a row it is
    /// a double click.
    pub(super) activate_is_click: bool,
    /// `toggle` lets go of a row that is selected.
    pub(super) toggle_deselects: bool,
    /// It may translate the names of actions, and puts the main one first.
    pub(super) translates_actions: bool,
}

/// What `Cache.GetItems` is good for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum BulkList {
    #[default]
    Usable,
    MiscountsChildren,
    /// `Collection` has the pages that came after it was filled.
    LacksLaterPages,
    Unusable,
}

/// Where a combo box tells which option it shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ChosenOption {
    #[default]
    SelectedChild,
    OwnName,
    Untold,
}

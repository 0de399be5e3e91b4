//! Which windows there are, the accessible frame of each, and what is remembered of their apps.

mod accessible;
mod app;
mod desktop;
mod frames;
mod indexes;
mod known_dialogs;
mod last_action;
mod looks;
mod modal;
mod pairing;
mod passwords;
mod quiet;
mod rows;
mod shell;
mod shifts;

pub(crate) use accessible::{AccessibleWindow, Target, element_gone, is_gone, window_closed};
pub(crate) use desktop::{Desktop, Windows};
pub(crate) use indexes::Identity;
pub(crate) use known_dialogs::{Dialog, is_new_dialog};
pub(crate) use last_action::{LastAction, controls_digest};
pub(crate) use looks::Looks;
pub(crate) use modal::{
    InnerDialog, check_not_blocked, check_takes_text, dialog_note, outer_refusal,
    snapshot_for_dialogs,
};
pub(crate) use quiet::Listener;
pub(crate) use rows::{is_row, marked_row, row, row_digest};
pub(crate) use shifts::{Place, Unsteady};

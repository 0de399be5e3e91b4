//! What agents may see and do: the person's settings, the gate, and what is masked.

mod clipboard;
mod document;
mod gate;
mod launch;
mod lent_dialogs;
mod notifications;
pub(crate) mod query_mask;
mod secrets;
pub(crate) mod settings;
pub(crate) mod terminal_choice;
mod turns;
mod typing;
pub(crate) mod window_choice;

pub(crate) use gate::Gate;
pub(crate) use launch::ENTRY_PREFIX;
pub(crate) use notifications::{NotificationWatch, withholds_event};
pub(crate) use secrets::{masked_command_line, masked_words};
pub(crate) use settings::{Settings, SettingsFiles};
pub(crate) use turns::{Claimant, Turn, Turns, Workplace};

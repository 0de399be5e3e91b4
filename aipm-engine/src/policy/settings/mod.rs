//! What the person has decided: whether agents may act and where, what is hidden, and the pause.
//!
//! The decisions are files in the data folder, so they hold with or without a running engine.
//! When one cannot be read, the answer is the stricter one.

mod asking;
mod decisions;
mod declined;
mod edit;
mod files;
mod password_managers;
mod private_desktop;
mod syntax;
mod temporary;
#[cfg(test)]
mod tests;

pub(super) use asking::begin_acting;
pub(crate) use asking::stop_actions;
pub(crate) use decisions::APP_TO_ALLOW;
pub(super) use decisions::refusal;
pub(crate) use decisions::{Settings, Shared, shell_word};
pub(crate) use edit::Change;
pub(super) use files::only_for_the_person;
pub(crate) use files::{SettingsFiles, can_be_allowed};
pub(crate) use password_managers::password_manager;
pub(crate) use private_desktop::{allow_here, persons_folder, share_settings};
pub(crate) use syntax::check_app_name;

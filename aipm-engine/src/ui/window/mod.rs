//! Which windows there are, the accessible frame of each, and what is remembered of their apps.

pub(super) mod accessible;
mod app;
pub(super) mod desktop;
mod frames;
pub(super) mod indexes;
pub(super) mod known_dialogs;
pub(super) mod last_action;
pub(super) mod modal;
mod pairing;
mod passwords;
pub(super) mod quiet;
pub(super) mod rows;
pub(super) mod shifts;

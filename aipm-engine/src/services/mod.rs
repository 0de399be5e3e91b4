//! What takes several reads or actions, and the state that all requests share.

pub(crate) mod act;
mod colour_watch;
mod excerpt;
pub(crate) mod find;
mod glances;
mod grep;
pub(crate) mod health;
pub(crate) mod jobs;
mod keys;
pub(crate) mod launch;
pub(crate) mod manage;
pub(crate) mod processes;
pub(crate) mod secrets;
mod state;
mod steps;
mod terminal_input;
mod terminal_text;
pub(crate) mod terminals;
pub(crate) mod text;
pub(crate) mod tree;
pub(crate) mod wait;
pub(crate) mod windows;

pub(crate) use state::{Call, State};

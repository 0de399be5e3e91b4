//! What the engine notices by itself, in memory only. Nothing is watched while paused.

mod cpu;
mod events;
mod files;
mod folders;
mod process_reader;
mod processes;
mod requests;
mod watchers;
mod windows;

pub(crate) use events::Events;
pub(crate) use files::PathStatus;
pub(crate) use process_reader::ProcessReader;
pub(crate) use requests::RequestLog;
pub(crate) use watchers::Observer;

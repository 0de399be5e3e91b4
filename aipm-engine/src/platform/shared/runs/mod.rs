//! What `aipm run` is on every system: a record of a command's lines, the service that gives them
//! out, and the engine's side of that. A platform adds the pseudo-terminal and the sockets.

mod history;
mod marks;
mod protocol;
mod recorder;
mod registry;
mod screen;
mod service;

pub(in crate::platform) use protocol::About;
pub(in crate::platform) use recorder::Recorder;
pub(in crate::platform) use registry::{Host, RunState, Runs};
pub(in crate::platform) use screen::Size;
pub(in crate::platform) use service::{Service, Socket};
#[cfg(target_os = "linux")]
pub(in crate::platform) use {marks::SUGGESTED, screen::redraw};

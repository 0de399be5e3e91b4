//! The seam between the engine and an operating system: small traits, and the neutral types that
//! they speak. An implementation only translates; the rules are written once, above it.

mod accessibility;
mod clipboard;
mod dialog;
mod input;
#[cfg(any(target_os = "linux", windows))]
mod key_bytes;
mod launcher;
mod load;
#[cfg(test)]
pub(crate) mod memory;
#[cfg(any(test, not(any(target_os = "linux", windows))))]
mod no_terminals;
mod notifications;
mod permit;
mod process_names;
mod processes;
mod prompts;
#[cfg(any(windows, target_os = "linux"))]
mod real_input;
#[cfg(any(target_os = "linux", windows))]
mod runs;
mod system;
mod terminals;
mod tray;
mod windows;

// A platform is a folder whose `Os` implements `System`, and one line here.
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "win32/mod.rs")]
mod native;

pub(crate) use accessibility::{AccessibleApp, Action, Answer, Edge, NumberRange, Scope, Snapshot};
pub(crate) use clipboard::ClipboardOffer;
pub(crate) use dialog::{Control, Dialog, Dialogs, OpenDialog, Pressed};
pub(crate) use input::{Button, HeldKeys, InputDevice, Press, Wheel};
pub(crate) use launcher::{Argument, Document, InstalledApp};
pub(crate) use native::Os;
pub(crate) use notifications::{Notification, Notifications};
pub(crate) use permit::{Permit, PermitIssuer};
pub(crate) use processes::{Owner, Process, Processes, Usage};
pub(crate) use system::{FileVersion, Platform, System};
pub(crate) use terminals::{Job, Panes, Reach, RunOptions, Terminal, TerminalSource, Transcript};
pub(crate) use tray::{ICON_SIZE, ItemId, ItemKind, MenuItem, Notice, Tray, TrayView, Trays};
pub(crate) use windows::{Existence, Window, WindowChange};

//! The seam between the engine and an operating system: small traits, and the neutral types that
//! they speak. An implementation only translates; the rules are written once, above it.

mod accessibility;
mod clipboard;
mod dialog;
mod input;
mod keyring;
mod launcher;
mod notifications;
mod permit;
mod private_desktop;
mod processes;
mod prompts;
mod system;
mod terminals;
mod tray;
mod windows;

// A platform is a folder that implements `Services`, `System`, `Dialogs` and `Trays` for `Os`.
#[cfg(target_os = "linux")]
mod linux;
#[cfg(all(unix, not(target_os = "linux")))]
mod macos;
#[cfg(test)]
pub(crate) mod memory;
#[cfg(windows)]
mod win32;

mod shared;

pub(crate) use accessibility::{
    AccessibleApp, Action, Answer, Edge, Kept, NumberRange, Offers, OtherPages, Scope, Snapshot,
};
pub(crate) use clipboard::{Clipboard, ClipboardOffer};
pub(crate) use dialog::{Control, Dialog, Dialogs, OpenDialog, Pressed};
pub(crate) use input::{Button, HeldKeys, Input, InputDevice, Press, Shielded, Wheel};
pub(crate) use keyring::{Keyring, Unlock};
pub(crate) use launcher::{Argument, Document, InstalledApp};
pub(crate) use notifications::{Notification, Notifications};
pub(crate) use permit::{Permit, PermitIssuer};
pub use private_desktop::PrivateDesktop;
pub(crate) use private_desktop::{DesktopKind, DesktopName, link_folder, no_private_desktop};
pub(crate) use processes::{Owner, Process, Processes, Usage};
pub(crate) use prompts::is_shell;
pub(crate) use system::{FileVersion, Os, Platform, Services, System};
pub(crate) use terminals::{
    Job, Panes, Reach, RunOptions, Terminal, TerminalSource, Terminals, Transcript,
};
pub(crate) use tray::{
    ICON_SIZE, IconUse, ItemId, ItemKind, MenuItem, Notice, Tray, TrayView, Trays,
};
pub(crate) use windows::{Existence, MissingExtension, Window, WindowChange};

//! The desktop of Windows: its windows and their controls, real input, the clipboard and the apps.

mod accessibility;
mod clipboard;
mod com_thread;
mod elevation;
mod environment;
mod errors;
mod events;
mod input;
mod keystrokes;
mod launcher;
mod packages;
mod programs;
mod spawn;
mod stack;
mod start_menu;
mod window_handle;
mod window_system;

pub(super) use accessibility::Automation;
pub(super) use clipboard::SystemClipboard;
pub(super) use input::RealInput;
pub(super) use keystrokes::{Stroke, strokes};
pub(super) use launcher::MenuLauncher;
pub(super) use window_handle::Handle;
pub(super) use window_system::Windows;

#![doc = include_str!("../README.md")]
// The back ends share helpers, which a build without all of them may not use.
#![cfg_attr(
    not(all(
        target_os = "linux",
        feature = "x11",
        feature = "sway",
        feature = "hyprland",
        feature = "niri",
        feature = "gnome",
        feature = "kde",
        feature = "portal",
        feature = "lock"
    )),
    allow(dead_code)
)]

#[cfg(all(target_os = "linux", feature = "gnome"))]
pub mod atspi;
#[cfg(all(
    target_os = "linux",
    any(feature = "gnome", feature = "kde", feature = "lock", feature = "portal")
))]
mod bus;
#[cfg(target_os = "linux")]
mod command;
mod data_home;
mod error;
#[cfg(target_os = "linux")]
pub mod parts;
#[cfg(all(target_os = "linux", feature = "portal"))]
pub mod portal;
mod private;
mod screen_lock;
mod session;
mod types;
#[cfg(all(windows, feature = "win32"))]
pub mod win32;
mod windows;
#[cfg(all(target_os = "linux", feature = "x11"))]
pub mod x11;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(all(target_os = "linux", feature = "gnome"))]
pub use crate::windows::GnomeExtension;
pub use crate::{
    data_home::data_home,
    error::{Error, ErrorKind, Result},
    private::{DesktopName, PrivateDesktop, PrivateDesktopBuilder},
    screen_lock::ScreenLock,
    session::Session,
    types::{Modifiers, Output, Placement, Rect, Window, WindowChange, WindowId},
    windows::{WindowSystem, WindowSystemKind},
};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

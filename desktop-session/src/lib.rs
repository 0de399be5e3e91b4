#![doc = include_str!("../README.md")]
// The back ends share helpers, which a build without all of them may not use.
#![cfg_attr(
    not(all(target_os = "linux", feature = "x11", feature = "sway", feature = "hyprland")),
    allow(dead_code)
)]

#[cfg(target_os = "linux")]
mod command;
mod error;
mod session;
mod types;
mod windows;
#[cfg(all(target_os = "linux", feature = "x11"))]
pub mod x11;

pub use crate::{
    error::{Error, ErrorKind, Result},
    session::Session,
    types::{Output, Placement, Rect, Window, WindowChange, WindowId},
    windows::{WindowSystem, WindowSystemKind},
};

//! Wayland compositors: `wlr-screencopy` where there is one, and otherwise the ScreenCast portal.

mod client;
mod copy;
mod layout;
#[cfg(feature = "portal")]
mod portal;
mod wlroots;

#[cfg(feature = "portal")]
pub(crate) use portal::ScreenCast;
pub(crate) use wlroots::spawn_wlroots;

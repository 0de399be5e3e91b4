//! Wayland compositors: `wlr-screencopy`, or else `ext-image-copy-capture`, or else the ScreenCast portal.

mod client;
mod copy;
mod image_copy;
mod layout;
#[cfg(feature = "portal")]
mod portal;
mod progress;
mod wlroots;

#[cfg(feature = "portal")]
pub(crate) use portal::ScreenCast;
pub(crate) use wlroots::spawn_wlroots;

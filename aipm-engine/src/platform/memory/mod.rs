//! A platform in memory, on which the rules above the seam are unit-tested, races included.

mod app;
mod clipboard;
mod desktop;
mod launcher;
mod notifications;
mod world;

pub(crate) use desktop::Memory;
pub(crate) use world::{APP, World};

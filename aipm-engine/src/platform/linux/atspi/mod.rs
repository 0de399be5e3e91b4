//! Accessibility through AT-SPI. `docs/aipm/desktops.md` lists what each toolkit does its own way.

mod actions;
mod app;
mod browser;
mod bulk;
mod bus;
mod collection_scan;
mod depth;
mod events;
mod firefox;
mod geometry;
mod grid;
mod gtk4;
mod konsole;
mod labels;
mod objects;
mod peer;
mod placement;
mod popups;
mod protocol;
mod registry;
mod roles;
mod stacks;
mod walk;

pub(super) use registry::Atspi;

//! Accessibility through AT-SPI. `docs/aipm/desktops.md` lists what each toolkit does its own way.

mod actions;
mod app;
mod bulk;
mod bus;
mod chromium;
mod collection_scan;
mod events;
mod geometry;
mod labels;
mod objects;
mod peer;
mod protocol;
mod registry;
mod roles;
mod walk;

pub(super) use registry::Atspi;

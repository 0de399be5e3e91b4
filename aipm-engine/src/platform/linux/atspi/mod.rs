//! Accessibility through AT-SPI, by which apps on Linux describe themselves over D-Bus.
//!
//! Only `toolkits` names a toolkit in code. The rest goes by its `Quirks`, and calls its `Toolkit`.

mod actions;
mod announcements;
mod app;
mod browser;
mod bulk;
mod bus;
mod collection_scan;
mod events;
mod geometry;
mod grid;
mod labels;
mod objects;
mod peer;
mod placement;
mod popups;
mod protocol;
mod quirks;
mod registry;
mod roles;
mod toolkit;
mod toolkits;
mod walk;

pub(super) use registry::Atspi;
pub(super) use toolkits::switch_on_accessibility;

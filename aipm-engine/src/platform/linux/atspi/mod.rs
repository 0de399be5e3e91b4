//! Accessibility through AT-SPI, by which apps on Linux describe themselves over D-Bus.
//!
//! Only `toolkits` names a toolkit in code. The rest goes by its `Quirks`, and calls its `Toolkit`.

mod actions;
mod announcements;
mod app;
mod at_login;
mod browser;
mod bulk;
mod bus;
mod changes;
mod collection;
mod collection_scan;
mod events;
mod flow;
mod formats;
mod geometry;
mod grid;
mod kept;
mod labels;
mod objects;
mod page_facts;
mod peer;
mod placement;
mod popups;
mod protocol;
mod quirks;
mod registry;
mod roles;
mod shell;
mod toolkit;
mod toolkits;
mod walk;

pub(super) use registry::Atspi;
pub(super) use toolkits::switch_on_accessibility;

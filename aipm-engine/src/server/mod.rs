//! Serving the API over HTTP and to this process, with one engine for each data folder.

mod answer;
mod direct;
mod embedded;
mod engine;
mod foreign;
mod guards;
mod handover;
mod http;
mod notifier;
mod on_demand;
mod place;

pub(crate) use embedded::engine_on;
pub use embedded::{Embedded, in_process, log, on_private_desktop};
pub use engine::{Engine, EngineBuilder};
pub(crate) use foreign::vendors_engine;
pub(crate) use on_demand::OnDemand;
pub(crate) use place::Place;

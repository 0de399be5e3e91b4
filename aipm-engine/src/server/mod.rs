//! Serving the API over HTTP, with one engine for each data folder.

mod embedded;
mod engine;
mod guards;
mod http;

pub use embedded::Embedded;
pub use engine::{Engine, EngineBuilder};

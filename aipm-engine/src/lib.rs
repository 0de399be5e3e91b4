//! An open Linux engine for the AI Process Manager API, which [`aipm_client`] speaks.
//!
//! It serves processes, windows, text and controls on loopback, to this user only, and acts in the
//! apps that the person has allowed. Most programs want [`Embedded`], which uses the running engine
//! or else starts one:
//!
//! ```no_run
//! # async fn run() -> aipm_client::Result<()> {
//! let aipm = aipm_client::Client::builder().locator(aipm_engine::Embedded::default()).build()?;
//! println!("{:?}", aipm.list_windows().await?);
//! # Ok(()) }
//! ```
//!
//! On macOS it serves what needs no desktop. On Windows, which has the vendor's engine, this crate
//! is empty.

#![cfg(unix)]

#[macro_use]
mod make;

mod audit;
mod cli;
mod controls;
mod cursors;
mod desktop;
mod embedded;
mod engine;
mod folder;
mod gate;
mod http;
mod ids;
mod lane;
mod matching;
mod observer;
mod pinned;
mod prose;
mod routes;
mod state;
mod store;
mod sync;
mod system;
mod ui;
mod window_choice;

pub use cli::main as command;
pub use embedded::Embedded;
pub use engine::{Engine, EngineBuilder};

/// What this engine calls itself.
const NAME: &str = "aipm-engine";

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(9147);
    proptest::test_runner::Config {
        cases: 1024,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

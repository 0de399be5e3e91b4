//! An open engine for the AI Process Manager API, which [`aipm_client`] speaks.
//!
//! It serves processes, windows, text and controls to this user only, and acts in the apps that the
//! person has allowed. Most programs need one function of it, [`in_process`], which gives a client
//! with the engine inside:
//!
//! ```no_run
//! # async fn run() -> aipm_client::Result<()> {
//! use aipm_client::{Role, Window};
//!
//! let aipm = aipm_engine::in_process()?;
//! let form = aipm.window(Window::titled("Sign up")).await?;
//! form.element(Role::Edit, "Name").fill("Ada").await?;
//! form.element(Role::Button, "Submit").click().await?;
//! form.wait_for_text("Submitted").await?;
//! # Ok(()) }
//! ```
//!
//! The project's tests run that on a real desktop. [`aipm_client`] has the guide to the calls.
//! [`on_private_desktop`] gives a client on a desktop of its own, for tests and where there is no
//! display.
//!
//! # One engine for all
//!
//! A data folder has one engine. Whichever program needs it first runs it, and serves the others
//! over loopback. When that program is done, another takes over, and its streams go on.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # for (name, value) in [("DISPLAY", ""), ("WAYLAND_DISPLAY", ""), ("DBUS_SESSION_BUS_ADDRESS", ""), ("AIPM_API", "")] {
//! #     unsafe { std::env::set_var(name, value) };
//! # }
//! # unsafe { std::env::set_var("AIPM_DATA_DIR", folder.path()) };
//! use aipm_client::{api::PostNote, blocking::Client};
//!
//! let host = Client::new(aipm_engine::in_process()?)?;
//! let guest = Client::new(aipm_engine::in_process()?)?;
//! assert_eq!(host.health_check()?.api_url, guest.health_check()?.api_url);
//!
//! let mut notes = guest.notes()?;
//! host.send(PostNote::new("over to you"))?;
//! drop(host);
//! assert_eq!(notes.next().unwrap()?.item().unwrap().text, "over to you");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Embedded`] does the same with another data folder or port, and [`Engine`] only serves.
//!
//! It is made for Linux. On Windows it is experimental, and on macOS it serves what needs no
//! desktop.

#![cfg_attr(target_os = "macos", allow(dead_code, reason = "it makes nothing of a desktop"))]

#[macro_use]
mod util;

// A request moves down this list, and no module imports one above it.
mod cli;

mod server;

mod routes;

mod services;

mod policy;

mod observer;
mod terminal;
mod ui;

mod store;

mod platform;

#[cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "for AT-SPI"))]
mod model;

#[cfg(test)]
mod tests;

pub use cli::{ToolReply, Tools, command, command_with, prepare_process};
pub use model::Secret;
pub use platform::PrivateDesktop;
pub use server::{Embedded, Engine, EngineBuilder, in_process, log, on_private_desktop};
pub use services::secrets::{add_secret, list_secrets, remove_secret};
pub use store::LogEntry;

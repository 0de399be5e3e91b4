//! The client, its handles and its streams, for programs without an async runtime.
//!
//! Each type has the methods of its namesake at the crate's root, and a stream is an iterator. A
//! call with options, or a list of steps, ends in `run()` where the async one is awaited.
//!
//! ```no_run
//! use aipm_client::{Role, Window, blocking::Client};
//!
//! let aipm = Client::from_env()?; // or `Client::new(aipm_engine::in_process()?)?`
//! aipm.window(Window::titled("Export"))?.element(Role::Button, "Start").click()?;
//! println!("{}", aipm.read_window(Window::titled("Export")).tail(1).run()?.text);
//! for line in aipm.window(Window::titled("render"))?.follow() {
//!     println!("{}", line?);
//! }
//! # Ok::<(), aipm_client::Error>(())
//! ```

#[macro_use]
mod mirror;

mod client;
mod handles;
mod subscription;

pub use client::Client;
pub use handles::{ElementLocator, WindowHandle};
pub use subscription::Subscription;

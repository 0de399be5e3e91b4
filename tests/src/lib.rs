//! What end-to-end tests and benchmarks run in: sandboxes, private desktops and an MCP client.
//!
//! ```no_run
//! use e2e::{Desktop, json};
//!
//! let desktop = Desktop::x11();
//! let app = desktop.open(&["xterm", "-T", "build"], "build");
//! let windows = desktop.aipm().call("list_windows", json!({}));
//! assert_eq!(windows["windows"][0]["hwnd"], app.window);
//! ```
//!
//! For Windows, the sandbox and the client are built as they are, and there is one desktop.
//!
//! Everything here panics when it fails, with the logs that explain why.

#![allow(clippy::unwrap_used, reason = "a harness fails the test that uses it")]

mod assertions;
mod binaries;
#[cfg(unix)]
mod canvas;
#[cfg(unix)]
mod desktop;
#[cfg(unix)]
mod hyprland;
mod mcp;
#[cfg_attr(windows, path = "os/windows.rs")]
#[cfg_attr(unix, path = "os/unix.rs")]
mod os;
#[cfg(unix)]
mod pir;
mod process;
#[cfg(unix)]
mod rerun;
mod sandbox;
#[cfg(unix)]
mod tmux;
mod wait;

pub use assertions::{assert_has, assert_says};
pub use binaries::{app, binary, example, workspace};
#[cfg(unix)]
pub use canvas::{BACKDROP, Canvas, Pointer};
#[cfg(unix)]
pub use desktop::{Answer, App, Desktop, Pace, Typist};
#[cfg(unix)]
pub use hyprland::{hyprland_client, hyprland_stand_in};
pub use mcp::{Mcp, Pending, Reply};
pub use os::*;
#[cfg(unix)]
pub use pir::Pir;
pub use process::Process;
#[cfg(unix)]
pub use rerun::is_rerun;
pub use sandbox::Sandbox;
pub use serde_json::{Value, json};
#[cfg(unix)]
pub use tmux::Tmux;
pub use wait::{WAIT_TIMEOUT, eventually, until};

//! The engine on Windows, through the built programs. `scripts/cross wine` runs these under Wine.

#![cfg(windows)]
#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod beside;
mod classic;
mod clipboard;
mod conformance;
mod consoles;
mod dotnet;
mod engines;
#[path = "../shared/files.rs"]
mod files;
#[path = "../shared/guards.rs"]
mod guards;
mod launching;
mod managing;
#[path = "../shared/notes.rs"]
mod notes;
mod own_ui;
mod processes;
mod provider;
mod run;
mod scene;
#[path = "../shared/served.rs"]
mod served;
mod shell;
#[path = "../shared/stored_data.rs"]
mod stored_data;
mod tree_size;
mod trees;
mod window_guards;

use served::{Served, aipm, aipm_command, aipm_json, each};

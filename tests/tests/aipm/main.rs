//! The engine and the `aipm` command, mostly without a desktop.

#[cfg(feature = "desktop")]
mod canary;
mod commands;
mod durability;
#[path = "../shared/files.rs"]
mod files;
#[path = "../shared/guards.rs"]
mod guards;
mod handover;
mod hyprland;
mod learning;
#[path = "../shared/notes.rs"]
mod notes;
mod other_users;
mod power_cut;
mod processes;
mod released_routes;
mod reruns;
mod run;
#[path = "../shared/served.rs"]
mod served;
mod setup;
#[path = "../shared/stored_data.rs"]
mod stored_data;
mod system;
mod terminals;

use served::{Served, aipm, aipm_command, aipm_json, ask, each};

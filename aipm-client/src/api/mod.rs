//! A request and a reply for every route.

mod actions;
mod clipboard;
mod engine;
mod events;
mod files;
mod health;
mod knowledge;
mod launch;
mod manage;
mod notes;
mod processes;
mod system;
mod telemetry;
mod text;
mod tree;
mod wait;
mod windows;

pub use actions::*;
pub use clipboard::*;
pub use engine::*;
pub use events::*;
pub use files::*;
pub use health::*;
pub use knowledge::*;
pub use launch::*;
pub use manage::*;
pub use notes::*;
pub use processes::*;
pub use system::*;
pub use telemetry::*;
pub use text::*;
pub use tree::*;
pub use wait::*;
pub use windows::*;

#![doc = include_str!("../README.md")]

mod arguments;
mod handler;
mod lifecycle;
mod logging;
mod outcome;
mod output;
mod schema;
mod server;
mod streams;
mod tool;

pub use outcome::Failure;
pub use server::Server;
pub use tool::{Call, Tool, ToolBuilder};

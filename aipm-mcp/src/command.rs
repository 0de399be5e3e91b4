//! The `aipm` command, which is installed with the server, and can call its tools.

mod adapter;
mod core_tools;
mod full_tools;
#[expect(dead_code, reason = "the command has all tools")]
mod profile;
mod short_steps;

use std::process::ExitCode;

use aipm_engine::{ToolReply, Tools};
use mcp_stdio::Server;
use serde_json::{Map, Value};

use crate::profile::Profile;

struct ServersTools(Server);

impl Tools for ServersTools {
    fn listing(&self) -> Vec<Value> {
        self.0.listing()
    }

    fn call(&self, name: &str, arguments: Map<String, Value>) -> Option<ToolReply<'_>> {
        Some(Box::pin(self.0.call(name, arguments, "aipm")?))
    }
}

fn main() -> ExitCode {
    aipm_engine::command_with(|client| Box::new(ServersTools(Profile::Full.server(client))))
}

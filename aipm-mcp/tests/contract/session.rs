//! The built server, one call at a time.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::stand_in::StandIn;

pub(crate) struct Session(Child);

/// A server that neither embeds an engine nor is told of one.
pub(crate) fn command() -> Command {
    let mut server = Command::new(env!("CARGO_BIN_EXE_aipm-mcp"));
    for name in ["AIPM_API", "AIPM_DATA_DIR", "AIPM_AGENT_NAME", "AIPM_MCP_PROFILE"] {
        server.env_remove(name);
    }
    server.env("AIPM_ENGINE", "off").stdin(Stdio::piped()).stdout(Stdio::piped());
    server
}

impl Session {
    pub(crate) fn with(engine: &StandIn) -> Self {
        Self::start(command().env("AIPM_API", &engine.url), "host")
    }

    pub(crate) fn start(command: &mut Command, client: &str) -> Self {
        let mut session = Self(command.spawn().unwrap());
        let info = json!({ "name": client, "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info });
        session.request("initialize", hello);
        session
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next();
        line.unwrap().unwrap().parse::<Value>().unwrap()["result"].take()
    }

    /// The tool's `structuredContent`, which has a `code` if and only if the call failed.
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let body = result["structuredContent"].take();
        assert_eq!(result["isError"] == true, body["code"].is_string(), "{body}");
        body
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.0.wait();
    }
}

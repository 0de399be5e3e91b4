//! MCP server that tells an agent about processes, windows, text and controls.

fn main() {}

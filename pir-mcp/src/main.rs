//! MCP server that tells an agent when part of the screen changes or stops.

fn main() {}

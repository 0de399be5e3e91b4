//! What an MCP server over stdio owes its clients.

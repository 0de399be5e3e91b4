//! An MCP server that tells an agent about processes, windows, text and controls.

mod adapter;
mod tools;

use std::error::Error;
use std::process::ExitCode;

use aipm_client::Client;
use clap::Parser;
use mcp_stdio::Server;

/// The desktop as structured state, as an MCP server on standard input and output.
#[derive(Parser)]
#[command(
    version,
    after_help = "Variables:
  AIPM_API         the URL of the engine to use
  AIPM_DATA_DIR    the engine's data folder
  AIPM_ENGINE=off  never run an engine inside this server
  AIPM_AGENT_NAME  this agent's name in the engine's logs"
)]
struct Cli {}

fn main() -> ExitCode {
    Cli::parse();
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("aipm-mcp: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<(), Box<dyn Error>> {
    #[cfg(all(feature = "engine", unix))]
    if wants_engine()? {
        let engine = aipm_engine::Embedded::default();
        let client = Client::builder().locator(engine.clone()).build()?;
        return Ok(server(client).on_exit(async move { engine.stop() }).serve()?);
    }
    Ok(server(Client::from_env()?).serve()?)
}

fn server(client: Client) -> Server {
    tools::server(adapter::Aipm(Box::leak(Box::new(client))))
}

#[cfg(all(feature = "engine", unix))]
fn wants_engine() -> Result<bool, String> {
    match std::env::var("AIPM_ENGINE").unwrap_or_default().trim().to_lowercase().as_str() {
        "" | "on" | "1" | "true" => Ok(true),
        "off" | "0" | "false" => Ok(false),
        other => Err(format!("AIPM_ENGINE is {other:?}: set it to `off`, or remove it")),
    }
}

//! An MCP server that tells an agent about processes, windows, text and controls.

mod adapter;
mod core_tools;
mod full_tools;
mod profile;
mod short_steps;

use std::error::Error;
use std::process::ExitCode;

use aipm_client::Client;
use clap::Parser;

use crate::profile::Profile;

/// The desktop as structured state, as an MCP server on standard input and output.
#[derive(Parser)]
#[command(
    version,
    after_help = "Variables:
  AIPM_API          the URL of the engine to use
  AIPM_DATA_DIR     the engine's data folder
  AIPM_DESKTOP      the name of a private desktop to work on, which is started if need be
  AIPM_ENGINE=off   never run an engine inside this server
  AIPM_AGENT_NAME   this agent's name in the engine's logs
  AIPM_MCP_PROFILE  the tools to offer: full (the default), core for eight that do
                    every job, or read for none that acts"
)]
struct Cli {}

fn main() -> ExitCode {
    // On Windows, the engine reads consoles through a second process of its program.
    #[cfg(all(feature = "engine", windows))]
    if std::env::args_os().nth(1).is_some_and(|word| word == "helper") {
        return aipm_engine::command();
    }
    Cli::parse();
    #[cfg(feature = "engine")]
    aipm_engine::prepare_process();
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("aipm-mcp: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<(), Box<dyn Error>> {
    let profile = Profile::from_env()?;
    // A model can read a reply of any shape.
    let client = Client::builder().allow_incomplete_replies();
    #[cfg(feature = "engine")]
    let engine = aipm_engine::Embedded::default();
    #[cfg(feature = "engine")]
    if wants_engine()? {
        let client = client.locator(engine.clone()).build()?;
        return Ok(profile.server(client).on_exit(async move { engine.stop() }).serve()?);
    }
    #[cfg(feature = "engine")]
    let is_private = aipm_client::Locator::is_exclusive(&engine);
    #[cfg(not(feature = "engine"))]
    let is_private = std::env::var_os("AIPM_DESKTOP").is_some_and(|name| !name.is_empty());
    // The engine that it would find works on the person's desktop.
    if is_private {
        return Err("on a private desktop this server needs its own engine: remove AIPM_ENGINE, \
                    or use a build with the feature `engine`"
            .into());
    }
    Ok(profile.server(client.build()?).serve()?)
}

#[cfg(feature = "engine")]
fn wants_engine() -> Result<bool, String> {
    match std::env::var("AIPM_ENGINE").unwrap_or_default().trim().to_lowercase().as_str() {
        "" | "on" | "1" | "true" => Ok(true),
        "off" | "0" | "false" => Ok(false),
        other => Err(format!("AIPM_ENGINE is {other:?}: set it to `off`, or remove it")),
    }
}

//! An MCP server that tells an agent when part of the screen changes or stops.

mod advice;
mod arguments;
mod doctor;
mod setup;
mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use pir_core::Sensor;

/// A motion sensor for the screen, as an MCP server on standard input and output.
#[derive(Parser)]
#[command(version, after_help = "Settings are PIR_* variables, which the README lists.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Check that capture works here, and print a client configuration
    Doctor,
    /// On GNOME and KDE, choose the monitors to share
    Setup,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    #[cfg(unix)]
    forbid_core_dumps();
    let outcome = match (Sensor::from_env(), cli.command) {
        (Err(error), _) => Err(format!("{error}. {}", error.next_action())),
        (Ok(sensor), Some(Command::Doctor)) => block_on(doctor::run(&sensor)),
        (Ok(sensor), Some(Command::Setup)) => block_on(setup::run(&sensor)),
        (Ok(sensor), None) => {
            tools::server(Box::leak(Box::new(sensor))).serve().map_err(|error| error.to_string())
        }
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|problem| {
        eprintln!("pir-mcp: {problem}");
        ExitCode::FAILURE
    })
}

/// A dump of this process, or of a capture command, would put a frame on the disk.
#[cfg(unix)]
fn forbid_core_dumps() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    // Lowering a limit is always allowed.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
}

fn block_on(command: impl Future<Output = Result<(), String>>) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| error.to_string())?.block_on(command)
}

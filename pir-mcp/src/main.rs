//! An MCP server that tells an agent when part of the screen changes or stops.

mod advice;
mod arguments;
mod core_dumps;
mod doctor;
mod setup;
mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use pir_core::{Sensor, blocking};

/// A motion sensor for the screen, as an MCP server on standard input and output.
#[derive(Parser)]
#[command(
    version,
    after_help = "Settings are PIR_* variables, which the README lists.
AIPM_DESKTOP=NAME watches the private desktop of that name, and starts it if need be."
)]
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
    core_dumps::forbid();
    run(cli.command).map(|()| ExitCode::SUCCESS).unwrap_or_else(|problem| {
        eprintln!("pir-mcp: {problem}");
        ExitCode::FAILURE
    })
}

fn run(command: Option<Command>) -> Result<(), String> {
    let explain = |error: pir_core::Error| format!("{error}. {}", error.next_action());
    match command {
        Some(Command::Doctor) => doctor::run(&blocking::Sensor::from_env().map_err(explain)?),
        Some(Command::Setup) => setup::run(&blocking::Sensor::from_env().map_err(explain)?),
        None => {
            let sensor = Box::new(Sensor::from_env().map_err(explain)?);
            tools::server(Box::leak(sensor)).serve().map_err(|error| error.to_string())
        }
    }
}

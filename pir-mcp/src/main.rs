//! An MCP server that tells an agent when part of the screen changes or stops.

mod arguments;
mod doctor;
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
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match (Sensor::from_env(), cli.command) {
        (Err(error), _) => Err(format!("{error}. {}", error.next_action())),
        (Ok(sensor), Some(Command::Doctor)) => doctor::run(&sensor),
        (Ok(sensor), None) => {
            tools::server(Box::leak(Box::new(sensor))).serve().map_err(|error| error.to_string())
        }
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|problem| {
        eprintln!("pir-mcp: {problem}");
        ExitCode::FAILURE
    })
}

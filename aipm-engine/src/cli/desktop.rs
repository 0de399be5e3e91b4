//! `aipm desktop`.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use aipm_client::Result;

use super::ask::app_name;
use crate::platform::{DesktopKind, Os, Services};
use crate::server::engine_on;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Let agents act in this app, on this desktop only
    #[arg(long, value_name = "APP", value_parser = app_name)]
    allow: Vec<String>,
    #[command(flatten)]
    kind: DesktopKind,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(Options { allow, kind, command }: Options) -> Result<ExitCode> {
    let desktop = kind.start()?;
    // It runs for the whole command, so that programs with only a client are served too.
    let _engine =
        engine_on(&desktop, &Vec::from_iter(allow.iter().map(String::as_str)))?.start()?;

    let (program, arguments) = (&command[0], &command[1..]);
    Ok(Os::run_in_foreground(desktop.command(program).args(arguments)).unwrap_or_else(|error| {
        eprintln!("aipm: cannot run {}: {error}", program.display());
        ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
    }))
}

//! The `aipm` command, which is installed with the server.

use std::process::ExitCode;

#[cfg(unix)]
fn main() -> ExitCode {
    aipm_engine::command()
}

#[cfg(not(unix))]
fn main() -> ExitCode {
    eprintln!(
        "aipm: the open engine does not run on Windows. Use AIProcessManager.exe and its tray menu."
    );
    ExitCode::from(2)
}

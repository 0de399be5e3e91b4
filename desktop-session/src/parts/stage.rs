//! Where the parts run, and waiting for one to be ready.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::PathBuf,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use crate::{Error, ErrorKind, Result};

/// A part is up within a second. This allows for a machine that is swapping.
const START_TIMEOUT: Duration = Duration::from_secs(100);

/// The environment in which the parts run. Its `XDG_RUNTIME_DIR` must be a folder of its own.
pub trait Stage {
    /// A running part.
    type Process: Process;

    /// The value that [`command`](Self::command) gives a variable.
    fn variable(&self, name: &str) -> Option<OsString>;

    /// Sets a variable for the commands that are made from now on.
    fn set_variable(&mut self, name: &str, value: &OsStr);

    /// A command with this stage's variables.
    fn command(&self, program: &str) -> Command;

    /// Starts a command in the background, and keeps what it prints.
    ///
    /// # Errors
    ///
    /// If it cannot be started.
    fn start(&self, command: &mut Command) -> io::Result<Self::Process>;
}

/// A program that a [`Stage`] has started.
pub trait Process {
    /// What it has printed so far, on both streams.
    fn output(&self) -> String;

    /// Whether it has exited.
    fn has_ended(&mut self) -> bool;
}

/// Starts a command, and asks `is_ready` until that says yes.
pub(super) fn start_until<S: Stage>(
    stage: &S,
    command: &mut Command,
    mut is_ready: impl FnMut(&S::Process) -> bool,
) -> Result<S::Process> {
    let program = command.get_program().display().to_string();
    let mut process = stage.start(command).map_err(|error| cannot_start(&program, error))?;
    let started = Instant::now();
    while !is_ready(&process) {
        let outcome = if process.has_ended() {
            "it exited"
        } else if started.elapsed() > START_TIMEOUT {
            "it never got ready"
        } else {
            thread::sleep((started.elapsed() / 20).max(Duration::from_millis(2)));
            continue;
        };
        let output = process.output();
        let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let last = lines[lines.len().saturating_sub(4)..].join(" ");
        return Err(cannot_start(&program, format!("{outcome}, after printing {last:?}")));
    }
    Ok(process)
}

pub(super) fn runtime_dir(stage: &impl Stage) -> Result<PathBuf> {
    let folder = stage.variable("XDG_RUNTIME_DIR").map(PathBuf::from);
    folder.ok_or_else(|| cannot_start("a desktop", "XDG_RUNTIME_DIR is not set"))
}

pub(crate) fn cannot_start(what: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::CannotStart, format!("cannot start {what}: {cause}"))
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let filled = rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty());
    filled.map(|_| bytes).map_err(|error| cannot_start("a desktop", error))
}

//! Starts the processes that a run needs for itself, as `aipm helper -- JOB`.

use std::io;
use std::process::Command;

pub(super) const SUBCOMMAND: [&str; 2] = ["helper", "--"];

pub(super) fn command(job: &str) -> io::Result<Command> {
    // An upgrade may have replaced the file during a long run. The link still works then, but it
    // would have the process listed as `exe`.
    let program = Some(std::env::current_exe()?).filter(|path| path.exists());
    let mut command = Command::new(program.unwrap_or_else(|| "/proc/self/exe".into()));
    command.args(SUBCOMMAND).arg(job);
    Ok(command)
}

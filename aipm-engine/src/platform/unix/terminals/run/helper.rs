//! The processes that a run starts for itself, as `aipm helper -- JOB`.

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode};

use super::{drain, leader, start};

pub(super) const SUBCOMMAND: [&str; 2] = ["helper", "--"];

pub(super) fn command(job: &str) -> io::Result<Command> {
    // An upgrade may have replaced the file during a long run. The link still works then, but it
    // would have the process listed as `exe`.
    let program = Some(std::env::current_exe()?).filter(|path| path.exists());
    let mut command = Command::new(program.unwrap_or_else(|| "/proc/self/exe".into()));
    command.args(SUBCOMMAND).arg(job);
    Ok(command)
}

pub(in crate::platform) fn helper(arguments: &[OsString]) -> io::Result<ExitCode> {
    match arguments {
        [job] if job == drain::JOB => drain::copy(),
        [job, outer, device, words @ ..] if job == leader::JOB => {
            leader::lead(outer, device, words)
        }
        [job, device, program, arguments @ ..] if job == start::JOB => {
            start::exec(device, Command::new(program).args(arguments))
        }
        _ => Err(io::Error::other("only `aipm run` starts this")),
    }
}

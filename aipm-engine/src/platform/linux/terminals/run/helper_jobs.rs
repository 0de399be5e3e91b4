//! What `aipm helper -- JOB` does.

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode};

use super::{drain, leader, start};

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

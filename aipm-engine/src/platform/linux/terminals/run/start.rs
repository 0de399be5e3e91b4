//! The process that takes the pseudo-terminal's foreground, and then becomes the command.
//!
//! If the leader gave the foreground to a command that already runs, Ctrl-C and Ctrl-Z could come
//! first and miss it. Nor can this be done within the leader's `spawn`, which would not return if
//! Ctrl-Z stopped the child there.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitCode};

use nix::sys::signal::SigSet;
use rustix::process::getpgrp;
use rustix::termios::tcsetpgrp;

use super::helper;

pub(super) const JOB: &str = "start";

/// The caller must hold `SIGTTOU` back: the child inherits that, and is in the background at first.
pub(super) fn spawn(device: &OsStr, words: &[OsString]) -> io::Result<Child> {
    helper::command(JOB)?.arg(device).args(words).process_group(0).spawn()
}

/// Returns only if the command cannot be run.
pub(super) fn exec(device: &OsStr, command: &mut Command) -> io::Result<ExitCode> {
    tcsetpgrp(File::open(device)?, getpgrp())?;
    SigSet::empty().thread_set_mask()?;
    let error = command.exec();
    eprintln!("aipm: cannot run {}: {error}", command.get_program().display());
    Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }))
}

//! The process that goes on copying one stream after the run has ended, for the programs that the
//! command left running. Without a reader, their next write would fail.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{ExitCode, Stdio};

use nix::sys::signal::SigSet;
use nix::sys::signal::Signal::{SIGHUP, SIGTTOU};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::termios::{OptionalActions, OutputModes, tcgetattr, tcsetattr};

use super::helper;
use super::writing::write_all;

pub(super) const JOB: &str = "drain";

/// It holds no other stream, and ends when either side of this one closes.
pub(super) fn start(from: &File, to: Option<File>) -> io::Result<()> {
    // The person's terminal translates line ends itself again.
    if let Ok(mut mode) = tcgetattr(from) {
        mode.output_modes.remove(OutputModes::OPOST);
        tcsetattr(from, OptionalActions::Now, &mode)?;
    }
    rustix::io::ioctl_fionbio(from, false)?;
    let mut command = helper::command(JOB)?;
    command.stdin(from.try_clone()?).stdout(to.map_or_else(Stdio::null, Stdio::from));
    // In a group of its own, it gets none of the signals that are meant for a job.
    command.stderr(Stdio::null()).current_dir("/").process_group(0).spawn().map(drop)
}

pub(super) fn copy() -> io::Result<ExitCode> {
    SigSet::from_iter([SIGHUP, SIGTTOU]).thread_set_mask()?;
    let mut from = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let to = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let mut buffer = vec![0; 16 << 10];
    loop {
        let mut both = [PollFd::new(&from, PollFlags::IN), PollFd::new(&to, PollFlags::empty())];
        retry_on_intr(|| poll(&mut both, None))?;
        // When the person's terminal or the pipe's reader goes, the writers must learn of it.
        let has_reader = both[1].revents().is_empty();
        match has_reader.then(|| from.read(&mut buffer)) {
            Some(Ok(count @ 1..)) => write_all(&to, &buffer[..count], None)?,
            _ => return Ok(ExitCode::SUCCESS),
        }
    }
}

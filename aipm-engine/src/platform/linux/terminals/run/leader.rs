//! The process between `aipm run` and its command, which leads the pseudo-terminal's session.
//!
//! The command cannot be the leader itself: the kernel ignores Ctrl-Z in a group that has no
//! parent in its session.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::process::{Command, ExitCode};
use std::time::Duration;

use aipm_client::Pid;
use nix::sys::signal::Signal::{
    SIGCHLD, SIGCONT, SIGHUP, SIGSTOP, SIGTERM, SIGTSTP, SIGTTOU, SIGUSR1, SIGUSR2,
};
use rustix::fs::{Mode, OFlags};
use rustix::process::{self, getpgrp, getppid, ioctl_tiocsctty, setsid};
use rustix::termios::{
    LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr, tcsetpgrp, ttyname,
};

use super::helper::{self, SUBCOMMAND};
use super::outer_terminal::OuterTerminal;
use super::signals::{self, State};
use super::start;
use crate::platform::linux::terminals::process_tree::parent;
use crate::util::Deadline;

pub(super) const JOB: &str = "lead";
/// Stands for the person's terminal where there is none.
const UNATTENDED: &str = "unattended";

/// Its arguments are the person's terminal, the pseudo-terminal and the command.
pub(super) fn command(
    device: &File,
    outer: Option<&OuterTerminal>,
    words: Vec<OsString>,
) -> io::Result<Command> {
    let name = |file| ttyname(file, []).map(|name| OsString::from_vec(name.into_bytes()));
    let outer = outer.map_or(Ok(UNATTENDED.into()), |outer| name(&outer.file))?;
    let mut command = helper::command(JOB)?;
    command.args([outer, name(device)?]).args(words);
    Ok(command)
}

pub(in crate::platform) fn is_unattended() -> bool {
    let sign = format!("\0{}\0{JOB}\0{UNATTENDED}\0", SUBCOMMAND.join("\0"));
    std::iter::successors(parent(Pid(std::process::id())), |&pid| parent(pid)).any(|pid| {
        std::fs::read(format!("/proc/{pid}/cmdline"))
            .is_ok_and(|it| String::from_utf8_lossy(&it).contains(&sign))
    })
}

pub(super) fn lead(outer: &OsStr, device: &OsStr, words: &[OsString]) -> io::Result<ExitCode> {
    let run = getppid();
    setsid()?;
    let terminal = File::options().read(true).write(true).open(device)?;
    ioctl_tiocsctty(&terminal)?;
    let usual_mode = tcgetattr(&terminal)?;

    // Until the command has the foreground, the signals of keys come here, and are passed on.
    let held = signals::hold(&[SIGTTOU])?;
    let command = Pid(start::spawn(device, words)?.id());

    let mut signal = SIGCHLD;
    let ending = loop {
        match signal {
            SIGCHLD => match signals::state_of(command)? {
                State::Running => {}
                State::Ended(ending) => break ending,
                State::Stopped(by) if outer == UNATTENDED && by == SIGSTOP as i32 => {}
                State::Stopped(_) => {
                    if outer != UNATTENDED {
                        signals::send(Pid(std::process::id()), SIGSTOP);
                    }
                    signals::send_to_group(command, SIGCONT);
                }
            },
            SIGTTOU => {}
            SIGTSTP if outer == UNATTENDED => {}
            SIGTERM | SIGUSR1 | SIGUSR2 => signals::send(command, signal),
            _ => signals::send_to_group(command, signal),
        }
        if signal == SIGHUP && outer != UNATTENDED {
            restore_after_kill(outer, run, &usual_mode);
        }
        signal = held.wait()?;
    };
    // Or else what the command left running would be hung up on when this process ends.
    let _ = tcsetpgrp(&terminal, getpgrp());
    Ok(ending.pass_on())
}

/// Restores the person's terminal if `aipm run` was killed and no shell has done so.
fn restore_after_kill(outer: &OsStr, run: Option<process::Pid>, usual_mode: &Termios) {
    // A dying process hangs up a moment before its children get another parent.
    let mut deadline = Deadline::after(Duration::from_millis(100));
    while getppid() == run && deadline.pause_blocking() {}
    if getppid() != run
        && let Ok(terminal) = rustix::fs::open(outer, OFlags::RDWR | OFlags::NOCTTY, Mode::empty())
        && tcgetattr(&terminal).is_ok_and(|now| !now.local_modes.contains(LocalModes::ISIG))
    {
        let _ = tcsetattr(&terminal, OptionalActions::Now, usual_mode);
    }
}

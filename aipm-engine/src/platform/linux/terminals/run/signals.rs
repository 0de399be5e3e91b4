//! Passing signals to a child, and its end to our parent.

use std::io;
use std::process::ExitCode;

use aipm_client::Pid;
use nix::sys::signal::Signal::{
    self, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2,
};
use nix::sys::signal::{SigSet, kill, killpg, raise};
use nix::unistd;
use rustix::process::{self, Resource, Rlimit, WaitOptions};

pub(super) enum State {
    Running,
    Stopped(i32),
    Ended(Ending),
}

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Code(i32),
    Signal(i32),
}

/// Holds these back, with those that are passed on and `SIGCHLD`, to be waited for in turn.
pub(super) fn hold(more: &[Signal]) -> io::Result<SigSet> {
    let usual = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2];
    let held: SigSet = usual.iter().chain(more).copied().collect();
    held.thread_block()?;
    Ok(held)
}

/// The process may have ended meanwhile, which is no failure.
pub(super) fn send(process: Pid, signal: Signal) {
    let _ = kill(unistd::Pid::from_raw(process.0.cast_signed()), signal);
}

pub(super) fn send_to_group(group: Pid, signal: Signal) {
    let _ = killpg(unistd::Pid::from_raw(group.0.cast_signed()), signal);
}

/// Stops our job as Ctrl-Z would have, and returns when it is resumed.
pub(super) fn suspend() {
    let stop = SigSet::from(SIGTSTP);
    let _ = stop.thread_unblock();
    send_to_group(Pid(0), SIGTSTP);
    let _ = stop.thread_block();
}

pub(super) fn state_of(child: Pid) -> io::Result<State> {
    let child = process::Pid::from_raw(child.0.cast_signed());
    let Some((_, status)) = process::waitpid(child, WaitOptions::NOHANG | WaitOptions::UNTRACED)?
    else {
        return Ok(State::Running);
    };
    let ending =
        status.exit_status().map(Ending::Code).or(status.terminating_signal().map(Ending::Signal));
    Ok(ending.map_or(State::Stopped(status.stopping_signal().unwrap_or(0)), State::Ended))
}

impl Ending {
    /// As a shell gives it.
    pub(super) fn code(self) -> i32 {
        match self {
            Self::Code(code) => code,
            Self::Signal(signal) => 128 + signal,
        }
    }

    /// Ends this process the same way. A shell's loop stops at Ctrl-C only if its child died of it.
    pub(super) fn pass_on(self) -> ExitCode {
        if let Self::Signal(number) = self
            && let Ok(signal) = Signal::try_from(number)
        {
            let _ =
                process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            let _ = SigSet::from(signal).thread_unblock();
            // Rust's guard against stack overflows takes the first SIGSEGV.
            let _ = raise(signal).and(raise(signal));
        }
        ExitCode::from(self.code() as u8)
    }
}

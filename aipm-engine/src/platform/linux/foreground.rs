//! Running a command as if it stood in this process's place.

use std::fs::File;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use procfs::process::Process;
use rustix::process::{Pid, Signal, getpgrp, kill_process};
use rustix::termios::tcgetpgrp;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

pub(super) fn run(command: &mut Command) -> io::Result<ExitCode> {
    // Under `nohup`, the command must go on ignoring what this process was told to.
    let ignored = Process::myself().and_then(|own| own.status()).map_or(0, |status| status.sigign);
    let passed_on = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter();
    let passed_on = passed_on.filter(|signal| ignored & (1 << (signal - 1)) == 0);
    let mut signals = Signals::new(passed_on.chain([SIGCHLD]))?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            let code = status.code().or(status.signal().map(|signal| 128 + signal));
            return Ok(ExitCode::from(code.unwrap_or(1) as u8));
        }
        let is_for_command = |&signal: &i32| match signal {
            SIGCHLD => false,
            // The terminal has sent these to the command too, and a second often means "quit".
            SIGINT | SIGQUIT => !has_terminal(),
            _ => true,
        };
        for signal in signals.wait().filter(is_for_command).filter_map(Signal::from_named_raw) {
            let _ = kill_process(Pid::from_child(&child), signal);
        }
    }
}

fn has_terminal() -> bool {
    File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
}

//! `aipm run`: a command on a pseudo-terminal of ours, passed through and recorded.
//!
//! ```text
//! person's terminal ── aipm run ── pseudo-terminal ── aipm helper ── the command
//!                         └── socket ── engine
//! ```

mod drain;
mod helper;
mod helper_jobs;
mod leader;
mod outer_terminal;
mod signals;
mod start;
mod streams;
mod writing;

use std::fs::File;
use std::io;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::SystemTime;

use aipm_client::Pid;
use nix::sys::signal::SigSet;
use nix::sys::signal::Signal::{SIGCHLD, SIGCONT, SIGHUP, SIGTERM, SIGTTIN, SIGWINCH};
use rustix::termios::{Winsize, tcsetwinsize};

pub(in crate::platform) use self::helper_jobs::helper;
pub(in crate::platform) use self::leader::is_unattended;
use self::outer_terminal::OuterTerminal;
use self::signals::{Ending, State};
use self::streams::Streams;
use crate::platform::RunOptions;
use crate::platform::shared::runs::{About, Recorder, Service, Size};

pub(in crate::platform) fn run(options: RunOptions<'_>) -> io::Result<ExitCode> {
    // Our parent may ignore SIGCHLD, and we would then never learn of the end.
    signal_hook::flag::register(SIGCHLD as i32, Arc::default())?;
    // Before any thread starts, so that this one gets them all.
    let signals = signals::hold(&[SIGWINCH, SIGCONT, SIGTTIN])?;
    let outer = OuterTerminal::find().map(Arc::new);
    let size = outer_terminal::size(outer.as_deref());
    let pty =
        rustix_openpty::openpty(outer.as_deref().and_then(OuterTerminal::usual_mode), Some(&size))?;
    let (controller, device) = (Arc::new(File::from(pty.controller)), File::from(pty.user));
    rustix::io::ioctl_fionbio(&*controller, true)?;

    let mut command = leader::command(&device, outer.as_deref(), options.command)?;
    let streams = Streams::connect(&mut command, &device, outer.clone(), options.awaits_keys)?;
    let leader = Pid(command.spawn()?.id());
    // It holds copies of the command's streams, which would keep them open.
    drop(command);
    let about = About {
        pid: Pid(std::process::id()),
        leader,
        title: options.title,
        started: SystemTime::now(),
        is_attended: outer.is_some(),
        takes_keys: streams.takes_keys,
        window: None,
    };
    let recorder = Arc::new(Recorder::new(about, in_cells(size)));
    let keyboard = controller.clone();
    let service = Service::<UnixStream>::start(options.data_dir, &recorder, move |keys, limit| {
        writing::write_all(&keyboard, keys, Some(limit)).is_ok()
    });
    // Before any output, which the terminal must not translate a second time.
    outer.iter().for_each(|outer| _ = outer.take());
    let mut still_open = Vec::new();
    let ending = streams.pass_output(controller.clone(), recorder.clone()).and_then(|output| {
        if let Some(outer) = outer.clone() {
            let (controller, recorder) = (controller.clone(), recorder.clone());
            thread::spawn(move || outer.pass_keys(&controller, &recorder));
        }
        let ending =
            pass_signals(signals, outer.as_deref(), &controller, &recorder, options.is_shell)?;
        drop(device);
        still_open = output.finish();
        Ok(ending)
    });
    if let Some(outer) = &outer {
        outer.leave((!matches!(ending, Ok(Ending::Code(_)))).then(|| recorder.undoing_modes()));
    }
    for stream in still_open {
        recorder.note_outlived();
        if let Err(error) = stream.leave_open() {
            eprintln!("aipm: a program that the command left running has lost its output: {error}");
        }
    }
    let ending = ending?;
    recorder.end(ending.code());
    service.into_iter().for_each(Service::hand_over);
    Ok(ending.pass_on())
}

fn in_cells(size: Winsize) -> Size {
    Size { rows: size.ws_row, columns: size.ws_col }
}

/// Returns when the leader has ended.
fn pass_signals(
    held: SigSet,
    outer: Option<&OuterTerminal>,
    controller: &File,
    recorder: &Recorder,
    is_shell: bool,
) -> io::Result<Ending> {
    let leader = recorder.about.leader;
    loop {
        match held.wait()? {
            SIGCHLD => match signals::state_of(leader)? {
                State::Running => {}
                State::Ended(ending) => return Ok(ending),
                State::Stopped(_) => {
                    outer.iter().for_each(|outer| outer.give_back_during(signals::suspend));
                    signals::send(leader, SIGCONT);
                }
            },
            // The size may also have changed while this process was stopped.
            SIGWINCH | SIGCONT | SIGTTIN => {
                let size = outer_terminal::size(outer);
                recorder.resize(in_cells(size));
                tcsetwinsize(controller, size)?;
            }
            // A shell ignores SIGTERM, and whoever sends it means this process to end.
            SIGTERM if is_shell => signals::send(leader, SIGHUP),
            signal => signals::send(leader, signal),
        }
    }
}

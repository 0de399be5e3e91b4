//! `aipm run`: a command on a pseudo-console of ours, passed through and recorded.
//!
//! ```text
//! person's console ── aipm run ── pseudo-console ── aipm helper ── the command
//!                         └── socket ── engine
//! ```

mod leader;
mod outer_console;
mod pseudo_console;
mod streams;

use std::io::{self, Write};
use std::net::TcpStream;
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aipm_client::Pid;

pub(in crate::platform) use self::leader::{JOB, is_unattended, lead};
use self::outer_console::OuterConsole;
use self::pseudo_console::PseudoConsole;
use self::streams::{Relay, Streams};
use crate::platform::RunOptions;
use crate::platform::shared::runs::{About, Recorder, Service, Size};
use crate::platform::win32::user::is_elevated;

const DEFAULT_SIZE: Size = Size { rows: 30, columns: 120 };
/// A console tells of a new size only among its keys, which are passed on as text.
const RESIZE_INTERVAL: Duration = Duration::from_millis(100);

pub(in crate::platform) fn run(options: RunOptions<'_>) -> io::Result<ExitCode> {
    let outer = OuterConsole::take()?;
    let size_now = || outer.as_ref().and_then(OuterConsole::size).unwrap_or(DEFAULT_SIZE);
    let mut size = size_now();
    let (console, keyboard, output) = PseudoConsole::new(size)?;
    let keyboard = Arc::new(keyboard);
    let Streams { theirs, pipes, takes_keys } =
        Streams::connect(outer.is_some(), options.awaits_keys)?;
    let leader = console.start(&leader::command(outer.is_some(), &theirs, options.command)?)?;
    // They would keep the pipes open.
    drop(theirs);
    // Any program of this user could otherwise type into an administrator's shell.
    let takes_keys = takes_keys && !is_elevated();
    let about = About {
        pid: Pid(process::id()),
        leader: leader.pid,
        title: options.title,
        started: SystemTime::now(),
        is_attended: outer.is_some(),
        takes_keys,
        window: outer.as_ref().and_then(OuterConsole::window),
    };
    let (recorder, agents_keyboard) = (Arc::new(Recorder::new(about, size)), keyboard.clone());
    let service = Service::<TcpStream>::start(options.data_dir, &recorder, move |keys, _| {
        takes_keys && (&*agents_keyboard).write_all(keys).is_ok()
    });

    let screen = outer.as_ref().map(|outer| outer.connect(&keyboard, &recorder)).transpose()?;
    let drawing = Relay::of_console(output, screen, keyboard, &recorder);
    let pipes: Vec<_> =
        pipes.into_iter().map(|(from, to)| Relay::of_pipe(from, to, &recorder)).collect();
    let code = loop {
        if let Some(code) = leader.wait(RESIZE_INTERVAL)? {
            break code;
        } else if std::mem::replace(&mut size, size_now()) != size {
            recorder.resize(size);
            console.resize(size);
        }
    };
    // Only now does it give its last output.
    drop(console);
    pipes.into_iter().chain([drawing]).for_each(Relay::finish);
    outer.into_iter().for_each(|outer| outer.leave(&recorder.undoing_modes()));
    recorder.end(code);
    service.into_iter().for_each(Service::hand_over);
    // An `ExitCode` has only eight bits.
    process::exit(code)
}

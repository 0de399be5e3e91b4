//! The person's own terminal, whose keys go to the command while the run is in the foreground.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::getpgrp;
use rustix::termios::{
    LocalModes, OptionalActions, Termios, Winsize, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr,
};

use super::writing::write_all;
use crate::platform::shared::runs::Recorder;
use crate::util::lock;

const DEFAULT_SIZE: Winsize = Winsize { ws_row: 30, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
/// Nothing signals that a shell has brought a running job to the foreground.
const FOREGROUND_POLL: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct OuterTerminal {
    /// One of our standard streams.
    pub(super) file: File,
    keyboard: File,
    /// Its mode at the start, unless that was another program's.
    usual_mode: Option<Termios>,
    state: Mutex<State>,
}

#[derive(Debug)]
enum State {
    Free,
    /// With the mode to go back to.
    Raw(Termios),
    Left,
}

pub(super) fn size(outer: Option<&OuterTerminal>) -> Winsize {
    let size = outer.and_then(|outer| tcgetwinsize(&outer.file).ok());
    size.filter(|size| size.ws_row > 0 && size.ws_col > 0).unwrap_or(DEFAULT_SIZE)
}

impl OuterTerminal {
    /// `None` when none of our standard streams is a terminal.
    pub(super) fn find() -> Option<Self> {
        let (input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
        let stream = [output.as_fd(), errors.as_fd(), input.as_fd()]
            .into_iter()
            .find(|it| it.is_terminal())?;
        let file = File::from(stream.try_clone_to_owned().ok()?);
        let keyboard = match input.is_terminal() {
            true => input.as_fd().try_clone_to_owned().map(File::from),
            false => File::open("/dev/tty").or_else(|_| file.try_clone()),
        };
        let mut outer =
            Self { file, keyboard: keyboard.ok()?, usual_mode: None, state: State::Free.into() };
        outer.usual_mode = outer.mode_to_take();
        Some(outer)
    }

    pub(super) fn usual_mode(&self) -> Option<&Termios> {
        self.usual_mode.as_ref()
    }

    /// `None` in the background, and while another run has it, whose raw mode we must not restore.
    fn mode_to_take(&self) -> Option<Termios> {
        // A terminal that does not control us has no background.
        let is_in_foreground = tcgetpgrp(&self.file).map_or(true, |group| group == getpgrp());
        let mode = tcgetattr(&self.file).ok().filter(|_| is_in_foreground)?;
        mode.local_modes.contains(LocalModes::ISIG).then_some(mode)
    }

    /// Has the terminal pass every key and byte as it is, if we may. Says whether it does.
    pub(super) fn take(&self) -> bool {
        let mut state = lock(&self.state);
        if matches!(*state, State::Free)
            && let Some(before) = self.mode_to_take()
        {
            let mut raw = before.clone();
            raw.make_raw();
            // The next program in a pipeline writes there too.
            if !io::stdout().is_terminal() {
                raw.output_modes = before.output_modes;
            }
            if tcsetattr(&self.file, OptionalActions::Now, &raw).is_ok() {
                *state = State::Raw(before);
            }
        }
        matches!(*state, State::Raw(_))
    }

    pub(super) fn give_back_during(&self, pause: impl FnOnce()) {
        let mut state = lock(&self.state);
        self.restore(std::mem::replace(&mut state, State::Free));
        pause();
        drop(state);
        self.take();
    }

    /// `undoing` switches off what a killed command left on.
    pub(super) fn leave(&self, undoing: Option<String>) {
        let _ = (&self.file).write_all(undoing.unwrap_or_default().as_bytes());
        self.restore(std::mem::replace(&mut lock(&self.state), State::Left));
    }

    fn restore(&self, state: State) {
        if let State::Raw(before) = state {
            let _ = tcsetattr(&self.file, OptionalActions::Drain, &before);
        }
    }

    /// Returns when the terminal is gone.
    pub(super) fn pass_keys(&self, controller: &File, recorder: &Recorder) -> io::Result<()> {
        let (mut keys, pause) = ([0; 4096], Timespec::try_from(FOREGROUND_POLL).ok());
        loop {
            if !self.take() {
                sleep(FOREGROUND_POLL);
            } else if poll(&mut [PollFd::new(&self.keyboard, PollFlags::IN)], pause.as_ref())
                == Ok(1)
                && self.take()
            {
                match (&self.keyboard).read(&mut keys) {
                    Ok(0) => return Ok(()),
                    Ok(count) => {
                        recorder.note_keys(&keys[..count]);
                        write_all(controller, &keys[..count], None)?;
                    }
                    Err(_) => sleep(FOREGROUND_POLL),
                }
            }
        }
    }
}

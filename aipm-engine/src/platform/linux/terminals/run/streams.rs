//! The command's standard streams, and the copying of what it prints.
//!
//! A stream that is a file or a pipe stays one for the command, so that its bytes pass unchanged.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::process::Command;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::drain;
use super::outer_terminal::OuterTerminal;
use super::writing::write_all;
use crate::platform::shared::runs::Recorder;

/// After the command has ended, what it left running is recorded for this many more reads.
const LAST_READS: usize = 256;
const LAST_PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

pub(super) struct Streams {
    /// Whether the command can read what is typed.
    pub(super) takes_keys: bool,
    outer: Option<Arc<OuterTerminal>>,
    pipes: Vec<Relay>,
}

/// One of the command's outputs, and where it goes.
pub(super) struct Relay {
    from: Arc<File>,
    to: Option<File>,
    is_pipe: bool,
}

/// The thread that copies.
pub(super) struct Output(PipeWriter, JoinHandle<Vec<Relay>>);

impl Streams {
    pub(super) fn connect(
        command: &mut Command,
        device: &File,
        outer: Option<Arc<OuterTerminal>>,
        awaits_keys: bool,
    ) -> io::Result<Self> {
        let input = copy_of(io::stdin().as_fd())?;
        let reads_keys = input.is_terminal() || outer.is_none() && awaits_keys && is_null(&input);
        if reads_keys {
            command.stdin(device.try_clone()?);
        }
        let mut pipes = Vec::new();
        let mut stand_in = |own: File| -> io::Result<OwnedFd> {
            // Where nobody reads it, the command gets a terminal, and so prints each line at once.
            if own.is_terminal() || outer.is_none() && is_null(&own) {
                return Ok(device.try_clone()?.into());
            }
            let (reader, writer) = io::pipe()?;
            pipes.push(Relay {
                from: Arc::new(OwnedFd::from(reader).into()),
                to: Some(own),
                is_pipe: true,
            });
            Ok(writer.into())
        };
        let (output, errors) = (copy_of(io::stdout().as_fd())?, copy_of(io::stderr().as_fd())?);
        let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino()));
        // After `2>&1`, one pipe keeps the two in order.
        let is_shared = identity(&output)? == identity(&errors)?;
        let output = stand_in(output)?;
        command
            .stderr(if is_shared { output.try_clone()? } else { stand_in(errors)? })
            .stdout(output);
        Ok(Self { takes_keys: reads_keys || outer.is_some(), outer, pipes })
    }

    pub(super) fn pass_output(
        self,
        controller: Arc<File>,
        recorder: Arc<Recorder>,
    ) -> io::Result<Output> {
        let to = self.outer.map(|outer| outer.file.try_clone()).transpose()?;
        let mut relays = self.pipes;
        relays.push(Relay { from: controller, to, is_pipe: false });
        let (ended, end) = io::pipe()?;
        let copy = move || {
            let (mut buffer, mut reads_left) = (vec![0; 16 << 10], None);
            while !relays.is_empty() && reads_left != Some(0) {
                let mut polled: Vec<_> =
                    relays.iter().map(|it| PollFd::new(&it.from, PollFlags::IN)).collect();
                polled.extend(reads_left.is_none().then(|| PollFd::new(&ended, PollFlags::IN)));
                if poll(&mut polled, reads_left.and(Some(&LAST_PAUSE))) == Ok(0) {
                    break;
                }
                let mut ready =
                    Vec::from_iter(polled.iter().map(|it| !it.revents().is_empty())).into_iter();
                relays.retain(|relay| {
                    ready.next() != Some(true) || relay.copy(&mut buffer, &recorder)
                });
                reads_left =
                    reads_left.map(|left| left - 1).or(ready.any(|it| it).then_some(LAST_READS));
            }
            relays
        };
        Ok(Output(end, thread::spawn(copy)))
    }
}

impl Output {
    /// Returns when the command's last output has been passed on, with the streams that a program
    /// still holds open.
    pub(super) fn finish(self) -> Vec<Relay> {
        drop(self.0);
        self.1.join().unwrap_or_default()
    }
}

impl Relay {
    /// Has the copying go on after this process has ended.
    pub(super) fn leave_open(self) -> io::Result<()> {
        drain::start(&self.from, self.to)
    }

    /// Says whether to go on. Closing a pipe tells the command that its reader has gone.
    fn copy(&self, buffer: &mut [u8], recorder: &Recorder) -> bool {
        let bytes = match (&*self.from).read(buffer) {
            Ok(count @ 1..) => &buffer[..count],
            Ok(0) => return false,
            Err(error) => return error.kind() == io::ErrorKind::WouldBlock,
        };
        // The person comes first.
        let written = self.to.as_ref().map_or(Ok(()), |to| write_all(to, bytes, None));
        let answers = recorder.record(bytes, self.is_pipe);
        // With no terminal to ask where the cursor is, a program would wait for ever.
        if self.to.is_none() && !answers.is_empty() {
            let _ = (&*self.from).write(answers.as_bytes());
        }
        written.is_ok() || !self.is_pipe
    }
}

fn copy_of(stream: BorrowedFd<'_>) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

fn is_null(stream: &File) -> bool {
    let both = stream.metadata().ok().zip(std::fs::metadata("/dev/null").ok());
    both.is_some_and(|(it, null)| it.file_type().is_char_device() && it.rdev() == null.rdev())
}

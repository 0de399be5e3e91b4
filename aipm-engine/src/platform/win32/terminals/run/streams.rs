//! The command's standard streams, and the copying of what it prints.
//!
//! A stream that is a file or a pipe stays one for the command, so that its bytes pass unchanged.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use windows::Win32::Foundation::{CompareObjectHandles, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};

use crate::platform::shared::runs::Recorder;
use crate::platform::win32::handle::raw;

/// After the command has ended, what it left running may go on printing for this many reads.
const LAST_READS: usize = 256;
const LAST_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Streams {
    /// Input, output and errors, for the command to inherit. `None` is the pseudo-console.
    pub(super) theirs: [Option<File>; 3],
    /// What to copy, and where to.
    pub(super) pipes: Vec<(PipeReader, File)>,
    /// Whether the command can read what is typed.
    pub(super) takes_keys: bool,
}

impl Streams {
    pub(super) fn connect(is_attended: bool, awaits_keys: bool) -> io::Result<Self> {
        let (input, output, errors) =
            (copy_of(io::stdin())?, copy_of(io::stdout())?, copy_of(io::stderr())?);
        let reads_keys = is_console(&input) || !is_attended && awaits_keys && !holds_bytes(&input);
        // SAFETY: both are open.
        let is_shared = unsafe { CompareObjectHandles(raw(&output), raw(&errors)) }.as_bool();
        let mut pipes = Vec::new();
        let mut stand_in = |own: File| -> io::Result<Option<File>> {
            // Where nobody reads it, the command gets a console, and so prints each line at once.
            if is_console(&own) || !is_attended && !holds_bytes(&own) {
                return Ok(None);
            }
            let (reader, writer) = io::pipe()?;
            pipes.push((reader, own));
            Ok(Some(OwnedHandle::from(writer).into()))
        };
        let output = stand_in(output)?;
        // After `2>&1`, one pipe keeps the two in order.
        let errors = if is_shared {
            output.as_ref().map(File::try_clone).transpose()?
        } else {
            stand_in(errors)?
        };
        let theirs = [(!reads_keys).then_some(input), output, errors];
        for stream in theirs.iter().flatten() {
            // SAFETY: it is open.
            unsafe {
                SetHandleInformation(raw(stream), HANDLE_FLAG_INHERIT.0, HANDLE_FLAG_INHERIT)
            }?;
        }
        Ok(Self { theirs, pipes, takes_keys: reads_keys || is_attended })
    }
}

/// A process that was started without a stream has the null device for it.
fn copy_of(stream: impl AsHandle) -> io::Result<File> {
    match stream.as_handle() {
        handle if raw(&handle).is_invalid() => File::options().read(true).write(true).open("NUL"),
        handle => handle.try_clone_to_owned().map(File::from),
    }
}

/// Git Bash's pipes also count as terminals.
fn is_console(stream: &File) -> bool {
    stream.is_terminal() && !holds_bytes(stream)
}

fn holds_bytes(stream: &File) -> bool {
    // SAFETY: it is open.
    matches!(unsafe { GetFileType(raw(stream)) }, FILE_TYPE_DISK | FILE_TYPE_PIPE)
}

/// A thread that copies and records.
pub(super) struct Relay {
    /// Counts up before and after each read, so it is odd while the thread waits for output.
    steps: Arc<AtomicUsize>,
    /// Closes when the thread ends.
    end: Receiver<()>,
}

impl Relay {
    pub(super) fn of_console(
        from: PipeReader,
        mut to: Option<File>,
        keyboard: Arc<PipeWriter>,
        recorder: &Arc<Recorder>,
    ) -> Self {
        let recorder = recorder.clone();
        Self::start(from, move |bytes| {
            // The person comes first.
            to.iter_mut().for_each(|to| _ = to.write_all(bytes));
            let answers = recorder.record(bytes, false);
            // With no terminal to ask where the cursor is, a program would wait for ever.
            if to.is_none() && !answers.is_empty() {
                let _ = (&*keyboard).write_all(answers.as_bytes());
            }
            true
        })
    }

    /// Closing the pipe tells the command that its reader has gone.
    pub(super) fn of_pipe(from: PipeReader, mut to: File, recorder: &Arc<Recorder>) -> Self {
        let recorder = recorder.clone();
        Self::start(from, move |bytes| {
            let written = to.write_all(bytes);
            recorder.record(bytes, true);
            written.is_ok()
        })
    }

    fn start(mut from: PipeReader, mut pass: impl FnMut(&[u8]) -> bool + Send + 'static) -> Self {
        let (steps, (running, end)) = (Arc::<AtomicUsize>::default(), channel());
        let counted = steps.clone();
        thread::spawn(move || {
            let (_running, mut buffer) = (running, vec![0; 16 << 10]);
            loop {
                counted.fetch_add(1, Relaxed);
                let count = from.read(&mut buffer).unwrap_or(0);
                counted.fetch_add(1, Relaxed);
                if count == 0 || !pass(&buffer[..count]) {
                    break;
                }
            }
        });
        Self { steps, end }
    }

    /// Returns when the command's last output has been passed on.
    pub(super) fn finish(self) {
        let first = self.steps.load(Relaxed);
        let mut seen = first;
        while self.end.recv_timeout(LAST_PAUSE) == Err(RecvTimeoutError::Timeout) {
            let before = std::mem::replace(&mut seen, self.steps.load(Relaxed));
            let is_idle = seen == before && seen % 2 == 1;
            if is_idle || seen - first > 2 * LAST_READS {
                break;
            }
        }
    }
}

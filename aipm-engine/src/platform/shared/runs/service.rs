//! A run's socket, on which it answers this user's engine.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::protocol::{self, Question};
use super::recorder::{Reader, Recorder};
use crate::platform::Reach;

/// The longest that a run waits for an engine, or for its command to read an agent's keys.
const TIMEOUT: Duration = Duration::from_secs(1);
const MAX_QUESTION_BYTES: u64 = 64 << 10;

/// A run's end of a connection, whose other end is this user's.
pub(in crate::platform) trait Socket:
    Read + Write + Send + Sized + 'static
{
    /// Also creates the folder.
    fn listen(at: &Path) -> io::Result<impl Iterator<Item = Self> + Send + use<Self>>;

    /// `limit` holds for each read and write.
    fn connect(to: &Path, limit: Duration) -> io::Result<Self>;
}

pub(in crate::platform) struct Service<S> {
    folder: PathBuf,
    recorder: Arc<Recorder>,
    socket: PhantomData<S>,
}

impl<S: Socket> Service<S> {
    /// `press` gives keys to the command within a time, and says whether it took them. If there
    /// can be no service, the person is told, and the command runs all the same.
    pub(in crate::platform) fn start(
        data_dir: &Path,
        recorder: &Arc<Recorder>,
        press: impl Fn(&[u8], Duration) -> bool + Clone + Send + 'static,
    ) -> Option<Self> {
        let folder = protocol::folder(data_dir);
        let socket = protocol::run_socket(&folder, recorder.about.pid);
        let _ = fs::remove_file(&socket);
        let connections = S::listen(&socket).inspect_err(|error| {
            let at = socket.display();
            eprintln!("aipm: agents cannot follow this command: cannot listen at {at}: {error}");
        });
        let connections = connections.ok()?;
        let service = Self { folder, recorder: recorder.clone(), socket: PhantomData };
        if service.connect_to_engine().is_ok() {
            recorder.expect_reader();
        }
        let shared = (recorder.clone(), press);
        thread::spawn(move || {
            for stream in connections {
                let (recorder, press) = shared.clone();
                let _ = thread::Builder::new().spawn(move || answer(stream, &recorder, press));
            }
        });
        Some(service)
    }

    /// Leaves the lines with the engine, if one is running.
    pub(in crate::platform) fn hand_over(self) {
        let _ = self.connect_to_engine().and_then(|mut engine| {
            send_report(&mut engine, &self.recorder, Reach::ALL)?;
            engine.read(&mut [0])
        });
    }

    fn connect_to_engine(&self) -> io::Result<S> {
        S::connect(&protocol::engine_socket(&self.folder), TIMEOUT)
    }
}

impl<S> Drop for Service<S> {
    fn drop(&mut self) {
        let _ = fs::remove_file(protocol::run_socket(&self.folder, self.recorder.about.pid));
    }
}

fn answer(
    mut stream: impl Socket,
    recorder: &Recorder,
    press: impl Fn(&[u8], Duration) -> bool,
) -> io::Result<()> {
    let mut line = String::new();
    BufReader::new((&mut stream).take(MAX_QUESTION_BYTES)).read_line(&mut line)?;
    let answer = match serde_json::from_str(&line)? {
        Question::Read(reach) => {
            let _reader = send_report(&mut stream, recorder, reach)?;
            return stream.read(&mut [0]).map(drop);
        }
        Question::Changed { version } => recorder.changes_from(version, TIMEOUT),
        Question::Press { bytes } => {
            recorder.note_keys(bytes.as_bytes());
            press(bytes.as_bytes(), TIMEOUT)
        }
    };
    stream.write_all(format!("{answer}\n").as_bytes())
}

fn send_report<'a>(
    stream: &mut impl Write,
    recorder: &'a Recorder,
    reach: Reach,
) -> io::Result<Reader<'a>> {
    let (report, history, reader) = recorder.read(reach);
    stream.write_all((serde_json::to_string(&report)? + "\n").as_bytes())?;
    history.iter().try_for_each(|block| stream.write_all(block.as_bytes()))?;
    Ok(reader)
}

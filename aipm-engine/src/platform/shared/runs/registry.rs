//! The engine's side of `aipm run`: the runs that go on, and those that have ended.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader,
    Take,
};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::protocol::{self, About, MAX_MESSAGE_BYTES, Question, Report};
use crate::model::Chord;
use crate::platform::Permit;
use crate::platform::shared::key_bytes;
use crate::platform::terminals::{Reach, Terminal, TerminalSource, Transcript, Viewer};
use crate::util::{blocking, lock};

const TIMEOUT: Duration = Duration::from_millis(2500);
const KEPT_FOR: Duration = Duration::from_secs(600);
const MAX_KEPT: usize = 32;
const MAX_KEPT_BYTES: usize = 20 << 20;

/// How a system connects the engine to runs, and what it tells of them.
pub(in crate::platform) trait Host: Debug + Send + Sync + 'static {
    /// Its other end is this user's.
    type Stream: AsyncRead + AsyncWrite + Debug + Unpin + Send;
    type Listener: Send + Sync;
    /// Tells the terminal in which a run was started from others.
    type Place: Copy + Send + Sync;
    /// What one call has found out, and need not ask again.
    type Known: Default + Send;

    /// Also creates the folder.
    fn listen(at: &Path) -> io::Result<Self::Listener>;

    fn accept(on: &Self::Listener) -> impl Future<Output = io::Result<Self::Stream>> + Send;

    fn connect(to: &Path) -> impl Future<Output = io::Result<Self::Stream>> + Send;

    fn state(run: Pid) -> RunState;

    /// Of a run that has a terminal itself, as is [`place`](Self::place).
    fn viewers(run: &About, known: &mut Self::Known) -> impl Future<Output = Vec<Viewer>> + Send;

    fn place(run: &About) -> Option<Self::Place>;
}

#[derive(PartialEq)]
pub(in crate::platform) enum RunState {
    Running,
    Stopped,
    Gone,
}

type Connection<H> = BufReader<Take<<H as Host>::Stream>>;

#[derive(Debug)]
pub(in crate::platform) struct Runs<H: Host> {
    folder: PathBuf,
    /// The latest first.
    ended: Mutex<VecDeque<Arc<Ended<H>>>>,
    changes: watch::Sender<()>,
}

struct Ended<H: Host> {
    report: Report,
    history: String,
    at: Instant,
    viewers: Vec<Viewer>,
    place: Option<H::Place>,
}

impl<H: Host> Runs<H> {
    pub(in crate::platform) fn new(data_dir: &Path) -> Self {
        let (ended, changes) = Default::default();
        Self { folder: protocol::folder(data_dir), ended, changes }
    }

    pub(in crate::platform) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Also says how many did not answer.
    pub(in crate::platform) async fn all(
        self: &Arc<Self>,
        known: &mut H::Known,
    ) -> (Vec<Terminal>, usize) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let (mut all, mut unanswered) = (Vec::new(), 0);
        for about in join_all(pids.map(|pid| self.about(pid))).await {
            match about {
                Ok(about) => {
                    all.push(self.terminal(&about, viewers::<H>(&about, known).await, None))
                }
                Err(error) => unanswered += usize::from(error.kind() == ErrorKind::AppTimeout),
            }
        }
        for ended in self.kept() {
            let ended = self.terminal(&ended.report.about, ended.viewers.clone(), Some(ended.at));
            all.retain(|it| it.id != ended.id);
            all.push(ended);
        }
        all.sort_by_key(|it| (it.has_ended(), Reverse(it.started)));
        (all, unanswered)
    }

    /// The run that this process is, if it is one and shows its command on its own terminal.
    pub(in crate::platform) async fn attended(
        self: &Arc<Self>,
        pid: Pid,
        known: &mut H::Known,
    ) -> Result<Option<Terminal>> {
        if !self.socket_of(pid).exists() {
            return Ok(None);
        }
        match self.about(pid).await {
            Ok(about) if about.is_attended => {
                Ok(Some(self.terminal(&about, viewers::<H>(&about, known).await, None)))
            }
            Err(error) if error.kind() == ErrorKind::AppTimeout => Err(error),
            _ => Ok(None),
        }
    }

    /// The run that ended last at one of these places, and at which.
    pub(in crate::platform) fn last_ended(
        self: &Arc<Self>,
        is_there: impl Fn(H::Place) -> bool,
    ) -> Option<(Terminal, H::Place)> {
        let last = self.kept().into_iter().find(|it| it.place.is_some_and(&is_there))?;
        Some((self.terminal(&last.report.about, last.viewers.clone(), Some(last.at)), last.place?))
    }

    pub(in crate::platform) async fn collect_ended(self: &Arc<Self>) {
        let socket = protocol::engine_socket(&self.folder);
        // Only one engine runs on a folder, so what is there is the last one's.
        let _ = fs::remove_file(&socket);
        let listener = match H::listen(&socket) {
            Ok(listener) => listener,
            Err(error) => {
                return tracing::warn!(%error, "the lines of `aipm run` will not outlast its command");
            }
        };
        loop {
            // The lines are let go on time, even if nobody asks again.
            let Ok(Ok(stream)) = timeout(KEPT_FOR / 10, H::accept(&listener)).await else {
                self.kept();
                // Out of descriptors, accepting fails again at once.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let runs = self.clone();
            tokio::spawn(async move {
                let _ = timeout(TIMEOUT, runs.take_over(stream)).await;
                runs.changes.send_replace(());
            });
        }
    }

    /// The run exits once the connection closes.
    async fn take_over(&self, stream: H::Stream) -> io::Result<()> {
        let mut connection = BufReader::new(stream.take(MAX_MESSAGE_BYTES));
        let (report, history) = read_report(&mut connection).await?;
        let about = &report.about;
        let viewers = viewers::<H>(about, &mut H::Known::default()).await;
        let place = H::place(about).filter(|_| about.is_attended);
        let mut ended = lock(&self.ended);
        ended.retain(|it| it.report.about.pid != about.pid);
        ended.push_front(Arc::new(Ended { report, history, at: Instant::now(), viewers, place }));
        while ended.len() > MAX_KEPT
            || ended.iter().map(|it| it.history.len()).sum::<usize>() > MAX_KEPT_BYTES
        {
            ended.pop_back();
        }
        Ok(())
    }

    fn kept(&self) -> Vec<Arc<Ended<H>>> {
        let mut ended = lock(&self.ended);
        // A living process may have been given the pid of an ended run, and be a run too.
        let is_reused = |it: &Ended<H>| {
            it.at.elapsed() > TIMEOUT && self.socket_of(it.report.about.pid).exists()
        };
        ended.retain(|it| it.at.elapsed() < KEPT_FOR && !is_reused(it));
        ended.iter().cloned().collect()
    }

    async fn about(&self, pid: Pid) -> Result<About> {
        // A run that was killed has left its socket behind.
        if H::state(pid) == RunState::Gone {
            let _ = fs::remove_file(self.socket_of(pid));
        }
        Ok(self.read(pid, Reach::Screen).await?.0.about)
    }

    async fn read(&self, pid: Pid, reach: Reach) -> Result<(Report, String, Connection<H>)> {
        if H::state(pid) == RunState::Stopped {
            return Err(stopped());
        }
        in_time(async {
            let mut connection = self.send(pid, &Question::Read(reach)).await?;
            let (report, history) = read_report(&mut connection).await?;
            Ok((report, history, connection))
        })
        .await
    }

    async fn send(&self, run: Pid, question: &Question) -> io::Result<Connection<H>> {
        let mut stream = H::connect(&self.socket_of(run)).await?;
        stream.write_all((serde_json::to_string(question)? + "\n").as_bytes()).await?;
        Ok(BufReader::new(stream.take(MAX_MESSAGE_BYTES)))
    }

    fn socket_of(&self, run: Pid) -> PathBuf {
        protocol::run_socket(&self.folder, run)
    }

    fn terminal(
        self: &Arc<Self>,
        about: &About,
        viewers: Vec<Viewer>,
        ended: Option<Instant>,
    ) -> Terminal {
        let run = Run { runs: self.clone(), pid: about.pid, last_read: Mutex::default() };
        Terminal {
            title: about.title.clone(),
            pid: Some(about.leader).filter(|_| ended.is_none()),
            started: Some(about.started),
            ended,
            viewers,
            ..Terminal::new(Terminal::own_hwnd(TextSource::Run, about.pid), TextSource::Run, run)
        }
    }
}

async fn viewers<H: Host>(about: &About, known: &mut H::Known) -> Vec<Viewer> {
    if about.is_attended { H::viewers(about, known).await } else { Vec::new() }
}

#[derive(Debug)]
struct Run<H: Host> {
    runs: Arc<Runs<H>>,
    pid: Pid,
    /// Its version, and its connection, which keeps the lines after it in the history.
    last_read: Mutex<Option<(u64, Connection<H>)>>,
}

impl<H: Host> Run<H> {
    async fn ask(&self, question: &Question) -> io::Result<bool> {
        read_line(&mut self.runs.send(self.pid, question).await?).await
    }
}

#[async_trait]
impl<H: Host> TerminalSource for Run<H> {
    async fn read(&self, reach: Reach) -> Result<Transcript> {
        match self.runs.read(self.pid, reach).await {
            Ok((report, history, connection)) => {
                *lock(&self.last_read) = Some((report.version, connection));
                blocking(move || Ok(report.transcript(&history, reach))).await
            }
            Err(error) => {
                let is_this = |run: &Arc<Ended<H>>| run.report.about.pid == self.pid;
                let ended = self.runs.kept().into_iter().find(is_this).ok_or(error)?;
                *lock(&self.last_read) = None;
                blocking(move || Ok(ended.report.transcript(&ended.history, reach))).await
            }
        }
    }

    async fn changed(&self) {
        let version = lock(&self.last_read).as_ref().map(|(version, _)| *version);
        let Some(version) = version else { return std::future::pending().await };
        // A run that has gone has changed too.
        while matches!(self.ask(&Question::Changed { version }).await, Ok(false)) {}
    }

    async fn press(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, false).await
    }

    async fn paste(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, true).await
    }
}

impl<H: Host> Run<H> {
    async fn send(&self, keys: &[Chord], is_paste: bool) -> Result<()> {
        let (report, ..) = self.runs.read(self.pid, Reach::Screen).await?;
        if !report.about.takes_keys {
            return Err(Error::new(ErrorKind::ElementDisabled, "this command takes no keys")
                .with_next_action("Its input is a file or a pipe, it runs elevated, or it was started before the person allowed aipm-run."));
        }
        let mut bytes = key_bytes::encode(keys, report.application_keys)?;
        if is_paste && report.bracketed_paste {
            bytes = key_bytes::bracketed(&bytes);
        }
        if !in_time(self.ask(&Question::Press { bytes })).await? {
            let message = "the command has not read all of the keys";
            return Err(Error::new(ErrorKind::WriteNotVerified, message)
                .with_next_action("Read the terminal before you type again.")
                .with_input_sent());
        }
        Ok(())
    }
}

async fn read_line<T: DeserializeOwned>(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = String::new();
    from.read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}

async fn read_report(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<(Report, String)> {
    let report: Report = read_line(from).await?;
    let mut history = vec![0; report.history_bytes.min(MAX_MESSAGE_BYTES as usize)];
    from.read_exact(&mut history).await?;
    Ok((report, String::from_utf8(history).map_err(io::Error::other)?))
}

async fn in_time<T>(exchange: impl Future<Output = io::Result<T>>) -> Result<T> {
    match timeout(TIMEOUT, exchange).await {
        Ok(Ok(answer)) => Ok(answer),
        // It answered, so it has not ended. An answer that breaks off is of another kind.
        Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => Err(unreadable()),
        Ok(Err(_)) => Err(Error::new(ErrorKind::WindowNotFound, "that `aipm run` has ended")),
        Err(_) => Err(stopped()),
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::AppTimeout, "`aipm run` does not answer")
        .with_next_action("It may be stopped: ask the person to resume it with `fg`.")
}

fn unreadable() -> Error {
    Error::new(ErrorKind::AppTimeout, "the answer of `aipm run` cannot be read")
        .with_next_action("It may be of another version: ask the person to start it again.")
}

/// The lines never reach a log.
impl<H: Host> Debug for Ended<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ended").finish_non_exhaustive()
    }
}

//! Starting and stopping an engine.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use aipm_client::local::{self, DEFAULT_PORT, ENDPOINT_FILE};
use aipm_client::{Error, ErrorKind, Result};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::direct::Direct;
use super::http::{self, OpenActions};
use super::place::Place;
use super::{handover, notifier};
use crate::platform::{Clipboard, Os, PrivateDesktop, Services, System};
use crate::services::State;
use crate::store::{Counter, folder};

/// A burst of calls starts many threads, which later work would otherwise keep alive in turn.
const IDLE_THREAD_TIME: Duration = Duration::from_secs(1);

/// A running engine, on a thread of its own. Dropping it stops it, once the actions that other
/// programs have under way are over.
///
/// # Example
///
/// ```no_run
/// let engine = aipm_engine::Engine::builder().start()?;
/// let client = aipm_client::Client::builder().url(engine.url()).build()?;
/// # Ok::<(), aipm_client::Error>(())
/// ```
#[derive(Debug)]
pub struct Engine {
    url: String,
    data_dir: PathBuf,
    running: Option<Running>,
    lock: Arc<File>,
    clipboard: Arc<dyn Clipboard>,
    pub(super) direct: Direct,
    _kept_running: Option<PrivateDesktop>,
}

/// The engine's thread, which stops when the sender is dropped.
type Running = (oneshot::Sender<()>, JoinHandle<()>);

/// Starts an [`Engine`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EngineBuilder {
    data_dir: Option<PathBuf>,
    port: Option<u16>,
    desktop: Option<PrivateDesktop>,
}

impl Engine {
    /// An engine with the defaults, yet to be started.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// Where it listens, such as `http://127.0.0.1:9147`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Returns once nobody has needed it for this long.
    pub(crate) async fn idle_for(&self, limit: Duration) {
        let mut needed_at = Instant::now();
        while needed_at.elapsed() < limit {
            let began = Instant::now();
            sleep((limit / 4).min(Duration::from_secs(1))).await;
            let is_asked =
                self.direct.state.upgrade().is_some_and(|it| it.requests.is_busy_since(began));
            // What an agent has copied would leave with it.
            if is_asked || self.clipboard.is_held() {
                needed_at = Instant::now();
            }
        }
    }
}

impl EngineBuilder {
    /// Where its files are; by default [`aipm_client::local::engine_dir`], and on a private desktop
    /// a folder of that desktop's.
    pub fn data_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.data_dir = Some(folder.into());
        self
    }

    /// The port to try before any free one. By default 9147, unless `AIPM_DATA_DIR` is set: then
    /// clients look only in that folder, and the default port stays free for the default engine.
    /// On Windows that port is always left to the vendor's engine.
    pub fn port(mut self, port: u16) -> Self {
        self.port = Some(port);
        self
    }

    /// Works on this private desktop, and keeps it running. Without it, the engine works on the one
    /// that `AIPM_DESKTOP` names, which it starts if need be, or else on this process's.
    pub fn desktop(mut self, desktop: &PrivateDesktop) -> Self {
        self.desktop = Some(desktop.clone());
        self
    }

    /// Starts serving, and publishes the URL in the data folder.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::LimitReached`] when another engine runs on the folder,
    /// [`ErrorKind::Storage`] when the folder cannot be used, and [`ErrorKind::NoDesktop`] when the
    /// desktop that `AIPM_DESKTOP` names does not start.
    pub fn start(self) -> Result<Engine> {
        self.start_with(|lock| {
            // `aipm status` takes the lock for an instant, to see whether it is taken.
            for _ in 0..5 {
                match lock.try_lock() {
                    Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(2)),
                    tried => return Ok(tried?),
                }
            }
            Err(io::ErrorKind::WouldBlock.into())
        })
    }

    /// Like [`start`](Self::start), but blocks until no other engine runs on the folder.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Storage`] when the folder cannot be used.
    pub fn start_when_free(self) -> Result<Engine> {
        self.start_with(File::lock)
    }

    pub(super) fn has_usual_folder(&self) -> bool {
        self.data_dir.is_none() && !self.is_private()
    }

    /// A name that is not understood counts too, so that it never leads to the person's desktop.
    pub(super) fn is_private(&self) -> bool {
        !matches!(self.place(), Ok(Place::Persons))
    }

    fn place(&self) -> Result<Place> {
        self.desktop.clone().map(Place::Private).map_or_else(Place::from_env, Ok)
    }

    pub(super) fn folder(&self) -> Result<PathBuf> {
        self.data_dir.clone().map_or_else(|| self.place()?.data_dir(), Ok)
    }

    fn start_with(self, take: impl FnOnce(&File) -> io::Result<()>) -> Result<Engine> {
        let data_dir = self.folder()?;
        Os::create_private_folder(&data_dir).map_err(|error| folder::failure(&data_dir, &error))?;
        // Before the lock, so that who waits to take over keeps the desktop running.
        let desktop = self.place()?.open(&data_dir)?;
        let lock_path = data_dir.join(folder::LOCK_FILE);
        let lock = Os::private_file()
            .read(true)
            .open(&lock_path)
            .and_then(|lock| take(&lock).map(|()| lock));
        let lock = Arc::new(lock.map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => already_running(&data_dir),
            _ => folder::failure(&lock_path, &error),
        })?);

        // After the lock, so that such a process still uses another one's engine.
        Os::check_may_serve()?;
        let is_for_another = local::chosen_data_dir().or_else(local::vendors_dir).is_some();
        let usual = if is_for_another || desktop.is_some() { 0 } else { DEFAULT_PORT };
        let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener =
            listen(self.port.unwrap_or(usual)).or_else(|_| listen(0)).map_err(cannot_start)?;
        let url = format!("http://{}", listener.local_addr().map_err(cannot_start)?);
        let platform = match &desktop {
            Some(desktop) => Os::platform_on(desktop, &data_dir),
            None => Os::platform(&data_dir),
        };
        let state = State::new(platform, &data_dir, Counter::all_in(&lock));
        let clipboard = state.platform().clipboard.clone();
        let (running, direct) =
            serve(listener, Arc::new(state), data_dir.clone(), desktop.is_none())
                .map_err(cannot_start)?;
        publish(&data_dir, &url);
        Ok(Engine {
            url,
            data_dir,
            running: Some(running),
            lock,
            clipboard,
            direct,
            _kept_running: desktop,
        })
    }
}

fn serve(
    listener: TcpListener,
    state: Arc<State>,
    data_dir: PathBuf,
    is_persons_desktop: bool,
) -> io::Result<(Running, Direct)> {
    listener.set_nonblocking(true)?;
    let (stop, stopped) = oneshot::channel();
    let (report, started) = std::sync::mpsc::channel();
    let thread = thread::Builder::new().name("aipm-engine".into()).spawn(move || {
        let prepare = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .thread_keep_alive(IDLE_THREAD_TIME)
                .build()?;
            let listener =
                runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
            Ok((runtime, listener))
        };
        let (runtime, listener) = match prepare() {
            Ok(prepared) => prepared,
            Err(error) => return drop(report.send(Err::<_, io::Error>(error))),
        };
        let direct = Direct { runtime: runtime.handle().clone(), state: Arc::downgrade(&state) };
        let _ = report.send(Ok(direct));
        let observed = state.clone();
        runtime.spawn(async move {
            tokio::join!(
                handover::inherit(&data_dir, &*observed.platform().clipboard),
                async {
                    // Nobody looks at a private desktop.
                    if is_persons_desktop {
                        notifier::follow_denials(&observed, &data_dir).await;
                    }
                },
                observed.run(),
            )
        });
        let open_actions = OpenActions::default();
        let server = runtime.spawn(http::serve(listener, state.clone(), open_actions.clone()));
        runtime.block_on(async {
            let _ = stopped.await;
            handover::finish_actions(&state, server, &open_actions).await;
            // A job there shares the state, and would keep the store open after the engine.
            let _ = timeout(Duration::from_millis(200), state.processes.close()).await;
        });
        // Long enough for real input to let go of its keys and buttons.
        runtime.shutdown_timeout(Duration::from_millis(300));
    })?;
    Ok(((stop, thread), started.recv().map_err(io::Error::other)??))
}

/// On a full disk the engine still serves whoever started it.
fn publish(data_dir: &Path, url: &str) {
    let (path, line) = (data_dir.join(ENDPOINT_FILE), format!("{url}\n"));
    let in_place = |_| {
        let mut file = Os::private_file().open(&path)?;
        file.write_all(line.as_bytes())?;
        file.set_len(line.len() as u64)
    };
    let draft = folder::draft(&path, line.as_bytes());
    if let Err(error) = draft.and_then(|draft| folder::move_in(draft, &path)).or_else(in_place) {
        tracing::warn!(%error, "other agents cannot find this engine: {ENDPOINT_FILE} was not written");
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
        let _ = fs::remove_file(self.data_dir.join(ENDPOINT_FILE));
        // A stuck thread may still share the file, and must not keep the next engine out.
        handover::leave(&self.data_dir, &*self.clipboard, || _ = self.lock.unlock());
    }
}

fn already_running(data_dir: &Path) -> Error {
    let at = local::published_endpoint(data_dir).map(|url| format!(", at {url}"));
    let message = format!("an engine already runs on {}", data_dir.display());
    Error::new(ErrorKind::LimitReached, message + &at.unwrap_or_default())
        .with_next_action("Use that one, or stop it first.")
}

fn cannot_start(error: io::Error) -> Error {
    Error::new(ErrorKind::Other, format!("cannot serve on 127.0.0.1: {error}")).with_next_action(
        "Ask the person to check the machine's limits and its loopback interface.",
    )
}

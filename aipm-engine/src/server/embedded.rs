//! An engine inside whichever program needs one first.

use std::env;
use std::net::TcpStream;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use aipm_client::{Client, DirectCall, DirectReply, Error, ErrorKind, Locator, Result, local};

use super::engine::{Engine, EngineBuilder};
use super::foreign;
use crate::platform::{PrivateDesktop, no_private_desktop};
use crate::policy::settings::allow_here;
use crate::store::{LogEntry, history};
use crate::util::{Deadline, blocking, lock};

/// How long an engine that holds the lock is given to start listening.
const START_TIMEOUT: Duration = Duration::from_secs(4);

/// A [`Client`] whose engine runs in this process, so that its calls cross no socket.
///
/// It is the engine that `aipm serve` would run, on the same data folder: the same apps are
/// allowed and hidden, and each action goes into the same ledger, under this program's name.
/// Other agents find it and are served over HTTP.
///
/// If another engine holds the folder, the client uses that one, and takes over when it exits. So
/// it does with the one that `AIPM_API` names, without taking over, and on Windows with the vendor's
/// engine when that one answers and the person restricts nothing in ours.
///
/// With `AIPM_DESKTOP`, or under `aipm desktop`, it is the engine of that private desktop.
///
/// The engine starts with the first call, and stops when the client and all its handles and
/// streams are dropped. For other settings, build the client with an [`Embedded`].
///
/// # Errors
///
/// [`ErrorKind::Storage`] when there is no data folder, because neither `HOME` nor
/// `AIPM_DATA_DIR` is set.
///
/// # Example
///
/// ```no_run
/// use aipm_client::{Role, Window, blocking};
///
/// let aipm = blocking::Client::new(aipm_engine::in_process()?)?;
/// aipm.window(Window::titled("notes"))?.element(Role::Button, "Save").click()?;
/// # Ok::<(), aipm_client::Error>(())
/// ```
pub fn in_process() -> Result<Client> {
    client_with(Engine::builder())
}

/// A [`Client`] on a new [`PrivateDesktop`], and that desktop, to start apps on. It needs no display
/// and no root, and blocks until the desktop is up.
///
/// The client may act in the `allowed` apps, and nobody is asked. Otherwise the person's settings
/// hold. The desktop ends, with its apps and its records, when both are dropped.
///
/// # Errors
///
/// [`ErrorKind::NoDesktop`] if the desktop does not start. The message names the programs that are
/// missing, with the command that installs them. [`ErrorKind::InvalidParams`] if one of `allowed`
/// cannot be an app's name.
///
/// # Example
///
/// ```no_run
/// use aipm_client::{Role, Window, blocking};
///
/// let (aipm, desktop) = aipm_engine::on_private_desktop(&["mousepad"])?;
/// let app = desktop.command("mousepad").spawn()?;
/// let editor = blocking::Client::new(aipm)?.window(Window::titled("Mousepad"))?;
/// editor.by_role(Role::Edit).fill("milk")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn on_private_desktop(allowed: &[&str]) -> Result<(Client, PrivateDesktop)> {
    let desktop = PrivateDesktop::builder().start().map_err(no_private_desktop)?;
    Ok((client_with(engine_on(&desktop, allowed)?)?, desktop))
}

/// What agents have done lately, oldest first, from the ledger in the data folder. No engine need run.
///
/// # Errors
///
/// [`ErrorKind::Storage`] when there is no data folder, or the ledger cannot be read.
///
/// # Example
///
/// ```no_run
/// for entry in aipm_engine::log(10)? {
///     println!("{} {entry}", entry.agent());
/// }
/// # Ok::<(), aipm_client::Error>(())
/// ```
pub fn log(limit: usize) -> Result<Vec<LogEntry>> {
    history(&Engine::builder().folder()?, limit)
}

pub(crate) fn engine_on(desktop: &PrivateDesktop, allowed: &[&str]) -> Result<EngineBuilder> {
    allow_here(&desktop.data_dir(), allowed)?;
    Ok(Engine::builder().desktop(desktop))
}

fn client_with(engine: EngineBuilder) -> Result<Client> {
    engine.folder()?;
    let program = env::current_exe().unwrap_or_default();
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let agent = env::var("AIPM_AGENT_NAME").unwrap_or_else(|_| name.to_string());
    Client::builder().locator(Embedded::new(engine)).agent_name(agent).client_name(name).build()
}

/// Finds this user's engine, and runs one inside this process when there is none. Once it has found
/// another program's, it stands by to take over when that program exits.
///
/// Nothing happens before the client's first call. Clones share the engine, which stops when the
/// last of them is dropped. While it runs in this process, the client's calls cross no socket.
///
/// # Example
///
/// ```
/// use aipm_client::Client;
/// use aipm_engine::Embedded;
///
/// let aipm = Client::builder().locator(Embedded::default()).build()?;
/// # Ok::<(), aipm_client::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Embedded(Arc<Host>);

#[derive(Debug, Default)]
struct Host {
    builder: EngineBuilder,
    engine: Mutex<Option<Engine>>,
    /// Calls that come while the engine starts wait here, and not each on a thread.
    locating: AssertUnwindSafe<tokio::sync::Mutex<()>>,
    standing_by: OnceLock<()>,
}

impl Embedded {
    /// Embeds an engine with other settings than the defaults.
    pub fn new(builder: EngineBuilder) -> Self {
        Self(Arc::new(Host { builder, ..Host::default() }))
    }

    /// Stops the engine, if this process runs it, so that another program takes over.
    pub fn stop(&self) {
        drop(lock(&self.0.engine).take());
    }

    /// `None` while another engine holds the lock and does not listen yet. It blocks.
    fn find_or_start(&self, data_dir: &Path) -> Result<Option<String>> {
        let mut engine = lock(&self.0.engine);
        if engine.is_none() {
            match self.0.builder.clone().start() {
                Ok(ours) => *engine = Some(ours),
                Err(error) if error.kind() == ErrorKind::LimitReached => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(ours) = &*engine {
            return Ok(Some(ours.url().to_owned()));
        }
        drop(engine);
        let listens = |url: &String| TcpStream::connect(url.trim_start_matches("http://")).is_ok();
        let url = local::published_endpoint(data_dir).filter(listens);
        Ok(url.inspect(|_| *self.0.standing_by.get_or_init(|| self.stand_by())))
    }

    fn stand_by(&self) {
        let (builder, host) = (self.0.builder.clone(), Arc::downgrade(&self.0));
        // Without this thread, the next call still takes over.
        let _ = thread::Builder::new().name("aipm-standby".into()).spawn(move || {
            if let (Ok(engine), Some(host)) = (builder.start_when_free(), host.upgrade()) {
                *lock(&host.engine) = Some(engine);
            }
        });
    }
}

impl Locator for Embedded {
    fn locate(&self) -> Pin<Box<dyn Future<Output = Result<String>> + Send + '_>> {
        Box::pin(async {
            let data_dir = self.0.builder.folder()?;
            if let Some(url) = foreign_engine(&self.0.builder, &data_dir).await {
                return Ok(url);
            }
            once_listening(&data_dir, || async {
                let _turn = self.0.locating.lock().await;
                let embedded = self.clone();
                let data_dir = data_dir.clone();
                blocking(move || embedded.find_or_start(&data_dir)).await
            })
            .await
        })
    }

    fn is_exclusive(&self) -> bool {
        self.0.builder.is_private()
    }

    fn call_directly(&self, call: &DirectCall<'_>) -> Option<DirectReply> {
        let engine = lock(&self.0.engine);
        Some(engine.as_ref().filter(|ours| ours.url() == call.url)?.direct.call(call))
    }
}

/// Another make of engine, which comes before ours.
pub(super) async fn foreign_engine(builder: &EngineBuilder, data_dir: &Path) -> Option<String> {
    if builder.has_usual_folder()
        && local::allows_vendors_engine()
        && let Some(url) = foreign::vendors_engine().await
    {
        return Some(url);
    }
    foreign::published_in(data_dir).await
}

/// `look` gives `None` while an engine holds the lock and does not listen yet.
pub(super) async fn once_listening<F>(data_dir: &Path, look: impl FnMut() -> F) -> Result<String>
where
    F: Future<Output = Result<Option<String>>>,
{
    Deadline::after(START_TIMEOUT).poll(look, Option::is_some).await?.ok_or_else(|| {
        let message =
            format!("an engine holds the lock in {} but does not listen", data_dir.display());
        Error::new(ErrorKind::Timeout, message)
            .with_next_action("Ask the person to run `aipm status`.")
    })
}

//! One app under test: a scratch folder, the window that shows it, and an engine for that alone.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use aipm_client::api::{
    LaunchApp, ListWindows, ManageWindow, ReadWindow, WindowAction, WindowInfo,
};
use aipm_client::{Error, ErrorKind, Hwnd, Request};
use tempfile::TempDir;

use crate::cli::output::system_refused;
use crate::cli::selftest::engine::PrivateEngine;
use crate::cli::selftest::window::TIMEOUT;
use crate::platform::{Os, System};
use crate::policy::settings::APP_TO_ALLOW;
use crate::util::Deadline;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(4);
const INTERVAL: Duration = Duration::from_millis(150);

/// Why a job ended early. Nothing in it comes from the screen.
pub(super) struct Stop {
    pub(super) step: &'static str,
    pub(super) cause: String,
}

pub(super) type Result<T = ()> = std::result::Result<T, Stop>;

/// Names the step that an outcome is of.
pub(super) trait Step<T> {
    fn to(self, step: &'static str) -> Result<T>;
}

impl<T> Step<T> for aipm_client::Result<T> {
    fn to(self, step: &'static str) -> Result<T> {
        self.map_err(|error| Stop { step, cause: format!("the error was {}", error.code()) })
    }
}

impl<T> Step<T> for io::Result<T> {
    fn to(self, step: &'static str) -> Result<T> {
        self.map_err(|error| Stop { step, cause: error.kind().to_string() })
    }
}

pub(super) struct Trial {
    engine: PrivateEngine,
    program: PathBuf,
    /// Its name is in the title of the app's window, and of none of the person's.
    folder: TempDir,
    earlier: Vec<Hwnd>,
    process: Option<Child>,
    /// The one to close at the end. An app may have opened a tab in one of the person's instead.
    window: Option<Hwnd>,
}

/// The first of them that is on `PATH`, or where Edge is installed.
pub(super) fn find_program(names: &[&str]) -> Option<PathBuf> {
    let edge = env::var_os("ProgramFiles(x86)")
        .map(|it| Path::new(&it).join(r"Microsoft\Edge\Application"));
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?).chain(edge));
    let files = names.iter().map(|name| format!("{name}{}", env::consts::EXE_SUFFIX));
    let mut paths = files.flat_map(|file| folders.iter().map(move |it| it.join(&file)));
    // A Store app's command is a kind of link that cannot be followed.
    paths.find(|it| it.is_absolute() && it.symlink_metadata().is_ok())
}

impl Trial {
    pub(super) fn new(persons_folder: &Path, program: PathBuf) -> aipm_client::Result<Self> {
        let (engine, (earlier, process, window)) =
            (PrivateEngine::start(persons_folder)?, Default::default());
        let folder = TempDir::with_prefix("aipm-").map_err(system_refused)?;
        Ok(Self { engine, program, folder, earlier, process, window })
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    pub(super) fn name(&self) -> String {
        self.folder.path().file_name().unwrap_or_default().display().to_string()
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder().join(name);
        let make = fs::create_dir_all(path.parent().unwrap_or(&path));
        make.and_then(|()| fs::write(&path, text)).to("write a scratch file").map(|()| path)
    }

    pub(super) async fn start(&mut self, arguments: &[&OsStr]) -> Result {
        self.note_windows().await?;
        let mut command = Command::new(&self.program);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        self.process = Some(Os::start_detached(&mut command).to("start it")?);
        Ok(())
    }

    /// Starts it as an agent would.
    pub(super) async fn launch(&mut self, app: &str, file: &Path) -> Result {
        self.note_windows().await?;
        let launch = || self.engine.send(LaunchApp::new(app).open(file.display().to_string()));
        let entry = |error: &Error| Some(error.details().get(APP_TO_ALLOW)?.as_str()?.to_owned());
        self.engine.allow(app).to("allow it")?;
        match launch().await {
            Err(error) if let Some(entry) = entry(&error) => {
                self.engine.allow(&entry).to("allow it")?;
                launch().await
            }
            launched => launched,
        }
        .to("start it from the Start menu")
        .map(drop)
    }

    /// Waits for the window that has the scratch folder's name in its title.
    pub(super) async fn own_window(&mut self) -> Result<Hwnd> {
        let name = self.name();
        self.window_that(|it, _| it.title.contains(&name)).await
    }

    /// Waits for a window, and allows its app. `fits` is also told whether the window is new.
    pub(super) async fn window_that(
        &mut self,
        fits: impl Fn(&WindowInfo, bool) -> bool,
    ) -> Result<Hwnd> {
        let is_new = |it: &WindowInfo| !self.earlier.contains(&it.hwnd);
        let window = eventually("find its window", async || {
            Ok(self
                .windows()
                .await?
                .into_iter()
                .find(|it| it.pid.is_some() && fits(it, is_new(it))))
        })
        .await?;
        self.window = is_new(&window).then_some(window.hwnd);
        window.pid.inspect(|&pid| self.engine.confine_to(pid));
        self.engine.allow(&window.process.unwrap_or_default()).to("allow it")?;
        Ok(window.hwnd)
    }

    pub(super) async fn send<R: Request>(&self, request: R) -> aipm_client::Result<R::Reply> {
        self.engine.send(request).await
    }

    pub(super) async fn shows(&self, window: Hwnd, text: &str, step: &'static str) -> Result {
        let read = async || self.send(ReadWindow::new(window)).await.to(step);
        eventually(step, async || Ok(read().await?.text.contains(text).then_some(()))).await
    }

    pub(super) async fn is_titled(&self, window: Hwnd, text: &str) -> Result<bool> {
        Ok(self.windows().await?.iter().any(|it| it.hwnd == window && it.title.contains(text)))
    }

    /// One that no longer shows the scratch file is the person's, and is left open.
    pub(super) async fn release_window_once_retitled(&mut self, window: Hwnd) -> Result {
        let mut deadline = Deadline::after(CLOSE_TIMEOUT);
        while self.is_titled(window, &self.name()).await? {
            if !deadline.pause().await {
                return Ok(());
            }
        }
        self.window = None;
        Ok(())
    }

    pub(super) async fn end(mut self) -> Result {
        let closed = match self.window {
            Some(window) => self.send(ManageWindow::new(window, WindowAction::Close)).await.err(),
            None => None,
        };
        if let Some(process) = &mut self.process {
            // A browser writes to its folder until it has ended.
            let mut deadline = Deadline::after(CLOSE_TIMEOUT);
            while matches!(process.try_wait(), Ok(None)) && deadline.pause().await {}
            // One that has shown a window may have taken in others of the person's.
            if self.window.is_none() {
                _ = process.kill();
            }
        }
        closed
            .filter(|it| it.kind() != ErrorKind::WindowNotFound)
            .map_or(Ok(()), Err)
            .to("close it")
    }

    async fn note_windows(&mut self) -> Result {
        self.earlier = self.windows().await?.iter().map(|it| it.hwnd).collect();
        Ok(())
    }

    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        Ok(self.send(ListWindows::new()).await.to("list the windows")?.windows)
    }
}

/// An app that is still starting may fail a look, so only the last one's error counts.
pub(super) async fn eventually<T>(
    step: &'static str,
    look: impl AsyncFn() -> Result<Option<T>>,
) -> Result<T> {
    let mut deadline = Deadline::after(TIMEOUT).every(INTERVAL);
    loop {
        let seen = look().await;
        if matches!(seen, Ok(Some(_))) || !deadline.pause().await {
            return seen?.ok_or_else(|| Stop { step, cause: "it did not happen in time".into() });
        }
    }
}

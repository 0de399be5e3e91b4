//! Terminals on Windows: consoles, and `aipm run`.

mod console;
mod own_console;
mod run;
mod run_host;
mod shells;
mod sockets;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use aipm_client::api::TextSource;
use aipm_client::{Pid, Result};
use async_trait::async_trait;
use tokio::sync::watch;
use tracing::instrument;

use self::console::{Console, Helper, Which};
pub(super) use self::run::{is_unattended, run};
use self::run_host::Win32;
use super::desktop::Handle;
use crate::platform::Window;
use crate::platform::shared::runs::Runs;
use crate::platform::terminals::{Job, Panes, Terminal, Terminals, Viewer};
use crate::util::blocking;

pub(super) fn helper(arguments: &[OsString]) -> io::Result<ExitCode> {
    match arguments {
        [job] if job == console::JOB => console::serve().map(|()| ExitCode::SUCCESS),
        [job, arguments @ ..] if job == run::JOB => run::lead(arguments),
        _ => Err(io::Error::other("only aipm itself starts this")),
    }
}

#[derive(Debug)]
pub(super) struct LocalTerminals {
    runs: Arc<Runs<Win32>>,
    helper: Arc<Helper>,
}

impl LocalTerminals {
    pub(super) fn new(data_dir: &Path) -> Self {
        Self { runs: Arc::new(Runs::new(data_dir)), helper: Arc::default() }
    }
}

/// Its owner is the console's host, or the first program on it.
fn is_console(window: &Window) -> bool {
    matches!(window.app(), Some("conhost" | "openconsole"))
        || Handle::of(window.hwnd).class().eq_ignore_ascii_case("ConsoleWindowClass")
}

#[async_trait]
impl Terminals for LocalTerminals {
    fn is_terminal_app(&self, window: &Window) -> bool {
        is_console(window) || window.app() == Some("windowsterminal")
    }

    /// Windows Terminal does not tell which console is its tab in front, and the console of an
    /// administrator cannot be reached. Both are left to accessibility.
    #[instrument(level = "debug", name = "terminals_behind", skip_all)]
    async fn behind(&self, window: &Window, _: bool) -> Result<Panes> {
        if !is_console(window) {
            return Ok(Panes::default());
        }
        let (helper, hwnd) = (self.helper.clone(), window.hwnd);
        let Some(state) = blocking(move || helper.state(Which::Window(hwnd))).await? else {
            return Ok(Panes::default());
        };
        let tab = state.processes.first().copied();
        let ended = self.runs.last_ended(|place| place == hwnd).map(|(run, _)| run);
        let ended = ended.filter(|_| state.is_at_prompt || state.processes.len() == 1);
        for &pid in &state.processes {
            if let Some(run) = self.runs.attended(pid, &mut ()).await? {
                return Ok(Panes { shown: vec![run], ended: None, tab });
            }
        }
        let source =
            Console { helper: self.helper.clone(), window: hwnd, last_read: Default::default() };
        let console = Terminal {
            title: window.title.clone(),
            pid: tab,
            viewers: vec![Viewer { through: Vec::new(), app: window.owner.clone() }],
            ..Terminal::new(hwnd, TextSource::Console, source)
        };
        Ok(Panes { shown: vec![console], ended, tab })
    }

    async fn runs(&self) -> (Vec<Terminal>, usize) {
        self.runs.all(&mut ()).await
    }

    async fn tmux_panes(&self) -> (Vec<Terminal>, usize) {
        (Vec::new(), 0)
    }

    fn job(&self, first: Pid) -> Job {
        match self.helper.state(Which::Of(first)) {
            Ok(Some(state)) if state.is_at_prompt => Job::AtPrompt(None),
            _ if super::processes::is_running(first) => Job::Running,
            _ => Job::Exited(None),
        }
    }

    /// The shell may be behind the leader of a run.
    fn is_shell(&self, first: Pid) -> bool {
        let state = self.helper.state(Which::Of(first)).ok().flatten();
        state.is_some_and(|it| it.processes.into_iter().take(2).any(shells::is_interactive))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.runs.changes()
    }

    async fn collect_ended(&self) {
        self.runs.collect_ended().await;
    }

    fn advice(&self) -> String {
        "history from `aipm run`, and from a console's buffer".into()
    }
}

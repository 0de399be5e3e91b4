//! Terminals on Linux: `aipm run`, tmux and kitty, and the way to them from a window.

mod kitty;
mod konsole;
mod output_watch;
mod process_tree;
mod run;
mod run_host;
mod shells;
mod sockets;
mod tmux;

use std::path::Path;
use std::sync::Arc;

use aipm_client::{Pid, Result};
use async_trait::async_trait;
use desktop_session::Session;
use tokio::sync::watch;
use tracing::instrument;

pub(super) use self::run::{helper, is_unattended, run};
use self::run_host::Linux;
use self::tmux::Servers;
use crate::platform::Window;
use crate::platform::shared::runs::Runs;
use crate::platform::terminals::{Job, Panes, Terminal, Terminals};
use crate::util::blocking;

/// tmux in a run in tmux, and no deeper.
const MAX_NESTING: usize = 3;

pub(super) fn of(data_dir: &Path, desktop: Session) -> Arc<dyn Terminals> {
    Arc::new(LocalTerminals { runs: Arc::new(Runs::new(data_dir)), desktop })
}

const PTYXIS_ADVICE: &str =
    "If Ptyxis gives no text, run `gsettings set org.gnome.Ptyxis enable-a11y true`";

#[derive(Debug)]
struct LocalTerminals {
    runs: Arc<Runs<Linux>>,
    desktop: Session,
}

#[async_trait]
impl Terminals for LocalTerminals {
    fn is_terminal_app(&self, window: &Window) -> bool {
        window.owner.as_ref().is_some_and(process_tree::is_terminal_app)
    }

    #[instrument(level = "debug", name = "terminals_behind", skip_all)]
    async fn behind(&self, window: &Window, is_alone: bool) -> Result<Panes> {
        let (Some(app), hwnd) = (window.pid(), window.hwnd) else { return Ok(Panes::default()) };
        let tabs = blocking(move || Ok(process_tree::tabs(app))).await?;
        let own = kitty::panes(window, &tabs).await?;
        let tab = match own.first() {
            Some(pane) => pane.pid,
            None => process_tree::only_tab_of(hwnd, &tabs, is_alone),
        };
        let mut servers = Servers::on(&self.desktop);
        let mut shown = match tab.filter(|_| own.is_empty()) {
            Some(tab) => self.started_on(tab, &mut servers).await?,
            None => own,
        };
        let mut innermost = tab;
        for _ in 0..MAX_NESTING {
            let outer = shown.first().and_then(|it| it.pid).or(innermost);
            let mut better = Vec::new();
            for terminal in &shown {
                let inner = match terminal.pid {
                    Some(pid) => self.started_on(pid, &mut servers).await?,
                    None => Vec::new(),
                };
                better.extend(if inner.is_empty() { vec![terminal.clone()] } else { inner });
            }
            let is_final = better.iter().map(|it| it.id).eq(shown.iter().map(|it| it.id));
            (shown, innermost) = (better, outer);
            if is_final {
                break;
            }
        }
        let ended = innermost.and_then(|first| self.last_ended_on(first));
        Ok(Panes { shown, ended, tab })
    }

    async fn screen(&self, app: Pid, pane: Option<i32>) -> Option<(i32, String)> {
        konsole::screen(&self.desktop, app, pane).await
    }

    async fn runs(&self) -> (Vec<Terminal>, usize) {
        self.runs.all(&mut Servers::on(&self.desktop)).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn tmux_panes(&self) -> (Vec<Terminal>, usize) {
        Servers::on(&self.desktop).all_panes().await
    }

    fn job(&self, first: Pid) -> Job {
        process_tree::job(first)
    }

    fn is_shell(&self, first: Pid) -> bool {
        process_tree::has_shell(first)
    }

    fn line_limit(&self, first: Pid) -> Option<usize> {
        process_tree::foreground(first).iter().find_map(|(_, it)| shells::line_limit(it))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.runs.changes()
    }

    async fn collect_ended(&self) {
        self.runs.collect_ended().await;
    }

    fn advice(&self) -> String {
        let tmux = if which::which("tmux").is_ok() { "tmux" } else { "tmux, once it is on PATH" };
        let kitty = which::which("kitty").map(|_| format!(". {}", kitty::HOW_TO_SWITCH_ON));
        let ptyxis = which::which("ptyxis").map(|_| format!(". {PTYXIS_ADVICE}"));
        let more: String = [kitty, ptyxis].into_iter().flatten().collect();
        format!("history from `aipm run`, Konsole and {tmux}{more}")
    }
}

impl LocalTerminals {
    /// The run that ended last on this process's terminal, unless another job has begun there.
    fn last_ended_on(&self, first: Pid) -> Option<Terminal> {
        let now = process_tree::stat(first)?;
        let (last, (_, group)) = self.runs.last_ended(|(session, _)| session == now.session)?;
        (group == now.tpgid || process_tree::job(first) != Job::Running).then_some(last)
    }

    /// The run, or the panes of the tmux client, in the foreground of this process's terminal.
    async fn started_on(&self, first: Pid, servers: &mut Servers) -> Result<Vec<Terminal>> {
        for (pid, stat) in blocking(move || Ok(process_tree::foreground(first))).await? {
            if stat.comm == tmux::CLIENT_NAME {
                return Ok(servers.panes_shown_by(pid).await);
            } else if let Some(run) = self.runs.attended(pid, servers).await? {
                return Ok(vec![run]);
            }
        }
        Ok(Vec::new())
    }
}

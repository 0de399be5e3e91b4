//! A system on which no terminal has a source of its own.

use aipm_client::{Pid, Result};
use async_trait::async_trait;
use tokio::sync::watch;

use crate::platform::Window;
use crate::platform::terminals::{Job, Panes, Terminal, Terminals};

#[derive(Debug, Default)]
pub(crate) struct NoTerminals(watch::Sender<()>);

#[async_trait]
impl Terminals for NoTerminals {
    fn is_terminal_app(&self, _: &Window) -> bool {
        false
    }

    async fn behind(&self, _: &Window, _: bool) -> Result<Panes> {
        Ok(Panes::default())
    }

    async fn runs(&self) -> (Vec<Terminal>, usize) {
        (Vec::new(), 0)
    }

    async fn tmux_panes(&self) -> (Vec<Terminal>, usize) {
        (Vec::new(), 0)
    }

    fn job(&self, _: Pid) -> Job {
        Job::Running
    }

    fn is_shell(&self, _: Pid) -> bool {
        true
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }

    async fn collect_ended(&self) {}

    fn advice(&self) -> String {
        "none can be read on this system".into()
    }
}

//! Waiting until an app has stopped changing.

use std::time::Duration;

use aipm_client::Result;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::{AccessibleWindow, Desktop};

/// The app has settled when it has been silent for this long, beyond its own delay.
const QUIET: Duration = Duration::from_millis(120);

/// Hears of changes to the desktop's windows, and to one window's app.
#[derive(Debug)]
pub(crate) struct Listener {
    windows: watch::Receiver<()>,
    app: Option<watch::Receiver<u64>>,
    quiet: Duration,
}

impl Listener {
    pub(crate) async fn new(desktop: &Desktop, window: Option<&AccessibleWindow>) -> Result<Self> {
        let windows = desktop.platform.windows.changes();
        let Some(window) = window else { return Ok(Self { windows, app: None, quiet: QUIET }) };
        let app = Some(window.changes().await?);
        Ok(Self { windows, app, quiet: QUIET + window.reporting_delay() })
    }

    /// Whether silence came before the deadline.
    pub(crate) async fn wait_for_quiet(&mut self, deadline: Instant) -> bool {
        while Instant::now() < deadline {
            if timeout(self.quiet, self.next_change()).await.is_err() {
                return true;
            }
        }
        false
    }

    async fn next_change(&mut self) {
        let app = async { self.app.as_mut()?.changed().await.ok() };
        tokio::select! {
            Some(()) = app => {}
            Ok(()) = self.windows.changed() => {}
            else => std::future::pending().await,
        }
    }
}

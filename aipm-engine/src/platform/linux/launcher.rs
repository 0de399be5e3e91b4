//! Starts the command of a desktop entry, without a shell.

use std::ffi::OsStr;
use std::process::Stdio;
use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use rustix::process::{self, getpgid};
use tokio::process::{Child, Command};
use tracing::instrument;

use super::desktop::Desktop;
use super::{app_environment, atspi, desktop_entries};
use crate::platform::Permit;
use crate::platform::launcher::{Argument, Document, InstalledApp, Launcher, StartedApp};
use crate::util::blocking;

#[derive(Debug)]
pub(super) struct EntryLauncher(pub(super) Arc<Desktop>);

struct ProcessGroup {
    leader: Child,
    id: Option<process::Pid>,
}

#[async_trait]
impl Launcher for EntryLauncher {
    async fn installed(&self) -> Result<Vec<InstalledApp>> {
        let environment = app_environment::of(&self.0.connection().await?.session).await;
        blocking(move || Ok(desktop_entries::installed(&environment))).await
    }

    #[instrument(level = "debug", name = "start_app", skip_all)]
    async fn start(
        &self,
        _permit: &Permit,
        app: &InstalledApp,
        document: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>> {
        let arguments = app.arguments.iter().filter_map(|argument| match (argument, document) {
            (Argument::Literal(text), _) => Some(OsStr::new(text)),
            (_, Some(Document::Path(path))) => Some(path.as_os_str()),
            (Argument::PathOrUrl, Some(Document::Url(url))) => Some(OsStr::new(url)),
            _ => None,
        });
        let session = self.0.connection().await?.session;
        let mut command = Command::new(&app.executable);
        command.args(arguments).env_clear().envs(app_environment::of(&session).await);
        atspi::switch_on_accessibility(&mut command);
        session.apply_to(command.as_std_mut());
        if let Some(xwayland) = blocking(move || Ok(session.xwayland())).await? {
            command.envs(xwayland.variables());
        }
        if let Some(folder) = app.working_folder.clone().or_else(std::env::home_dir) {
            command.current_dir(folder);
        }
        // In a group of its own, it is spared the signal that ends the engine's host.
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = command.spawn().map_err(|error| {
            Error::new(ErrorKind::LaunchFailed, format!("cannot start {:?}: {error}", app.id))
                .with_next_action("Ask the person to start it.")
        })?;
        let id = leader.id().map(Pid).and_then(native_pid);
        Ok(Box::new(ProcessGroup { leader, id }))
    }
}

impl StartedApp for ProcessGroup {
    fn includes(&self, pid: Pid) -> bool {
        native_pid(pid)
            .and_then(|pid| getpgid(Some(pid)).ok())
            .is_some_and(|it| Some(it) == self.id)
    }

    fn succeeded(&mut self) -> Option<bool> {
        Some(self.leader.try_wait().ok()??.success())
    }
}

fn native_pid(pid: Pid) -> Option<process::Pid> {
    process::Pid::from_raw(pid.0.try_into().ok()?)
}

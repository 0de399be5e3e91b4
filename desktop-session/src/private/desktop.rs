//! The public face of a private desktop.

use std::{ffi::OsStr, path::PathBuf, process::Command, sync::Arc};

#[cfg(target_os = "linux")]
use super::linux::Running;
#[cfg(not(target_os = "linux"))]
use super::unsupported::Running;
use super::{name::DesktopName, options::Options};
use crate::{Result, Session};

/// A desktop of its own for a test or an agent: a display without a screen, a window manager and
/// buses. It needs Linux, but no root and no running session.
///
/// It ends, with all that was started on it, when its last clone is dropped or this process dies.
/// That drop blocks until they are gone.
///
/// Apps there get new, empty settings, so a browser or an office suite that the person has open
/// does not notice them. It is no sandbox: they have the person's files.
///
/// # Example
///
/// ```no_run
/// let desktop = desktop_session::PrivateDesktop::builder().start()?;
/// let editor = desktop.command("mousepad").spawn()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PrivateDesktop(Arc<Running>);

/// Starts a [`PrivateDesktop`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PrivateDesktopBuilder(Options);

impl PrivateDesktop {
    /// A desktop with the defaults, yet to be started: Xvfb with openbox, or Sway if only that is
    /// installed.
    pub fn builder() -> PrivateDesktopBuilder {
        PrivateDesktopBuilder::default()
    }

    /// Joins this user's desktop of that name, and starts it if it does not run. It ends when the
    /// last program that joined has dropped it. It blocks.
    ///
    /// # Errors
    ///
    /// As [`PrivateDesktopBuilder::start`].
    pub fn named(name: &DesktopName) -> Result<Self> {
        Running::named(name.as_str()).map(Arc::new).map(Self)
    }

    /// The desktop that this process was started on, whatever has become of its variables. The
    /// result does not keep it running.
    pub fn current() -> Option<Self> {
        Running::current().map(Arc::new).map(Self)
    }

    /// A command that runs on this desktop, and ends with it. It has this process's variables,
    /// except those that lead to the person's desktop and to their apps' settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.0.command(program.as_ref())
    }

    /// Its address.
    pub fn session(&self) -> Session {
        self.0.session()
    }

    /// The `AIPM_DATA_DIR` of its commands. It is left to an engine to create, and is removed with
    /// the desktop.
    pub fn data_dir(&self) -> PathBuf {
        self.0.data_dir()
    }
}

impl PrivateDesktopBuilder {
    /// Runs Sway, on which X11 apps do not start.
    pub fn wayland(mut self) -> Self {
        self.0.is_wayland = true;
        self
    }

    /// Shows it in a window of this process's desktop.
    pub fn show(mut self) -> Self {
        self.0.is_shown = true;
        self
    }

    /// Starts it, and blocks until it is ready for apps.
    ///
    /// # Errors
    ///
    /// [`CannotStart`](crate::ErrorKind::CannotStart). If programs are missing, the message names them, with the
    /// command that installs them.
    pub fn start(self) -> Result<PrivateDesktop> {
        Running::start(self.0).map(Arc::new).map(PrivateDesktop)
    }
}

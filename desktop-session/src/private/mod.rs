//! A desktop that nobody sits at.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unsupported;

mod options;

use std::{
    env,
    ffi::{OsStr, OsString},
    path::PathBuf,
    process::Command,
    sync::Arc,
};

#[cfg(target_os = "linux")]
use self::linux::Running;
use self::options::Options;
#[cfg(not(target_os = "linux"))]
use self::unsupported::Running;
use crate::{Error, ErrorKind, Result, Session};

const MAX_NAME_BYTES: usize = 32;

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

/// The name of a desktop that several programs share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DesktopName(String);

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
        Running::named(&name.0).map(Arc::new).map(Self)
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
    /// [`ErrorKind::CannotStart`]. If programs are missing, the message names them, with the
    /// command that installs them.
    pub fn start(self) -> Result<PrivateDesktop> {
        Running::start(self.0).map(Arc::new).map(PrivateDesktop)
    }
}

impl DesktopName {
    /// The variable that gives the name.
    pub const VARIABLE: &str = "AIPM_DESKTOP";

    /// Reads `AIPM_DESKTOP`.
    ///
    /// # Errors
    ///
    /// As [`Self::from_value`].
    pub fn from_env() -> Result<Option<Self>> {
        Self::from_value(env::var_os(Self::VARIABLE))
    }

    /// Reads a value of that variable. An empty one names no desktop.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::CannotStart`] unless it is up to 32 ASCII letters, digits, `-` and `_`.
    pub fn from_value(value: Option<OsString>) -> Result<Option<Self>> {
        let Some(value) = value.filter(|value| !value.is_empty()) else { return Ok(None) };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        match value.to_str().map(str::trim) {
            Some(name)
                if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain) =>
            {
                Ok(Some(Self(name.to_owned())))
            }
            _ => Err(Error::new(
                ErrorKind::CannotStart,
                format!(
                    "{} is {value:?}, not a name of up to {MAX_NAME_BYTES} letters, digits, `-` and `_`",
                    Self::VARIABLE
                ),
            )),
        }
    }

    /// The name, which can also be a file's.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_plain_word() {
        let read = |value: &str| DesktopName::from_value(Some(value.into()));
        assert_eq!(read("").unwrap(), None);
        assert_eq!(read(" Job_2-b ").unwrap().unwrap().as_str(), "Job_2-b");
        for bad in [" ", "..", "a/b", "a b", "${name}", &"a".repeat(33)] {
            assert!(read(bad).unwrap_err().to_string().starts_with("AIPM_DESKTOP is"), "{bad}");
        }
    }
}

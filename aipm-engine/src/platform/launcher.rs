//! Installed apps, and starting one.

use std::fmt::Debug;
use std::path::PathBuf;

use aipm_client::{Pid, Result};
use async_trait::async_trait;

use super::permit::Permit;

/// An entry of the desktop's list of apps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InstalledApp {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) translated_names: Vec<String>,
    pub(crate) executable: PathBuf,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) working_folder: Option<PathBuf>,
    /// The `Owner::app` of what it runs. `None` where a script or a wrapper decides that.
    pub(crate) program: Option<String>,
    /// Whether this user could make it run something else.
    pub(crate) is_editable: bool,
    /// Whether the menu leaves it out, as it does an entry that only opens one kind of file.
    pub(crate) is_unlisted: bool,
    /// Whether the system starts it by its id, as it does a Store app.
    pub(crate) is_packaged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Argument {
    Literal(String),
    /// The place of a file to open, left out when there is none.
    Path,
    PathOrUrl,
}

/// What an app is to open.
#[derive(Clone, Debug)]
pub(crate) enum Document {
    Path(PathBuf),
    Url(String),
}

impl InstalledApp {
    /// What the owner of its window is probably called. This never allows anything.
    pub(crate) fn likely_program(&self) -> &str {
        let file_name = || self.executable.file_name()?.to_str();
        self.program.as_deref().or_else(file_name).unwrap_or_default()
    }
}

#[async_trait]
pub(crate) trait Launcher: Debug + Send + Sync {
    /// Those that need no terminal.
    async fn installed(&self) -> Result<Vec<InstalledApp>>;

    /// Starts an app so that it outlives this process. It has accessibility on, and the desktop's
    /// variables in place of this process's.
    async fn start(
        &self,
        permit: &Permit,
        app: &InstalledApp,
        document: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>>;
}

/// Dropping it leaves the app running.
pub(crate) trait StartedApp: Send + Sync {
    /// Whether a process is the one that was started, or was started by that one.
    fn includes(&self, pid: Pid) -> bool;

    /// Whether the process that was started ended well, once it has ended.
    fn succeeded(&mut self) -> Option<bool>;

    /// Whether it could not be freed from the program that started this one.
    fn may_end_with_client(&self) -> bool {
        false
    }
}

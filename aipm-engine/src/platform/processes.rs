//! Running processes.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;

/// How often a process is looked for, where the system does not report its end.
pub(super) const EXIT_POLL: Duration = Duration::from_millis(50);

/// A process of which some thread is alive.
#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub(crate) pid: Pid,
    /// All that a person might call it, starting with what the system lists it as.
    pub(crate) names: Vec<String>,
    pub(crate) started: SystemTime,
    pub(crate) stopped: bool,
}

impl Process {
    pub(crate) fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }
}

/// What costs more to find out than a [`Process`].
#[derive(Clone, Debug)]
pub(crate) struct Usage {
    pub(crate) cpu_time: Duration,
    pub(crate) ram_bytes: u64,
    /// As the process was given them, secrets included.
    pub(crate) arguments: Vec<String>,
}

/// The app that a process belongs to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Owner {
    pub(crate) pid: Pid,
    /// Its sandbox's id or the name of its executable; failing both, the first of `names`.
    pub(crate) app: String,
    /// Whether the system vouches for `app`. Password managers keep their executable from others.
    pub(crate) verified: bool,
    pub(crate) is_sandboxed: bool,
    /// As [`Process::names`]. A process can choose them, so they serve to hide it, never to allow it.
    pub(crate) names: Vec<String>,
}

impl Owner {
    /// A sandboxed app reaches accessibility through a proxy, which has its id but not its pid.
    pub(crate) fn is_same_app(&self, other: &Self) -> bool {
        self.pid == other.pid || other.is_sandboxed && self.app == other.app
    }
}

/// All but [`exit_of`](Self::exit_of) block.
#[async_trait]
pub(crate) trait Processes: Debug + Send + Sync {
    fn all(&self) -> Result<Vec<Process>> {
        self.among(&self.pids()?)
    }

    /// Those of `pids` that are alive.
    fn among(&self, pids: &[Pid]) -> Result<Vec<Process>>;

    /// Every pid in use, at a small part of the cost of [`all`](Self::all).
    fn pids(&self) -> Result<Vec<Pid>>;

    fn usage(&self, pids: &[Pid]) -> Result<HashMap<Pid, Usage>>;

    fn owner(&self, pid: Pid) -> Option<Owner>;

    /// The process that started this one, where the system tells.
    fn parent(&self, _pid: Pid) -> Option<Pid> {
        None
    }

    /// A process that holds a lock on the file or has it open for writing. The outer `None` means
    /// that this system does not tell, and the pid is 0 when only the lock is known.
    fn holder_of(&self, _path: &Path, _file: &Metadata) -> Option<Option<Pid>> {
        None
    }

    /// A process that has this file, or one below this folder, open for writing, with that file.
    fn writer_below(&self, _path: &Path) -> Option<(Pid, PathBuf)> {
        None
    }

    /// Returns when the process has ended. Where the system cannot tell, it returns after a
    /// moment, so the caller must check again either way.
    async fn exit_of(&self, _pid: Pid) {
        tokio::time::sleep(EXIT_POLL).await;
    }
}

pub(super) fn cannot_list(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Other, format!("cannot list processes: {cause}"))
}

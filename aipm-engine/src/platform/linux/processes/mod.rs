//! Running processes.

mod exit;
mod holders;
mod libraries;
mod owner;
mod table;

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use aipm_client::{Pid, Result};
use async_trait::async_trait;
use tracing::instrument;

pub(super) use self::libraries::mapped_files;
pub(super) use self::owner::{in_sandbox, owner, snap_of};
use crate::platform::shared::unix::usage;
use crate::platform::{Owner, Process, Processes, Usage};

#[derive(Debug)]
pub(super) struct ProcessTable;

#[async_trait]
impl Processes for ProcessTable {
    fn among(&self, pids: &[Pid]) -> Result<Vec<Process>> {
        Ok(pids.iter().filter_map(|&pid| table::read(pid)).collect())
    }

    fn pids(&self) -> Result<Vec<Pid>> {
        table::pids()
    }

    #[instrument(level = "debug", name = "process_usage", skip_all, fields(count = pids.len()))]
    fn usage(&self, pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
        usage::usage(pids)
    }

    fn owner(&self, pid: Pid) -> Option<Owner> {
        owner(pid)
    }

    fn parent(&self, pid: Pid) -> Option<Pid> {
        table::parent(pid)
    }

    #[instrument(level = "debug", skip_all)]
    fn holder_of(&self, path: &Path, file: &Metadata) -> Option<Option<Pid>> {
        holders::holder_of(path, file)
    }

    #[instrument(level = "debug", skip_all)]
    fn writer_below(&self, path: &Path) -> Option<(Pid, PathBuf)> {
        holders::writer_below(path)
    }

    async fn exit_of(&self, pid: Pid) {
        exit::exit_of(pid).await;
    }
}

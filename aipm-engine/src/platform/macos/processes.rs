//! Running processes, on a system without `/proc`.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use aipm_client::{Pid, Result};
use sysinfo::{ProcessRefreshKind, ProcessStatus, UpdateKind};

use crate::platform::shared::process_names::names;
use crate::platform::shared::unix::usage::{arguments, snapshot, usage};
use crate::platform::{Owner, Process, Processes, Usage};

#[derive(Debug)]
pub(super) struct ProcessTable;

impl Processes for ProcessTable {
    fn among(&self, pids: &[Pid]) -> Result<Vec<Process>> {
        read(Some(pids))
    }

    fn pids(&self) -> Result<Vec<Pid>> {
        Ok(read(None)?.into_iter().map(|process| process.pid).collect())
    }

    fn usage(&self, pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
        usage(pids)
    }

    fn owner(&self, pid: Pid) -> Option<Owner> {
        let process = self.among(&[pid]).ok()?.pop()?;
        let app = process.name().to_owned();
        Some(Owner { pid, app, verified: false, is_sandboxed: false, names: process.names })
    }
}

fn read(pids: Option<&[Pid]>) -> Result<Vec<Process>> {
    let system = snapshot(pids, ProcessRefreshKind::nothing().with_exe(UpdateKind::Always))?;
    let alive = system.processes().values().filter(|it| it.status() != ProcessStatus::Zombie);
    let processes = alive.map(|process| {
        let (listed, arguments) = (process.name().to_string_lossy(), arguments(process));
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        Process {
            pid: Pid(process.pid().as_u32()),
            names: names(&listed, process.exe().and_then(|path| path.to_str()), &arguments),
            started: SystemTime::UNIX_EPOCH + Duration::from_secs(process.start_time()),
            stopped: process.status() == ProcessStatus::Stop,
        }
    });
    Ok(processes.collect())
}

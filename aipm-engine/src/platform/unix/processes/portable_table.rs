//! The table of processes on a system without `/proc`.

use std::time::{Duration, SystemTime};

use aipm_client::{Pid, Result};
use sysinfo::{ProcessRefreshKind, ProcessStatus, UpdateKind};

use super::usage::{arguments, snapshot};
use crate::platform::process_names::names;
use crate::platform::processes::Process;

pub(super) fn all() -> Result<Vec<Process>> {
    read(None)
}

pub(super) fn among(pids: &[Pid]) -> Result<Vec<Process>> {
    read(Some(pids))
}

pub(super) fn pids() -> Result<Vec<Pid>> {
    Ok(all()?.into_iter().map(|process| process.pid).collect())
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

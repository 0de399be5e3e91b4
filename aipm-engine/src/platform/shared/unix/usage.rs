//! What processes use, and their arguments.

use std::collections::HashMap;
use std::time::Duration;

use aipm_client::{Pid, Result};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::platform::processes::{Usage, cannot_list};

pub(crate) fn usage(pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
    let system = snapshot(Some(pids), ProcessRefreshKind::nothing().with_cpu().with_memory())?;
    let usage = system.processes().iter().map(|(pid, process)| {
        let cpu_time = Duration::from_millis(process.accumulated_cpu_time());
        let (ram_bytes, arguments) = (process.memory(), arguments(process));
        (Pid(pid.as_u32()), Usage { cpu_time, ram_bytes, arguments })
    });
    Ok(usage.collect())
}

/// Some processes or all, with their arguments and what else is `wanted`.
pub(crate) fn snapshot(pids: Option<&[Pid]>, wanted: ProcessRefreshKind) -> Result<System> {
    let pids: Option<Vec<_>> =
        pids.map(|pids| pids.iter().map(|pid| sysinfo::Pid::from_u32(pid.0)).collect());
    let which = pids.as_deref().map_or(ProcessesToUpdate::All, ProcessesToUpdate::Some);
    let wanted = wanted.without_tasks().with_cmd(UpdateKind::Always);
    let mut system = System::new().map_err(cannot_list)?;
    system.refresh_processes_specifics(which, true, wanted);
    Ok(system)
}

pub(crate) fn arguments(process: &sysinfo::Process) -> Vec<String> {
    process.cmd().iter().map(|word| word.to_string_lossy().into()).collect()
}

//! The table of processes.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use aipm_client::{Error, ErrorKind, Pid, Result};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::platform::processes::{Process, Usage};

/// Linux cuts a process's name to this many bytes.
pub(super) const KERNEL_NAME_BYTES: usize = 15;

pub(super) fn all() -> Result<Vec<Process>> {
    read(ProcessesToUpdate::All)
}

pub(super) fn among(pids: &[Pid]) -> Result<Vec<Process>> {
    read(ProcessesToUpdate::Some(&native(pids)))
}

/// This is polled, and `procfs` would open each process to list it.
pub(super) fn pids() -> Result<Vec<Pid>> {
    if cfg!(not(target_os = "linux")) {
        return Ok(all()?.into_iter().map(|process| process.pid).collect());
    }
    let entries = std::fs::read_dir("/proc").map_err(cannot_list)?;
    Ok(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
}

pub(super) fn usage(pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
    let wanted = basics().with_cpu().with_memory().with_cmd(UpdateKind::Always);
    let system = snapshot(ProcessesToUpdate::Some(&native(pids)), wanted)?;
    let usage = system.processes().iter().map(|(pid, process)| {
        let arguments = process.cmd().iter().map(|word| word.to_string_lossy().into()).collect();
        let cpu_time = Duration::from_millis(process.accumulated_cpu_time());
        (Pid(pid.as_u32()), Usage { cpu_time, ram_bytes: process.memory(), arguments })
    });
    Ok(usage.collect())
}

fn read(which: ProcessesToUpdate<'_>) -> Result<Vec<Process>> {
    let mut system = snapshot(which, basics())?;
    let is_listed = |process: &&sysinfo::Process| {
        process.thread_kind().is_none()
            && !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
    };
    let listed = system.processes().values().filter(is_listed);
    let cut: Vec<_> =
        listed.filter(|it| it.name().len() == KERNEL_NAME_BYTES).map(|it| it.pid()).collect();
    if !cut.is_empty() {
        let paths = basics().with_cmd(UpdateKind::Always).with_exe(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&cut), true, paths);
    }
    let processes = system.processes().values().filter(is_listed).map(|process| Process {
        pid: Pid(process.pid().as_u32()),
        name: whole_name(process),
        started: SystemTime::UNIX_EPOCH + Duration::from_secs(process.start_time()),
        stopped: matches!(process.status(), ProcessStatus::Stop | ProcessStatus::Tracing),
    });
    Ok(processes.collect())
}

/// The rest of a cut name is in the program's path or, for a script, among the first arguments.
fn whole_name(process: &sysinfo::Process) -> String {
    let cut = process.name();
    let paths = process.cmd().iter().take(3).map(Path::new).chain(process.exe());
    let mut names = paths.filter_map(Path::file_name);
    let whole = names.find(|name| name.as_encoded_bytes().starts_with(cut.as_encoded_bytes()));
    // A program that rewrote its arguments has them all in the first.
    let whole = whole.unwrap_or(cut).to_string_lossy();
    whole.split(" -").next().unwrap_or_default().to_owned()
}

fn snapshot(which: ProcessesToUpdate<'_>, what: ProcessRefreshKind) -> Result<System> {
    let mut system = System::new().map_err(cannot_list)?;
    system.refresh_processes_specifics(which, true, what);
    Ok(system)
}

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn native(pids: &[Pid]) -> Vec<sysinfo::Pid> {
    pids.iter().map(|pid| sysinfo::Pid::from_u32(pid.0)).collect()
}

fn cannot_list(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Other, format!("cannot list processes: {cause}"))
}

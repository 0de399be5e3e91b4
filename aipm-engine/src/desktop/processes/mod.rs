//! Running processes. These calls block.

mod cpu;
mod exit;
mod holders;
mod owner;
mod secrets;

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use aipm_client::{Error, ErrorKind, Pid, Result};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

pub(crate) use cpu::CpuMeter;
pub(crate) use exit::exit_of;
pub(crate) use holders::holder_of;
pub(crate) use owner::Owner;

/// Linux cuts a process's name to this many bytes.
const KERNEL_NAME_BYTES: usize = 15;

/// A live process: no thread and no zombie.
#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub(crate) pid: Pid,
    pub(crate) name: String,
    pub(crate) started: SystemTime,
    pub(crate) stopped: bool,
}

/// What costs more to find out than a [`Process`].
#[derive(Clone, Debug)]
pub(crate) struct Usage {
    pub(crate) cpu_time: Duration,
    pub(crate) ram_bytes: u64,
    /// With the values of password, token and key flags masked.
    pub(crate) command_line: String,
}

pub(crate) fn all() -> Result<Vec<Process>> {
    read(ProcessesToUpdate::All)
}

/// Those of `pids` that are alive.
pub(crate) fn among(pids: &[Pid]) -> Result<Vec<Process>> {
    read(ProcessesToUpdate::Some(&native(pids)))
}

/// Every pid in use, at a small part of the cost of [`all`].
pub(crate) fn pids() -> Result<Vec<Pid>> {
    match std::fs::read_dir("/proc") {
        Ok(entries) if cfg!(target_os = "linux") => {
            Ok(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
        }
        _ => Ok(all()?.into_iter().map(|process| process.pid).collect()),
    }
}

pub(crate) fn usage(pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
    let wanted = basics().with_cpu().with_memory().with_cmd(UpdateKind::Always);
    let system = snapshot(ProcessesToUpdate::Some(&native(pids)), wanted)?;
    let usage = system.processes().iter().map(|(pid, process)| {
        let words: Vec<_> = process.cmd().iter().map(|word| word.to_string_lossy()).collect();
        let cpu_time = Duration::from_millis(process.accumulated_cpu_time());
        let command_line = secrets::masked(&words);
        (Pid(pid.as_u32()), Usage { cpu_time, ram_bytes: process.memory(), command_line })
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
    let mut system = System::new()
        .map_err(|error| Error::new(ErrorKind::Other, format!("cannot list processes: {error}")))?;
    system.refresh_processes_specifics(which, true, what);
    Ok(system)
}

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn native(pids: &[Pid]) -> Vec<sysinfo::Pid> {
    pids.iter().map(|pid| sysinfo::Pid::from_u32(pid.0)).collect()
}

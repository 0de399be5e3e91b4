//! The table of processes, from `/proc`.

use std::io::Read;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use aipm_client::{Pid, Result};
use procfs::process::{Process as Folder, StatFlags};

use crate::platform::processes::{Process, cannot_list};
use crate::platform::shared::process_names::{file_name, names};

/// Linux cuts a process's name to this many bytes.
const KERNEL_NAME_BYTES: usize = 15;
/// A script's name comes early, though in Java after a long class path.
const MAX_ARGUMENT_BYTES: u64 = 64 << 10;

/// Read once, so that setting the clock does not change when a process started.
static BOOT_SECONDS: LazyLock<u64> = LazyLock::new(|| procfs::boot_time_secs().unwrap_or(0));

/// This is polled, and `procfs` would open each process to list it.
pub(super) fn pids() -> Result<Vec<Pid>> {
    let entries = std::fs::read_dir("/proc").map_err(cannot_list)?;
    Ok(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
}

pub(super) fn read(pid: Pid) -> Option<Process> {
    let mut folder = Folder::new(pid.0.try_into().ok()?).ok()?;
    let stat = folder.stat().ok()?;
    let is_thread = stat.exit_signal == Some(-1);
    if is_thread || stat.flags & StatFlags::PF_KTHREAD.bits() != 0 {
        return None;
    }
    // The first thread shows as a zombie while the others work on.
    if matches!(stat.state, 'Z' | 'X') {
        let mut threads = folder.tasks().ok()?.flatten();
        let live = threads.find(|it| it.stat().is_ok_and(|it| !matches!(it.state, 'Z' | 'X')))?;
        folder = Folder::new(live.tid).ok()?;
    }
    let started = *BOOT_SECONDS + stat.starttime / procfs::ticks_per_second();
    Some(Process {
        pid,
        names: names_of(&folder, &stat.comm, executable(&folder).as_deref()),
        started: SystemTime::UNIX_EPOCH + Duration::from_secs(started),
        stopped: matches!(stat.state, 'T' | 't'),
    })
}

pub(super) fn parent(pid: Pid) -> Option<Pid> {
    let stat = Folder::new(pid.0.try_into().ok()?).ok()?.stat().ok()?;
    stat.ppid.try_into().ok().map(Pid)
}

/// The name of a process's executable, which other users and password managers keep from us.
pub(super) fn executable(folder: &Folder) -> Option<String> {
    let path = folder.exe().ok()?;
    // An upgrade replaces the file under a running program.
    Some(path.file_name()?.to_string_lossy().trim_end_matches(" (deleted)").to_owned())
}

pub(super) fn names_of(folder: &Folder, listed: &str, executable: Option<&str>) -> Vec<String> {
    // `procfs` would refuse arguments that are not UTF-8.
    let mut bytes = Vec::with_capacity(1024);
    if let Ok(file) = folder.open_relative("cmdline") {
        let _ = file.take(MAX_ARGUMENT_BYTES).read_to_end(&mut bytes);
    }
    let line = String::from_utf8_lossy(&bytes);
    let arguments: Vec<_> = line.split_terminator('\0').collect();
    names(whole_name(listed, executable, &arguments), executable, &arguments)
}

/// The rest of a cut name is in the program's path or, for a script, among the first arguments.
fn whole_name<'a>(listed: &'a str, executable: Option<&'a str>, arguments: &[&'a str]) -> &'a str {
    // The cut may have split a character.
    let cut = listed.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let mut names = arguments.iter().take(3).copied().chain(executable).map(file_name);
    match names.find(|name| listed.len() >= KERNEL_NAME_BYTES && name.starts_with(cut)) {
        // A program that rewrote its arguments has them all in the first.
        Some(whole) => whole.split(" -").next().unwrap_or(whole),
        None => listed,
    }
}

//! Who is still writing a file.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use aipm_client::Pid;

/// A process that holds a lock on the file or has it open for writing.
///
/// Another user's open files cannot be seen, though their locks can. The outer `None` means that
/// this system does not tell, and the inner pid is 0 when only the lock is known.
pub(crate) fn holder_of(path: &Path, file: &Metadata) -> Option<Option<Pid>> {
    let locks = fs::read_to_string("/proc/locks").ok()?;
    let path = path.canonicalize().ok()?;
    let locker = locker(&locks, file);
    if locker.is_some_and(|pid| pid != Pid(0)) {
        return Some(locker);
    }
    Some(super::pids().ok()?.into_iter().find(|&pid| holds(pid, &path)).or(locker))
}

/// Reads lines such as `1: FLOCK ADVISORY WRITE 412 fe:00:1234 0 EOF`.
fn locker(locks: &str, file: &Metadata) -> Option<Pid> {
    let device = file.dev() as rustix::fs::Dev;
    let id = format!(
        "{:02x}:{:02x}:{}",
        rustix::fs::major(device),
        rustix::fs::minor(device),
        file.ino()
    );
    locks.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, _, _, _, pid, locked, _, _] if locked == id => Some(pid.parse().unwrap_or(Pid(0))),
        _ => None,
    })
}

fn holds(pid: Pid, path: &Path) -> bool {
    const WRITE_MODES: u32 = 0b11;
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    // By link, not by `stat`, which would hang on a dead mount that some other process has open.
    descriptors.filter(|fd| fs::read_link(fd.path()).is_ok_and(|target| target == path)).any(|fd| {
        let info = fs::read_to_string(format!("/proc/{pid}/fdinfo/{}", fd.file_name().display()));
        info.unwrap_or_default().lines().any(|line| match line.split_once(':') {
            Some(("flags", octal)) => {
                u32::from_str_radix(octal.trim(), 8).is_ok_and(|f| f & WRITE_MODES != 0)
            }
            Some(("lock", _)) => true,
            _ => false,
        })
    })
}

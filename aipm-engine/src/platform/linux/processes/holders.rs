//! Who is still writing a file.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aipm_client::Pid;
use procfs::process::{FDPermissions, FDTarget, Process, all_processes};
use rustix::fs::{major, minor};

/// Another user's open files cannot be seen, though their locks can.
pub(super) fn holder_of(path: &Path, file: &Metadata) -> Option<Option<Pid>> {
    let id = (major(file.dev()), minor(file.dev()), file.ino());
    let lock = procfs::locks().ok()?.into_iter().find(|it| (it.devmaj, it.devmin, it.inode) == id);
    // The kernel names no process for a lock that belongs to an open file.
    let locker = lock.map(|lock| lock.pid.and_then(|pid| pid.try_into().ok()).unwrap_or(0));
    if let Some(pid @ 1..) = locker {
        return Some(Some(Pid(pid)));
    }
    // By link, not by `stat`, which would hang on a dead mount that some other process has open.
    let target = FDTarget::Path(path.canonicalize().ok()?);
    let holds = |process: &Process| {
        let has_lock = |fd| {
            let info = process.open_relative(format!("fdinfo/{fd}")).map(std::io::read_to_string);
            matches!(info, Ok(Ok(info)) if info.contains("\nlock:"))
        };
        let mut open = process.fd().into_iter().flatten().flatten();
        open.any(|it| {
            it.target == target && (it.mode().contains(FDPermissions::WRITE) || has_lock(it.fd))
        })
    };
    let writer = all_processes().ok()?.flatten().find(holds);
    Some(writer.map(|process| process.pid.unsigned_abs()).or(locker).map(Pid))
}

pub(super) fn writer_below(path: &Path) -> Option<(Pid, PathBuf)> {
    let path = path.canonicalize().ok()?;
    all_processes().ok()?.flatten().find_map(|process| {
        let open = process.fd().ok()?.flatten();
        open.filter(|it| it.mode().contains(FDPermissions::WRITE)).find_map(|it| match it.target {
            // A deleted file is no longer there, and a pipe or a device is never finished.
            FDTarget::Path(file) if file.starts_with(&path) && file.is_file() => {
                Some((Pid(process.pid.unsigned_abs()), file))
            }
            _ => None,
        })
    })
}

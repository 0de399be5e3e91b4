//! The data folder, which only its owner may read.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind::{InvalidInput, Unsupported};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aipm_client::{Error, ErrorKind};
use tempfile::NamedTempFile;

use crate::platform::{Os, System};

/// A running engine holds an exclusive lock on this file.
pub(crate) const LOCK_FILE: &str = "engine.lock";

/// Whether an engine is running on the folder.
pub(crate) fn is_served(dir: &Path) -> bool {
    is_locked(&dir.join(LOCK_FILE))
}

/// A running tray holds an exclusive lock on this file.
pub(crate) const TRAY_LOCK_FILE: &str = "tray.lock";

pub(crate) fn has_tray(dir: &Path) -> bool {
    is_locked(&dir.join(TRAY_LOCK_FILE))
}

/// Whether some process holds an exclusive lock on the file.
pub(crate) fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Replaces a file, or the one that it links to, and returns when the new one is on the disk. The
/// person may edit it too, so it keeps its owner and its permissions. A new one is private.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = if_present(path.canonicalize())?.unwrap_or_else(|| path.to_owned());
    let draft = draft(&target, contents)?;
    if let Some(old) = if_present(target.metadata())? {
        draft.as_file().set_permissions(old.permissions())?;
    }
    move_in(draft, &target).and_then(|()| flush_name(&target))
}

/// A complete file beside `path`, on the disk, which only the owner of `path` may read.
pub(crate) fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    Os::keep_owner(draft.as_file(), path)?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A reader, or a crash, sees either the old file or the new one.
pub(crate) fn move_in(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    // Unlike `persist`, this also replaces a file that a reader has open on Windows.
    let draft = draft.into_temp_path().keep()?;
    fs::rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Gets to the disk that a file was created, renamed or removed. Its folders may be new as well.
pub(crate) fn flush_name(path: &Path) -> io::Result<()> {
    // Windows opens no folder this way. Its file system logs names in order, with the next flush.
    let path = std::path::absolute(path)?;
    let folders = path.ancestors().skip(1).map_while(|folder| File::open(folder).ok());
    let mut results = folders.map(|folder| folder.sync_all());
    let own = results.next().unwrap_or(Ok(()));
    // Those above may be on any kind of file system, and are seldom ours.
    results.for_each(drop);
    match own {
        // Some file systems cannot flush a folder.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        own => own,
    }
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// The error for a file of the data folder that cannot be used.
pub(crate) fn failure(path: &Path, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "free some space on that disk"
        }
        io::ErrorKind::InvalidData => "upgrade aipm, or to move that file away",
        _ => "check that file and its permissions",
    };
    Error::new(ErrorKind::Storage, format!("cannot use {}: {error}", path.display()))
        .with_next_action(format!("Ask the person to {remedy}."))
}

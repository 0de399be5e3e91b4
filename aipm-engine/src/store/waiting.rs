//! Tells another process that a wait is open. The log has a request only once it has ended.
//!
//! It is a file lock, which the system frees after a crash.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use super::folder;
use crate::platform::{Os, System};
use crate::util::lock;

const LOCK_FILE: &str = "waiting.lock";

#[derive(Debug)]
pub(crate) struct OpenWaits {
    path: PathBuf,
    /// All open waits share it.
    locked: Mutex<Weak<File>>,
}

impl OpenWaits {
    pub(crate) fn new(dir: &Path) -> Self {
        Self { path: dir.join(LOCK_FILE), locked: Mutex::default() }
    }

    /// Shows a wait until the result is dropped. A wait goes ahead even if it cannot be shown.
    pub(crate) fn show_one(&self) -> Option<Arc<File>> {
        let mut locked = lock(&self.locked);
        locked.upgrade().or_else(|| {
            let file = Arc::new(Os::private_file().open(&self.path).ok()?);
            file.try_lock().ok()?;
            *locked = Arc::downgrade(&file);
            Some(file)
        })
    }
}

pub(crate) fn any_open(dir: &Path) -> bool {
    folder::is_locked(&dir.join(LOCK_FILE))
}

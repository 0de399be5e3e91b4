//! Getting records to the disk, so that they survive a power cut.
//!
//! A record is written under its part's lock, and flushed outside it. One flush covers all that was
//! written before it began, so the writers that queue behind it share the next.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use aipm_client::Result;

use super::folder;
use crate::util::lock;

/// Numbers the records that are written to one file, and knows which are on the disk.
#[derive(Debug)]
pub(super) struct Flusher {
    path: PathBuf,
    written: AtomicU64,
    /// Locked during a flush.
    progress: Mutex<Progress>,
}

#[derive(Debug, Default)]
struct Progress {
    flushed: u64,
    /// The system reports a failed write only once, so a later flush says nothing of these.
    in_doubt: u64,
}

/// A record that is in its file, but may not be on the disk yet.
#[derive(Debug)]
pub(super) struct Written {
    flusher: Arc<Flusher>,
    file: File,
    number: u64,
}

impl Flusher {
    pub(super) fn new(path: &Path) -> Arc<Self> {
        Arc::new(Self { path: path.into(), written: 0.into(), progress: Mutex::default() })
    }

    /// Counts a record that has just been written through `file`.
    pub(super) fn count(self: &Arc<Self>, file: File) -> Written {
        let number = self.written.fetch_add(1, Ordering::SeqCst) + 1;
        Written { flusher: self.clone(), file, number }
    }

    pub(super) fn has_counted(self: &Arc<Self>, record: &Written) -> bool {
        Arc::ptr_eq(self, &record.flusher)
    }
}

impl Written {
    /// Returns when the record is on the disk.
    pub(super) fn flush(&self) -> Result<()> {
        self.try_flush().map_err(|error| folder::failure(&self.flusher.path, &error))
    }

    pub(super) fn try_flush(&self) -> io::Result<()> {
        let Flusher { path, written, progress } = &*self.flusher;
        let mut progress = lock(progress);
        if self.number <= progress.in_doubt {
            return Err(io::Error::other("the disk failed to take a write"));
        } else if self.number <= progress.flushed {
            return Ok(());
        }
        let covered = written.load(Ordering::SeqCst);
        self.file
            .sync_data()
            .inspect_err(|_| progress.in_doubt = written.load(Ordering::SeqCst))?;
        // The file may be new, be it from this engine or from one that died before its flush.
        if progress.flushed == 0 {
            folder::flush_name(path)?;
        }
        progress.flushed = covered;
        Ok(())
    }
}

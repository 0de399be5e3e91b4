//! What the ledger, the notes and the database have in common.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use aipm_client::Result;
use jiff::{Timestamp, Unit};

use super::folder;
use crate::util::lock;

/// A part of the store, as held in memory.
pub(super) trait Part: Sized {
    /// Its place in the data folder.
    const PATH: &str;

    fn open(path: &Path) -> io::Result<Self>;

    /// Whether its files are as it left them.
    fn is_untouched(&self) -> bool;
}

/// A part that is opened when needed, and again after its files were changed from outside.
#[derive(Debug)]
pub(super) struct Lazy<P> {
    path: PathBuf,
    part: Mutex<Option<P>>,
}

impl<P: Part> Lazy<P> {
    pub(super) fn new(dir: &Path) -> Self {
        Self { path: dir.join(P::PATH), part: Mutex::new(None) }
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&mut P) -> io::Result<T>) -> Result<T> {
        let mut slot = lock(&self.part);
        let part = slot.take().filter(P::is_untouched).map_or_else(|| P::open(&self.path), Ok);
        part.and_then(|part| work(slot.insert(part)))
            .map_err(|error| folder::failure(&self.path, &error))
    }
}

pub(super) fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(Unit::Millisecond).unwrap_or(now)
}

pub(super) fn for_reply(time: Timestamp) -> Option<aipm_client::Timestamp> {
    SystemTime::try_from(time).ok().map(Into::into)
}

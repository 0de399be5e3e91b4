//! Writes the records that no caller waits for, away from the request that made them.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{io, mem};

use aipm_client::Result;

use super::db::Db;
use super::part::Lazy;
use super::totals::Record;
use crate::util::lock;

/// Records are dropped past this backlog, which only a stalled disk builds up.
const MAX_QUEUED: usize = 10_000;

#[derive(Debug)]
pub(super) struct BackgroundWriter {
    shared: Arc<Shared>,
    /// `None` if the system has no thread to spare. Readers then write the queue.
    writer: Option<(SyncSender<()>, JoinHandle<()>)>,
}

#[derive(Debug)]
struct Shared {
    db: Lazy<Db>,
    queue: Mutex<Vec<Record>>,
}

impl BackgroundWriter {
    pub(super) fn start(dir: &Path) -> Self {
        let shared = Arc::new(Shared { db: Lazy::new(dir), queue: Mutex::default() });
        let (wake, woken) = mpsc::sync_channel(1);
        let theirs = Arc::clone(&shared);
        let thread = thread::Builder::new().name("aipm-store".into()).spawn(move || {
            let mut failing = false;
            for () in woken {
                let written = theirs.db.with(|db| theirs.write_queued(db));
                if let (Err(error), false) = (&written, failing) {
                    tracing::warn!("queries are not being logged: {}", error.message());
                }
                failing = written.is_err();
            }
        });
        Self { shared, writer: thread.ok().map(|thread| (wake, thread)) }
    }

    pub(super) fn learn(&self, record: Record) {
        let mut queue = lock(&self.shared.queue);
        if queue.len() < MAX_QUEUED {
            queue.push(record);
        }
        drop(queue);
        if let Some((wake, _)) = &self.writer {
            // A full channel means that it is about to wake anyway.
            let _ = wake.try_send(());
        }
    }

    /// Uses the database once it has every record learned so far.
    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Db) -> io::Result<T>) -> Result<T> {
        self.shared.db.with(|db| {
            // On a full disk, reading goes on.
            let _ = self.shared.write_queued(db);
            work(db)
        })
    }
}

impl Shared {
    fn write_queued(&self, db: &mut Db) -> io::Result<()> {
        let records = mem::take(&mut *lock(&self.queue));
        records.into_iter().try_for_each(|record| db.add(record).map(drop))
    }
}

impl Drop for BackgroundWriter {
    /// The next engine must find the files complete, and no second writer.
    fn drop(&mut self) {
        if let Some((wake, thread)) = self.writer.take() {
            drop(wake);
            let _ = thread.join();
        }
    }
}

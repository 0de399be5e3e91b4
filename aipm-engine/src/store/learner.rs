//! Writes the records that no caller waits for, away from the request that made them.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{io, mem};

use aipm_client::Result;

use super::Lazy;
use super::db::Db;
use super::totals::Record;
use crate::sync::lock;

/// Records are dropped past this backlog, which only a stalled disk builds up.
const LONGEST_QUEUE: usize = 10_000;

#[derive(Debug)]
pub(super) struct Learner {
    shared: Arc<Shared>,
    /// `None` if the system has no thread to spare. Readers then work off the queue.
    writer: Option<(SyncSender<()>, JoinHandle<()>)>,
}

#[derive(Debug)]
struct Shared {
    db: Lazy<Db>,
    queue: Mutex<Vec<Record>>,
}

impl Learner {
    pub(super) fn start(dir: &Path) -> Self {
        let shared = Arc::new(Shared { db: Lazy::new(dir), queue: Mutex::default() });
        let (wake, woken) = mpsc::sync_channel(1);
        let theirs = Arc::clone(&shared);
        let thread = thread::Builder::new().name("aipm-store".into()).spawn(move || {
            let mut failing = false;
            for () in woken {
                let written = theirs.db.with(|db| theirs.work_off(db));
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
        if queue.len() < LONGEST_QUEUE {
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
            let _ = self.shared.work_off(db);
            work(db)
        })
    }
}

impl Shared {
    fn work_off(&self, db: &mut Db) -> io::Result<()> {
        let records = mem::take(&mut *lock(&self.queue));
        records.into_iter().try_for_each(|record| db.add(record))
    }
}

impl Drop for Learner {
    /// The next engine must find the files complete, and no second writer.
    fn drop(&mut self) {
        if let Some((wake, thread)) = self.writer.take() {
            drop(wake);
            let _ = thread.join();
        }
    }
}

//! The store as the rest of the engine uses it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{
    ActionStats, Economy, GetKnowledge, Knowledge, LedgerCheck, NoteList, PostNote, Posted,
    ReadNotes, Recorded, ReportAction, ReportTask, UiShape,
};
use aipm_client::{Error, ErrorKind, Result, Seq};
use tokio::sync::watch;

use super::ledger::{Event, Ledger, verify};
use super::notes::Notes;
use super::part::Lazy;
use super::record::{Action, Reason, short};
use super::totals::{Record, Task};
use super::writer::BackgroundWriter;
use crate::util::clip;

const MAX_TEXT_CHARS: usize = 500;

#[derive(Debug)]
pub(crate) struct Store {
    dir: PathBuf,
    ledger: Lazy<Ledger>,
    writer: BackgroundWriter,
    notes: Lazy<Notes>,
    latest_note: watch::Sender<Seq>,
}

/// Proof that an action is in the ledger. Dropped unfinished, it is recorded as cancelled.
#[derive(Debug)]
#[must_use]
pub(crate) struct Entry {
    store: Arc<Store>,
    seq: u64,
    unfinished: Option<Action>,
}

impl Store {
    pub(crate) fn open(dir: &Path) -> Arc<Self> {
        Arc::new(Self {
            dir: dir.into(),
            ledger: Lazy::new(dir),
            writer: BackgroundWriter::start(dir),
            notes: Lazy::new(dir),
            latest_note: Default::default(),
        })
    }

    /// Records an action before it runs. If this fails, it must not run.
    pub(crate) fn begin(self: &Arc<Self>, action: Action) -> Result<Entry> {
        let started = self.ledger.with(|ledger| ledger.append(&Event::Started(&action)))?;
        // Made first, so that the action is recorded as cancelled if the disk fails.
        let entry = Entry { store: self.clone(), seq: started.link.seq, unfinished: Some(action) };
        self.ledger.commit(&started).map(|()| entry)
    }

    pub(crate) fn deny(&self, action: Action, refusal: &Error) {
        self.record_outcome(&Event::Denied { action: &action, reason: &refusal.kind().into() });
        self.writer.learn(Record::Action { action, reason: Some(Reason::blocked()), ms: None });
    }

    /// Nothing came of it in an app, so it is not flushed, and a failure to record it stops nothing.
    pub(crate) fn note_step(&self, action: &Action, failure: Option<&Error>) {
        let reason = failure.map(|error| error.kind().into());
        let step = Event::Step { action, reason: reason.as_ref() };
        let _ =
            self.ledger.with(|ledger| ledger.append(&step)).inspect_err(warn_of_missing_outcome);
    }

    pub(crate) fn verify_ledger(&self) -> Result<LedgerCheck> {
        verify(&self.dir)
    }

    /// Does not block.
    pub(crate) fn log_query(&self, agent: &str, path: &str, masked_query: &str, status: u16) {
        let (agent, path, query) = (short(agent), short(path), clip(masked_query, MAX_TEXT_CHARS));
        self.writer.learn(Record::Query { agent, path, query, status });
    }

    /// Does not block.
    pub(crate) fn learn_shape(&self, app: &str, shape: UiShape) {
        self.writer.learn(Record::Shape { app: short(app), shape });
    }

    pub(crate) fn report_task(&self, report: ReportTask) -> Result<Recorded> {
        let task = Task {
            agent: report.agent.as_deref().map(short),
            app: short(&report.app),
            task: report.task.as_deref().map(short),
            success: report.success,
            steps: report.steps,
            tokens_estimated: report.tokens_estimated,
            ms: report.duration.map(millis),
            screenshots_avoided: report.screenshots_avoided,
            notes: report.notes.map(|notes| clip(&notes, MAX_TEXT_CHARS)),
        };
        if let Some(written) = self.writer.with(|db| db.add(Record::Task(task)))? {
            written.flush()?;
        }
        Ok(make!(Recorded { ok: true }))
    }

    pub(crate) fn report_action(&self, report: ReportAction) -> Result<Recorded> {
        let action = Action::new(report.agent.as_deref().unwrap_or_default(), &report.action)
            .in_app(Some(&report.app))
            .on_element(report.element_role.as_deref(), report.element_name.as_deref());
        let failed = report.ok.map_or(report.reason.is_some(), |ok| !ok);
        let listed = report.reason.as_deref().and_then(Reason::parse);
        let coerced = failed && report.reason.is_some() && listed.is_none();
        let reason = failed.then(|| listed.unwrap_or_else(Reason::other));

        let event = Event::Reported { action: &action, reason: reason.as_ref() };
        self.ledger.record(&event)?;
        let ms = report.duration.map(millis);
        self.writer.with(|db| db.add(Record::Action { action, reason, ms }))?;
        Ok(make!(Recorded {
            ok: true,
            reason_normalized: coerced.then(|| Reason::other().code().to_owned()),
            vocabulary: if coerced { Reason::vocabulary() } else { Vec::new() },
        }))
    }

    pub(crate) fn knowledge(&self, request: GetKnowledge) -> Result<Knowledge> {
        self.writer.with(|db| Ok(db.totals.knowledge(&request.name)))
    }

    pub(crate) fn action_stats(&self) -> Result<ActionStats> {
        self.writer.with(|db| Ok(db.totals.action_stats()))
    }

    pub(crate) fn economy(&self) -> Result<Economy> {
        self.writer.with(|db| Ok(db.totals.economy(db.info())))
    }

    pub(crate) fn post_note(&self, post: PostNote) -> Result<Posted> {
        let (posted, written) = self.notes.with(|notes| {
            // Numbers go on rising if the file is deleted, or those who wait would miss this note.
            let last = notes.last_seq().max(*self.latest_note.borrow());
            let seq = Seq(last.0.saturating_add(1));
            notes.post(post, seq).inspect(|_| _ = self.latest_note.send_replace(seq))
        })?;
        written.flush().map(|()| posted)
    }

    pub(crate) fn read_notes(&self, request: ReadNotes) -> Result<NoteList> {
        self.notes.with(|notes| Ok(notes.read(&request)))
    }

    /// Follows the latest note's `seq`. The first call reads the file.
    pub(crate) fn latest_note(&self) -> watch::Receiver<Seq> {
        // If it cannot be read, `read_notes` says so.
        let _ = self.notes.with(|notes| {
            if notes.last_seq() > *self.latest_note.borrow() {
                self.latest_note.send_replace(notes.last_seq());
            }
            Ok(())
        });
        self.latest_note.subscribe()
    }

    /// Records what has happened already, so that a failure has nothing left to stop.
    fn record_outcome(&self, event: &Event<'_>) {
        let _ = self.ledger.record(event).inspect_err(warn_of_missing_outcome);
    }
}

fn warn_of_missing_outcome(error: &Error) {
    tracing::warn!("an outcome is missing from the ledger: {}", error.message());
}

impl Entry {
    pub(crate) fn finish(mut self, outcome: Result<(), ErrorKind>, took: Duration) {
        let (of, ms, reason) = (self.seq, millis(took), outcome.err().map(Reason::from));
        self.store.record_outcome(&match &reason {
            Some(reason) => Event::Failed { of, ms, reason },
            None => Event::Succeeded { of, ms },
        });
        if let Some(action) = self.unfinished.take() {
            self.store.writer.learn(Record::Action { action, reason, ms: Some(ms) });
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if self.unfinished.is_some() {
            // This may be the engine's own thread, and nobody gets a reply, so it is not flushed.
            let cancelled = Event::Cancelled { of: self.seq };
            let appended = self.store.ledger.with(|ledger| ledger.append(&cancelled));
            let _ = appended.inspect_err(warn_of_missing_outcome);
        }
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

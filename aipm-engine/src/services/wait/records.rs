//! Waiting for notes and events.

use std::time::Duration;

use aipm_client::api::{Condition, NoteMark, ReadNotes, RecentEvents, Waited};
use aipm_client::{Result, Seq};
use tokio::time::timeout;

use super::progress::{Wait, met};

const MAX_GIVEN: u32 = 20;
/// Processes send no event, so they are looked at more often while someone waits.
const PROCESS_POLL: Duration = Duration::from_millis(200);

pub(super) async fn note_after(wait: &Wait, mark: NoteMark) -> Result<Waited> {
    let mut latest = wait.call.off_thread(|call| Ok(call.store.latest_note())).await?;
    loop {
        let max_seq = *latest.borrow_and_update();
        let NoteMark::Seq(after) = mark else { return Ok(make!(Waited { max_seq })) };
        let request = ReadNotes::new().after(after).limit(MAX_GIVEN);
        let list = wait.call.off_thread(|call| call.store.read_notes(request)).await?;
        if let Some(max_seq) = list.notes.last().map(|note| note.seq) {
            let waited = make!(Waited { notes: list.notes, max_seq, truncated: list.truncated });
            return Ok(met(Condition::NoteAfter, waited));
        }
        wait.report(|waited| waited.max_seq = Some(max_seq));
        // It cannot fail, since the store holds the sender.
        let _ = latest.changed().await;
    }
}

pub(super) async fn event_after(wait: &Wait, after: Seq) -> Result<Waited> {
    let mut changes = wait.call.observer.events.changes();
    let request = RecentEvents::new().after(after).limit(MAX_GIVEN);
    loop {
        let list = wait.call.visible_events(&request);
        let waited = make!(Waited {
            events: list.events,
            gap: list.gap,
            max_seq: list.max_seq,
            truncated: list.truncated
        });
        if !waited.events.is_empty() {
            return Ok(met(Condition::EventAfter, waited));
        }
        wait.report(|so_far| (so_far.gap, so_far.max_seq) = (waited.gap, waited.max_seq));
        if timeout(PROCESS_POLL, changes.changed()).await.is_err() {
            wait.call.observer.processes.poll().await;
        }
    }
}

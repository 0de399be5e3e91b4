//! Waiting for notes and events.

use std::time::Duration;

use aipm_client::api::{Condition, NoteMark, ReadNotes, RecentEvents, Waited};
use aipm_client::{Result, Seq};

use super::progress::{Wait, met, next_signal};
use crate::services::events::visible_events;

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
            return met(
                Condition::NoteAfter,
                make!(Waited { notes: list.notes, max_seq, truncated: list.truncated }),
            );
        }
        wait.report(|waited| waited.max_seq = Some(max_seq));
        next_signal(&mut latest, Duration::MAX).await;
    }
}

pub(super) async fn event_after(wait: &Wait, after: Seq) -> Result<Waited> {
    let mut changes = wait.call.observer.events.changes();
    let request = RecentEvents::new().after(after).limit(MAX_GIVEN);
    loop {
        let list = visible_events(&wait.call, &request);
        let waited = make!(Waited {
            events: list.events,
            gap: list.gap,
            max_seq: list.max_seq,
            truncated: list.truncated
        });
        if !waited.events.is_empty() {
            return met(Condition::EventAfter, waited);
        }
        wait.report(|so_far| (so_far.gap, so_far.max_seq) = (waited.gap, waited.max_seq));
        if tokio::time::timeout(PROCESS_POLL, changes.changed()).await.is_err() {
            wait.call.observer.processes.poll().await;
        }
    }
}

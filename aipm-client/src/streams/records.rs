//! Streams of events and of notes, which an engine numbers.

use super::subscription::{Received, Source, Subscription, subscribe, wait_once};
use crate::api::{Event, Note, NoteMark, ReadNotes};
use crate::{Client, Error, ErrorKind, Result, Seq, Until};

impl Client {
    /// The events that happen after this returns: processes, windows, watched files and more.
    /// *Extension.*
    ///
    /// Events are kept in the engine's memory, so a change of engine is a gap.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    ///
    /// # Example
    ///
    /// ```no_run
    /// # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
    /// use aipm_client::Received;
    ///
    /// let mut events = aipm.events().await?;
    /// while let Some(received) = events.try_next().await? {
    ///     match received {
    ///         Received::Item(event) => println!("{:?} {:?}", event.kind, event.process),
    ///         _ => println!("some were missed"),
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn events(&self) -> Result<Subscription<Event>> {
        let seen = place(self.recent_events().limit(1).await?.max_seq)?;
        Ok(subscribe(Events { client: self.clone(), seen }, self.timeout))
    }

    /// The notes that agents post after this returns. They are kept on disk, so a change of engine
    /// loses none.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn notes(&self) -> Result<Subscription<Note>> {
        let seen = place(self.wait(Until::note_after(NoteMark::Now)).await?.max_seq)?;
        Ok(subscribe(Notes { client: self.clone(), seen }, self.timeout))
    }
}

fn place(max_seq: Option<Seq>) -> Result<Seq> {
    max_seq.ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "this engine does not say where its records end")
            .with_next_action("Poll with `Client::recent_events` or `Client::read_notes`.")
    })
}

struct Events {
    client: Client,
    seen: Seq,
}

impl Source for Events {
    type Item = Event;

    async fn next(&mut self) -> Result<Option<Vec<Received<Event>>>> {
        let list = self.client.recent_events().after(self.seen).limit(1000).await?;
        let (seen, gap) = (place(list.max_seq)?, list.gap.then_some(Received::Gap));
        let batch: Vec<_> =
            gap.into_iter().chain(list.events.into_iter().map(Received::Item)).collect();
        if batch.is_empty() {
            wait_once(&self.client, Until::event_after(seen)).await?;
        }
        self.seen = seen;
        Ok(Some(batch))
    }
}

struct Notes {
    client: Client,
    seen: Seq,
}

impl Source for Notes {
    type Item = Note;

    async fn next(&mut self) -> Result<Option<Vec<Received<Note>>>> {
        let list = self.client.read_notes().after(self.seen).limit(ReadNotes::MAX_LIMIT).await?;
        // Notes are numbered without holes. The oldest are dropped, and the person can erase all.
        let has_gap = match list.notes.first() {
            Some(first) => first.seq.0.saturating_sub(self.seen.0) > 1,
            None => list.max_seq.is_some_and(|latest| latest < self.seen),
        };
        match list.notes.last() {
            Some(last) => self.seen = last.seq,
            None if has_gap => self.seen = Seq(0),
            None => drop(wait_once(&self.client, Until::note_after(self.seen)).await?),
        }
        let notes = list.notes.into_iter().map(Received::Item);
        Ok(Some(has_gap.then_some(Received::Gap).into_iter().chain(notes).collect()))
    }
}

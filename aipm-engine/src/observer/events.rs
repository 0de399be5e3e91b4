//! The event log, in memory only.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use aipm_client::api::{Event, EventKind, EventList, RecentEvents};
use aipm_client::{Seq, Timestamp};
use tokio::sync::watch;

use crate::platform::Owner;
use crate::store::Counter;
use crate::util::lock;

const CAPACITY: usize = 5000;
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug)]
pub(crate) struct Events {
    ids: Counter,
    log: Mutex<Log>,
    latest: watch::Sender<Seq>,
}

#[derive(Debug)]
struct Log {
    entries: VecDeque<Entry>,
    /// Every event after this one is here.
    complete_after: Seq,
    complete_since: SystemTime,
}

#[derive(Debug)]
struct Entry {
    seq: Seq,
    at: SystemTime,
    event: Event,
    /// Kept so that hiding an app also hides its past.
    owner: Option<Owner>,
}

impl Events {
    pub(crate) fn new(ids: Counter) -> Self {
        let start = Seq(ids.next());
        // Only on a new data folder is nothing known to have come before.
        let complete_after = if start == Seq(1) { Seq(0) } else { start };
        // Grown by doubling, the ring would in time touch far more memory than it holds.
        let entries = VecDeque::with_capacity(CAPACITY + 1);
        let log = Log { entries, complete_after, complete_since: SystemTime::now() };
        Self { ids, log: Mutex::new(log), latest: watch::Sender::new(start) }
    }

    pub(crate) fn changes(&self) -> watch::Receiver<Seq> {
        self.latest.subscribe()
    }

    pub(crate) fn record(&self, mut event: Event, owner: Option<Owner>) {
        let mut log = lock(&self.log);
        let (seq, at) = (Seq(self.ids.next()), SystemTime::now());
        // A file that is being written would push all else out, and its last change says it all.
        if event.kind == Some(EventKind::FileChanged) {
            let lately = log.entries.len().saturating_sub(32);
            let earlier = log.entries.range(lately..).position(|it| it.event.path == event.path);
            earlier.and_then(|at| log.entries.remove(lately + at));
        }
        (event.seq, event.at) = (Some(seq), Some(at.into()));
        log.entries.push_back(Entry { seq, at, event, owner });
        log.trim();
        self.latest.send_replace(seq);
    }

    /// Notes that things may have happened unwatched up to now.
    pub(crate) fn mark_gap(&self) {
        let mut log = lock(&self.log);
        (log.complete_after, log.complete_since) = (Seq(self.ids.next()), SystemTime::now());
        self.latest.send_replace(log.complete_after);
    }

    pub(crate) fn list(
        &self,
        request: &RecentEvents,
        is_hidden: impl Fn(&Event, Option<&Owner>) -> bool,
    ) -> EventList {
        let mut log = lock(&self.log);
        log.trim();
        let latest = *self.latest.borrow();
        // A `seq` beyond the latest is from a data folder that has since been erased.
        let after = request.after.map(|after| if after > latest { Seq(0) } else { after });
        let wanted = log.entries.iter().filter(|it| {
            after.is_none_or(|after| it.seq > after)
                && request.kind.is_none_or(|kind| it.event.kind == Some(kind))
                && !is_hidden(&it.event, it.owner.as_ref())
        });
        let wanted: Vec<_> = wanted.collect();
        let limit = wanted.len().min(request.limit.unwrap_or(RecentEvents::DEFAULT_LIMIT) as usize);
        let truncated = limit < wanted.len();
        let (given, max_seq, advice) = match after {
            Some(_) if truncated => {
                (&wanted[..limit], wanted[limit - 1].seq, "Call again with after_seq=max_seq.")
            }
            _ => (
                &wanted[wanted.len() - limit..],
                latest,
                "Raise `limit` or set `type` for earlier events.",
            ),
        };
        let is_recent = log.complete_since.elapsed().is_ok_and(|age| age < KEPT_FOR);
        make!(EventList {
            events: given.iter().map(|it| it.event.clone()).collect::<Vec<_>>(),
            max_seq,
            gap: request.after.is_some_and(|after| after < log.complete_after || after > latest),
            watching_since: (after.is_none() && is_recent)
                .then(|| Timestamp::from(log.complete_since)),
            truncated,
            next_action: truncated.then(|| advice.to_owned()),
        })
    }
}

impl Log {
    fn trim(&mut self) {
        let is_old = |it: &Entry| it.at.elapsed().is_ok_and(|age| age > KEPT_FOR);
        while (self.entries.len() > CAPACITY || self.entries.front().is_some_and(is_old))
            && let Some(dropped) = self.entries.pop_front()
        {
            self.complete_after = self.complete_after.max(dropped.seq);
            self.complete_since = self.complete_since.max(dropped.at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_follow_each_other_and_dropped_events_are_a_gap() {
        let events = Events::new(Counter::in_memory());
        let after = |seq| events.list(&RecentEvents::new().after(seq).limit(2), |_, _| false);
        let record = |count| {
            (0..count)
                .for_each(|_| events.record(make!(Event { kind: EventKind::ProcessStarted }), None))
        };
        record(3);
        let first = after(Seq(0));
        let second = after(first.max_seq.unwrap());
        assert_eq!((first.events.len(), first.truncated, first.gap), (2, true, false));
        assert_eq!((second.events.len(), second.truncated, second.gap), (1, false, false));

        record(CAPACITY);
        assert!(!after(second.max_seq.unwrap()).gap);
        assert!(after(first.max_seq.unwrap()).gap);
        assert!(after(Seq(1 << 40)).gap);
    }
}

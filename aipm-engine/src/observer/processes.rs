//! Processes that start and end. Only an administrator is told of that, so the list of pids is polled.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::api::{Event, EventKind};
use aipm_client::{Pid, Result, Seconds};

use super::{Events, ProcessReader};
use crate::platform::{Owner, Process, Processes};
use crate::ui::Rules;
use crate::util::{Deadline, lock};

const INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct ProcessWatch {
    reader: Arc<ProcessReader>,
    events: Arc<Events>,
    rules: Arc<dyn Rules>,
    /// The processes at the last poll, with `None` for a kernel thread.
    last: Mutex<Option<HashMap<Pid, Option<Known>>>>,
}

type Known = (Process, Option<Owner>);

impl ProcessWatch {
    pub(super) fn new(
        reader: Arc<ProcessReader>,
        events: Arc<Events>,
        rules: Arc<dyn Rules>,
    ) -> Self {
        Self { reader, events, rules, last: Mutex::default() }
    }

    pub(super) async fn follow(self: &Arc<Self>) {
        let mut pace = Deadline::never().every(INTERVAL);
        loop {
            self.poll().await;
            pace.pause().await;
        }
    }

    /// Records what has started and ended since the last poll.
    pub(crate) async fn poll(self: &Arc<Self>) {
        let watch = self.clone();
        if let Err(error) = self.reader.read(move |processes| watch.compare(processes)).await {
            tracing::warn!(code = error.code(), "cannot follow processes");
        }
    }

    fn compare(&self, processes: &dyn Processes) -> Result<()> {
        let mut last = lock(&self.last);
        self.rules.reload();
        if self.rules.is_paused() {
            *last = None;
            self.events.mark_gap();
            return Ok(());
        }
        let is_first = last.is_none();
        let known = last.get_or_insert_default();
        let record = |kind: EventKind, (process, owner): &Known| {
            if is_first || owner.as_ref().is_some_and(|owner| self.rules.hidden_as(owner).is_some())
            {
                return;
            }
            let ran = process.started.elapsed().ok().filter(|_| kind == EventKind::ProcessEnded);
            let duration = ran.map(|ran| Seconds::from(Duration::from_secs(ran.as_secs())));
            let event = make!(Event {
                kind,
                process: process.name().to_owned(),
                pid: process.pid,
                duration
            });
            self.events.record(event, owner.clone());
        };

        let now: HashSet<Pid> = processes.pids()?.into_iter().collect();
        for (_, ended) in known.extract_if(|pid, _| !now.contains(pid)) {
            ended.inspect(|ended| record(EventKind::ProcessEnded, ended));
        }
        let new: Vec<Pid> = now.into_iter().filter(|pid| !known.contains_key(pid)).collect();
        if !new.is_empty() {
            known.extend(new.iter().map(|&pid| (pid, None)));
            let mut started = processes.among(&new)?;
            started.sort_by_key(|process| process.pid);
            for process in started {
                let (pid, owner) = (process.pid, processes.owner(process.pid));
                let started = (process, owner);
                record(EventKind::ProcessStarted, &started);
                known.insert(pid, Some(started));
            }
        }
        Ok(())
    }
}

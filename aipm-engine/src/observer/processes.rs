//! Processes that start and end. Linux tells only root of that, so the list of pids is polled.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::api::{Event, EventKind};
use aipm_client::{Pid, Result, Seconds};

use crate::desktop::processes::{self, Owner, Process};
use crate::state::State;
use crate::sync::lock;

const INTERVAL: Duration = Duration::from_secs(2);

/// The processes at the last look, with `None` for a kernel thread; nothing before the first look.
#[derive(Debug, Default)]
pub(crate) struct ProcessWatch(Mutex<Option<HashMap<Pid, Option<Known>>>>);

type Known = (Process, Option<Owner>);

pub(super) async fn follow(state: &Arc<State>) {
    loop {
        ProcessWatch::look(state).await;
        tokio::time::sleep(INTERVAL).await;
    }
}

impl ProcessWatch {
    /// Records what has started and ended since the last look.
    pub(crate) async fn look(state: &Arc<State>) {
        let theirs = state.clone();
        let compare = move || theirs.process_watch.compare(&theirs);
        if let Err(error) = state.process_lane.run(compare).await {
            tracing::warn!(code = error.code(), "cannot follow processes");
        }
    }

    fn compare(&self, state: &State) -> Result<()> {
        let mut last = lock(&self.0);
        let settings = state.controls.current();
        if settings.check_running().is_err() {
            *last = None;
            state.events.mark_gap();
            return Ok(());
        }
        let is_first = last.is_none();
        let known = last.get_or_insert_default();
        let record = |kind: EventKind, (process, owner): &Known| {
            if is_first || owner.as_ref().is_some_and(|owner| owner.hidden_as(&settings).is_some())
            {
                return;
            }
            let ran = process.started.elapsed().ok().filter(|_| kind == EventKind::ProcessEnded);
            let duration = ran.map(|ran| Seconds::from(Duration::from_secs(ran.as_secs())));
            let event =
                make!(Event { kind, process: process.name.clone(), pid: process.pid, duration });
            state.events.record(event, owner.clone());
        };

        let now: HashSet<Pid> = processes::pids()?.into_iter().collect();
        for (_, ended) in known.extract_if(|pid, _| !now.contains(pid)) {
            ended.inspect(|ended| record(EventKind::ProcessEnded, ended));
        }
        let new: Vec<Pid> = now.into_iter().filter(|pid| !known.contains_key(pid)).collect();
        if !new.is_empty() {
            known.extend(new.iter().map(|&pid| (pid, None)));
            let mut started = processes::among(&new)?;
            started.sort_by_key(|process| process.pid);
            for process in started {
                let (pid, owner) = (process.pid, Owner::of(process.pid));
                let started = (process, owner);
                record(EventKind::ProcessStarted, &started);
                known.insert(pid, Some(started));
            }
        }
        Ok(())
    }
}

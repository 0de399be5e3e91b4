//! Waiting for processes.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use aipm_client::api::{Condition, Waited};
use aipm_client::{Pid, Result};
use tokio::time::timeout;

use super::progress::{Subject, Wait, met};
use crate::platform::Process;
use crate::services::processes::find;
use crate::util::Deadline;

/// A process can also take a name by running another program, which nothing signals.
const FULL_SCAN_INTERVAL: Duration = Duration::from_secs(2);
/// Nothing signals a start to anyone but an administrator.
const START_POLL: Duration = Duration::from_millis(40);
/// For how long a new process is looked at again, since it starts under its parent's name.
const YOUNG: Duration = Duration::from_millis(500);

/// A process that once had the name counts until it exits, even if it runs another program.
pub(super) async fn ended(wait: &Wait, name: &str) -> Result<Waited> {
    let mut running = named(wait, name).await?;
    let was_running = !running.is_empty();
    wait.report(|waited| waited.was_running = Some(was_running));
    while let Some(first) = running.first() {
        let note = format!("Still running: {:?} (pid {}).", first.name(), first.pid);
        wait.note(Subject::Process, note);
        let all_exit = async {
            for process in &running {
                wait.call.desktop.platform.processes.exit_of(process.pid).await;
            }
        };
        let _ = timeout(FULL_SCAN_INTERVAL, all_exit).await;
        let started: HashMap<_, _> = running.iter().map(|it| (it.pid, it.started)).collect();
        running = named(wait, name).await?;
        let unnamed = started.keys().filter(|&&pid| running.iter().all(|it| it.pid != pid));
        let alive = find(&wait.call, "", Some(unnamed.copied().collect())).await?;
        running.extend(alive.into_iter().filter(|it| started[&it.pid] == it.started));
    }
    Ok(ending(wait, Condition::ProcessEnded, was_running))
}

/// A process may start its successor and exit while the list is read, so "none" is said only after
/// a look at those that are new since.
async fn named(wait: &Wait, name: &str) -> Result<Vec<Process>> {
    const MAX_LOOKS: usize = 4;
    let mut seen = HashSet::new();
    for _ in 0..MAX_LOOKS {
        let mut new: Vec<_> = pids(wait).await?;
        new.retain(|&pid| seen.insert(pid));
        if new.is_empty() {
            break;
        }
        let found = find(&wait.call, name, Some(new)).await?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

pub(super) async fn pid_ended(wait: &Wait, pid: Pid) -> Result<Waited> {
    let start_time = async || -> Result<_> {
        Ok(find(&wait.call, "", Some(vec![pid])).await?.pop().map(|process| process.started))
    };
    let started = start_time().await?;
    wait.report(|waited| waited.was_running = Some(started.is_some()));
    let mut now = started;
    // Another start time means that the pid has gone to another process.
    while now.is_some() && now == started {
        wait.call.desktop.platform.processes.exit_of(pid).await;
        now = start_time().await?;
    }
    Ok(ending(wait, Condition::PidEnded, started.is_some()))
}

pub(super) async fn started(wait: &Wait, name: &str) -> Result<Waited> {
    let mut pace = Deadline::never().every(START_POLL);
    let mut known: HashSet<_> = pids(wait).await?;
    let mut young: Vec<(Pid, Instant)> = Vec::new();
    let mut next_full_scan = Instant::now();
    loop {
        let among = if Instant::now() < next_full_scan {
            Some(young.iter().map(|&(pid, _)| pid).collect())
        } else {
            next_full_scan = Instant::now() + FULL_SCAN_INTERVAL;
            None
        };
        let found = find(&wait.call, name, among).await?;
        if let Some(latest) = found.iter().max_by_key(|process| (process.started, process.pid)) {
            return Ok(met(Condition::ProcessStarted, make!(Waited { pid: latest.pid })));
        }
        pace.pause().await;
        let now: HashSet<_> = pids(wait).await?;
        young.retain(|(pid, first_seen)| now.contains(pid) && first_seen.elapsed() < YOUNG);
        young.extend(now.difference(&known).map(|&pid| (pid, Instant::now())));
        known = now;
    }
}

async fn pids<T: FromIterator<Pid>>(wait: &Wait) -> Result<T> {
    Ok(wait.call.processes.read(|processes| processes.pids()).await?.into_iter().collect())
}

fn ending(wait: &Wait, condition: Condition, was_running: bool) -> Waited {
    met(condition, make!(Waited { was_running, note: wait.call.settings().hidden_note() }))
}

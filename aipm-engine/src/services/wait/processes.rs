//! Waiting for processes.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use aipm_client::api::{Condition, Waited};
use aipm_client::{Pid, Result};
use tokio::time::{sleep, timeout};

use super::progress::{Subject, Wait, met};
use crate::platform::Process;
use crate::services::processes::find;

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
    met(Condition::ProcessEnded, ending(wait, was_running))
}

/// A process may start its successor and exit while the list is read, so "none" is said only after
/// a look at those that are new since.
async fn named(wait: &Wait, name: &str) -> Result<Vec<Process>> {
    const MAX_LOOKS: usize = 4;
    let mut seen = HashSet::new();
    for _ in 0..MAX_LOOKS {
        let mut new = wait.call.processes.read(|processes| processes.pids()).await?;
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
    let start_time = async || {
        Ok::<_, aipm_client::Error>(
            find(&wait.call, "", Some(vec![pid])).await?.pop().map(|it| it.started),
        )
    };
    let started = start_time().await?;
    wait.report(|waited| waited.was_running = Some(started.is_some()));
    let mut now = started;
    // Another start time means that the pid has gone to another process.
    while now.is_some() && now == started {
        wait.call.desktop.platform.processes.exit_of(pid).await;
        now = start_time().await?;
    }
    met(Condition::PidEnded, ending(wait, started.is_some()))
}

pub(super) async fn started(wait: &Wait, name: &str) -> Result<Waited> {
    let mut first_seen: HashMap<Pid, Option<Instant>> = HashMap::new();
    let mut last_full_scan: Option<Instant> = None;
    loop {
        let pids = wait.call.processes.read(|processes| processes.pids()).await?;
        let born = last_full_scan.map(|_| Instant::now());
        first_seen = pids
            .into_iter()
            .map(|pid| (pid, first_seen.get(&pid).copied().unwrap_or(born)))
            .collect();
        let young =
            first_seen.iter().filter(|(_, seen)| seen.is_some_and(|at| at.elapsed() < YOUNG));
        let among = last_full_scan
            .is_some_and(|at| at.elapsed() < FULL_SCAN_INTERVAL)
            .then(|| young.map(|(&pid, _)| pid).collect());
        if among.is_none() {
            last_full_scan = Some(Instant::now());
        }
        if let Some(process) =
            find(&wait.call, name, among).await?.into_iter().max_by_key(|it| (it.started, it.pid))
        {
            return met(Condition::ProcessStarted, make!(Waited { pid: process.pid }));
        }
        sleep(START_POLL).await;
    }
}

fn ending(wait: &Wait, was_running: bool) -> Waited {
    make!(Waited { was_running, note: wait.call.settings().hidden_note() })
}

//! The conditions `command_ended` and `output_idle`.

use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Error, ErrorKind, Result};
use tokio::time::Instant;

use super::last_line::LastLine;
use super::lines::Followed;
use super::lookup::Lookup;
use crate::platform::{Job, Terminal};
use crate::services::wait::progress::{Subject, Wait, met};

/// Between two commands of one line, a shell is in the foreground for a moment. And tmux learns
/// the exit status a moment after the exit.
const CONFIRM_DELAY: Duration = Duration::from_millis(100);
const STILL_RUNNING: &str = "The command is still running.";
const SEEMS_TO_ASK: &str = "The command is still running, and its last line looks like a question.";
const MAY_BE_ASKING: &str = "The shell is waiting for input, which may be for its own `read`.";

pub(super) struct CommandWatch {
    pub(super) last_output: Instant,
    seems_ended_since: Option<Instant>,
    was_running: bool,
}

/// What the processes on the terminal say of its command, if that is wanted.
pub(super) async fn job_by_processes(wait: &Wait, lookup: &Lookup<'_>) -> Result<Option<Job>> {
    let first = lookup.followed.first();
    let pid = first.map_or(lookup.tab, |it| it.terminal.pid).filter(|_| wait.wants_command_end());
    let Some(pid) = pid else { return Ok(None) };
    let job =
        wait.call.off_thread(move |call| Ok(call.desktop.platform.terminals.job(pid))).await?;
    // A run says itself how it ended, a moment after its processes are gone.
    Ok(Some(job)
        .filter(|job| !(first.is_some_and(Followed::is_run) && matches!(job, Job::Exited(_)))))
}

impl CommandWatch {
    pub(super) fn new() -> Self {
        Self { last_output: Instant::now(), seems_ended_since: None, was_running: false }
    }

    pub(super) fn check(
        &mut self,
        wait: &Wait,
        lookup: &Lookup<'_>,
        by_processes: Option<Job>,
    ) -> Result<Option<Waited>> {
        let is_over = lookup.is_gone && lookup.followed.iter().all(Followed::has_exited);
        let first = lookup.followed.first();
        let by_processes = by_processes.map(|job| first.map_or(job, |it| it.last_line.settle(job)));
        let mut by_source = first.and_then(|it| it.job);
        if first.is_some_and(|it| self.is_superseded(wait, lookup, &it.terminal)) {
            wait.clear_note(Subject::Run);
            by_source = Some(Job::AtPrompt(None));
        }
        let job = by_source.or(is_over.then_some(Job::Exited(None))).or(by_processes);
        let exit_code = job.and_then(Job::exit_code);
        let has_exited = matches!(job, Some(Job::Exited(_)));
        let is_doubtful = !is_over
            && matches!(job, Some(Job::AtPrompt(_) | Job::MaybeAtPrompt | Job::Exited(None)));
        self.seems_ended_since =
            is_doubtful.then(|| self.seems_ended_since.unwrap_or_else(Instant::now));
        self.was_running |= job == Some(Job::Running)
            || has_exited && first.is_some_and(|it| lookup.began_meanwhile(&it.terminal));

        let is_certain = self.seems_ended_since.is_none_or(|at| at.elapsed() >= CONFIRM_DELAY);
        if wait.wants_command_end() && is_certain && job.is_some_and(|job| job != Job::Running) {
            if let Some(run) = first.filter(|it| it.is_run() && has_exited) {
                wait.call.reported_ends.add(&wait.call.agent, &run.terminal);
            }
            // An exit says by itself that there was a command, but not that it was a recent one.
            let goes_without_saying = self.was_running && (has_exited || exit_code.is_some());
            let was_running = (!goes_without_saying).then_some(self.was_running);
            let may_be_asking = job == Some(Job::MaybeAtPrompt)
                || !has_exited && first.is_some_and(|it| it.last_line == LastLine::Either);
            let note = (by_source.is_none() && may_be_asking).then(|| MAY_BE_ASKING.to_owned());
            let waited = make!(Waited { exit_code, was_running, note });
            return Ok(Some(met(Condition::CommandEnded, waited)));
        } else if self.idle_at(wait, lookup).is_some_and(|at| at <= Instant::now()) {
            return Ok(Some(met(Condition::OutputIdle, make!(Waited { exit_code }))));
        } else if is_over && (wait.needs_terminal() || wait.has_history() == Some(true)) {
            let message = "the terminal closed, and its last lines may have gone unseen";
            return Err(Error::new(ErrorKind::WindowNotFound, message));
        }
        wait.report(|waited| waited.exit_code = exit_code.filter(|_| has_exited));
        match job {
            Some(Job::Exited(_)) => wait.note(Subject::Command, "The command has ended."),
            Some(Job::Running) if wait.wants_command_end() => {
                let asks = first.is_some_and(|it| it.last_line == LastLine::Question);
                wait.note(Subject::Command, if asks { SEEMS_TO_ASK } else { STILL_RUNNING })
            }
            _ => wait.clear_note(Subject::Command),
        }
        Ok(None)
    }

    /// A window that cannot be read goes on showing its last run. That run's exit code is not the
    /// answer once another command has run there, or the agent has had it.
    fn is_superseded(&self, wait: &Wait, lookup: &Lookup<'_>, run: &Terminal) -> bool {
        let earlier = lookup.earlier(run).filter(|_| lookup.tab.is_some());
        earlier.is_some_and(|earlier| self.was_running || earlier.was_reported(wait))
    }

    /// The moments at which a condition will hold if nothing happens until then.
    pub(super) fn deadlines(
        &self,
        wait: &Wait,
        lookup: &Lookup<'_>,
    ) -> impl Iterator<Item = Instant> {
        let ended = self.seems_ended_since.filter(|_| wait.wants_command_end());
        [self.idle_at(wait, lookup), ended.map(|at| at + CONFIRM_DELAY)].into_iter().flatten()
    }

    fn idle_at(&self, wait: &Wait, lookup: &Lookup<'_>) -> Option<Instant> {
        let idle = wait.until.output_idle.filter(|_| !lookup.followed.is_empty())?;
        Some(self.last_output + idle)
    }
}

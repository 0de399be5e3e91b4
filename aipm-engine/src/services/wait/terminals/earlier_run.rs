//! A title outlives its run. So a run that had ended before a wait may be the one that the agent
//! means, or the one before it, whose successor is about to start.

use std::time::Duration;

use aipm_client::Until;
use tokio::time::Instant;

use crate::platform::Terminal;
use crate::services::wait::progress::Wait;

const MIN_PATIENCE: Duration = Duration::from_secs(2);
const MAX_PATIENCE: Duration = Duration::from_secs(10);

/// A run that had ended when the wait began.
pub(super) struct EarlierRun<'a> {
    run: &'a Terminal,
    wait_began: Instant,
    /// At that moment.
    age: Duration,
}

/// From when on an earlier run answers a wait for its title.
pub(super) enum Answers {
    From(Instant),
    Never,
}

impl<'a> EarlierRun<'a> {
    pub(super) fn of(run: &'a Terminal, wait_began: Instant) -> Option<Self> {
        let age = wait_began.into_std().checked_duration_since(run.ended?)?;
        Some(Self { run, wait_began, age })
    }

    pub(super) fn answers(&self, wait: &Wait) -> Answers {
        if self.was_reported(wait) && wait.wants_command_end() {
            return Answers::Never;
        }
        // When another condition has come to hold, the lines get their last read.
        if self.is_meant_by(wait) || *wait.ending.borrow() {
            return Answers::From(self.wait_began);
        }
        // The longer ago it ended, the less likely it is the one that was just started.
        let patience = self.age.clamp(MIN_PATIENCE, MAX_PATIENCE);
        let timeout = wait.until.timeout.unwrap_or(Until::LONGEST_CALL);
        Answers::From(self.wait_began + patience.min(timeout / 2))
    }

    /// Whether an earlier wait has told this agent of its end.
    pub(super) fn was_reported(&self, Wait { call, .. }: &Wait) -> bool {
        call.reported_ends.was_told(&call.agent, self.run, self.wait_began.into_std())
    }

    /// Whether the wait goes on from a place in this run, or from a moment before it.
    fn is_meant_by(&self, Wait { call, until, .. }: &Wait) -> bool {
        until.since.as_ref().is_some_and(|cursor| {
            call.terminal_cursors.recall(self.run.hwnd, cursor).is_some()
                || call.began_after(self.run, cursor)
        })
    }

    /// For a reply that comes from this run.
    pub(super) fn warning(&self, wait: &Wait) -> Option<String> {
        let age = self.age.as_secs();
        (!self.is_meant_by(wait))
            .then(|| format!("This run had ended {age} s before the wait began."))
    }

    /// For a reply that does not.
    pub(super) fn reminder(&self) -> String {
        let (age, hwnd) = (self.age.as_secs(), self.run.hwnd);
        format!(
            "No new run has that title. The last one ended {age} s before the wait, and has hwnd {hwnd}."
        )
    }
}

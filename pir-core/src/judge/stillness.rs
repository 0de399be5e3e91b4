use std::{sync::Arc, time::Duration};

use super::{Judge, Rule, Step};
use crate::{Score, measure::Grid};

/// Decides that a region has been seen not to move for long enough.
pub(crate) struct StillJudge {
    rule: Rule,
    needed: Duration,
    pub(crate) run: Option<StillRun>,
    /// The last grid against the one before it.
    pub(crate) last: Score,
    /// A resumed run proves nothing until this judge has seen the region for itself.
    has_looked: bool,
}

/// A period without movement, which can outlive the call that began it.
#[derive(Clone)]
pub(crate) struct StillRun {
    rule: Rule,
    /// Compared with as well as the latest grid, so that a slow drift adds up.
    first: Arc<Grid>,
    latest: Arc<Grid>,
    pub(crate) time: Step,
    pub(crate) highest: Score,
}

impl StillRun {
    pub(crate) fn is_broken_by(&self, grid: &Grid) -> bool {
        self.rule.is_change(self.first.score(grid))
    }
}

impl StillJudge {
    pub(crate) fn new(rule: Rule, needed: Duration, earlier: Option<StillRun>) -> Self {
        let run = earlier.filter(|run| run.rule.implies(rule)).map(|run| StillRun { rule, ..run });
        Self { rule, needed, run, last: Score::default(), has_looked: false }
    }

    pub(crate) fn is_still(&self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }
}

impl Judge for StillJudge {
    fn see(&mut self, grid: &Arc<Grid>, step: Step) {
        self.has_looked = true;
        if let Some(run) = &mut self.run {
            self.last = run.latest.score(grid);
            let moved = self.last.max(run.first.score(grid));
            if !self.rule.is_change(moved) {
                run.latest = grid.clone();
                run.highest = run.highest.max(moved);
                run.time.observed += step.observed;
                run.time.unobserved += step.unobserved;
                return;
            }
        }
        self.run = Some(StillRun {
            rule: self.rule,
            first: grid.clone(),
            latest: grid.clone(),
            time: Step::default(),
            highest: Score::default(),
        });
    }

    fn rebaseline(&mut self) {
        self.run = None;
    }

    fn remaining(&self) -> Option<Duration> {
        let run = self.run.as_ref().filter(|_| self.has_looked)?;
        Some(self.needed.saturating_sub(run.time.observed))
    }
}

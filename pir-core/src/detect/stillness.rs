use std::{sync::Arc, time::Duration};

use super::{ChangeRule, Detector, Elapsed};
use crate::{Score, measure::Grid};

/// Decides that a region has been seen not to move for long enough.
pub(crate) struct StillnessDetector {
    rule: ChangeRule,
    needed: Duration,
    pub(crate) period: Option<StillPeriod>,
    /// The last grid against the one before it.
    pub(crate) last: Score,
    /// A resumed period counts only after one new sample has confirmed it.
    has_sampled: bool,
}

/// A period without movement, which can outlive the call that began it.
#[derive(Clone)]
pub(crate) struct StillPeriod {
    rule: ChangeRule,
    /// Compared with as well as the latest grid, so that a slow drift adds up.
    first: Arc<Grid>,
    latest: Arc<Grid>,
    pub(crate) time: Elapsed,
    pub(crate) highest: Score,
}

impl StillPeriod {
    pub(crate) fn is_broken_by(&self, grid: &Grid) -> bool {
        self.rule.is_change(self.first.score(grid))
    }
}

impl StillnessDetector {
    pub(crate) fn new(rule: ChangeRule, needed: Duration, earlier: Option<StillPeriod>) -> Self {
        let period = earlier
            .filter(|period| period.rule.implies(rule))
            .map(|period| StillPeriod { rule, ..period });
        Self { rule, needed, period, last: Score::default(), has_sampled: false }
    }

    pub(crate) fn is_still(&self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }
}

impl Detector for StillnessDetector {
    fn update(&mut self, grid: &Arc<Grid>, elapsed: Elapsed) {
        self.has_sampled = true;
        if let Some(period) = &mut self.period {
            self.last = period.latest.score(grid);
            let moved = self.last.max(period.first.score(grid));
            if !self.rule.is_change(moved) {
                period.latest = grid.clone();
                period.highest = period.highest.max(moved);
                period.time.observed += elapsed.observed;
                period.time.unobserved += elapsed.unobserved;
                return;
            }
        }
        self.period = Some(StillPeriod {
            rule: self.rule,
            first: grid.clone(),
            latest: grid.clone(),
            time: Elapsed::default(),
            highest: Score::default(),
        });
    }

    fn rebaseline(&mut self) {
        self.period = None;
    }

    fn remaining(&self) -> Option<Duration> {
        let period = self.period.as_ref().filter(|_| self.has_sampled)?;
        Some(self.needed.saturating_sub(period.time.observed))
    }
}

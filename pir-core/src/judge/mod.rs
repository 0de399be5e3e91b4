//! The decisions of a wait, as state machines that are fed with grids and durations.
//!
//! Nothing here reads a clock or a screen.

mod change;
mod gate;
mod pace;
mod stillness;

use std::{sync::Arc, time::Duration};

pub(crate) use change::ChangeJudge;
pub(crate) use gate::{Admission, Gate};
pub(crate) use pace::{Pace, observed};
pub(crate) use stillness::{StillJudge, StillRun};

use crate::{Metric, Score, measure::Grid};

/// What counts as movement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rule {
    pub(crate) metric: Metric,
    pub(crate) threshold: f64,
}

impl Rule {
    pub(crate) fn is_change(self, score: Score) -> bool {
        let score = score.get(self.metric);
        score > 0.0 && score >= self.threshold
    }

    /// Whether only the choice of metric keeps `score` from being a change.
    pub(crate) fn overlooks(self, score: Score) -> bool {
        !self.is_change(score) && Self { metric: Metric::Peak, ..self }.is_change(score)
    }

    /// Whether whatever is still by this rule is still by `other` too.
    fn implies(self, other: Self) -> bool {
        // The peak is never under the rmse.
        let as_sensitive = self.metric == other.metric || self.metric == Metric::Peak;
        as_sensitive && self.threshold <= other.threshold
    }
}

pub(crate) trait Judge {
    /// Takes the next grid, and how the time since the last one was spent.
    fn see(&mut self, grid: &Arc<Grid>, step: Step);

    /// Forgets what the region looked like.
    fn rebaseline(&mut self);

    /// How much more stillness would settle the question: zero once it is settled, and `None`
    /// if time alone cannot settle it.
    fn remaining(&self) -> Option<Duration>;
}

/// The time between two grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) observed: Duration,
    /// Spent suspended, occluded or between calls.
    pub(crate) unobserved: Duration,
}

#[cfg(test)]
mod tests;

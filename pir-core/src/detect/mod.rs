//! The decisions of a wait, as state machines that are fed with grids and durations.
//!
//! Nothing here reads a clock or a screen.

mod blink;
mod change;
mod occlusion;
mod schedule;
mod stillness;

use std::{sync::Arc, time::Duration};

pub(crate) use blink::{Blinks, Motion};
pub(crate) use change::ChangeDetector;
pub(crate) use occlusion::{FilterDecision, OcclusionFilter};
pub(crate) use schedule::{CaptureTimes, Schedule, observed_time};
pub(crate) use stillness::{StillPeriod, StillnessDetector};

use crate::{Metric, Score, measure::Grid};

/// What counts as movement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChangeRule {
    pub(crate) metric: Metric,
    pub(crate) threshold: f64,
}

impl ChangeRule {
    pub(crate) fn is_change(self, score: Score) -> bool {
        let score = score.get(self.metric);
        score > 0.0 && score >= self.threshold
    }

    /// Whether `score` is no change by this rule, but would be one on `peak`.
    pub(crate) fn passes_only_on_peak(self, score: Score) -> bool {
        self.metric == Metric::Rmse
            && !self.is_change(score)
            && Self { metric: Metric::Peak, ..self }.is_change(score)
    }

    /// Whether this rule is at least as strict as `other`, so that its stillness holds there too.
    fn implies(self, other: Self) -> bool {
        // The peak is never under the rmse.
        let as_sensitive = (self.metric, other.metric) == (Metric::Peak, Metric::Rmse);
        (as_sensitive || self.metric == other.metric) && self.threshold <= other.threshold
    }
}

pub(crate) trait Detector {
    /// Takes the next grid, and how the time since the last one was spent.
    fn update(&mut self, grid: &Arc<Grid>, elapsed: Elapsed);

    /// Forgets what the region looked like.
    fn rebaseline(&mut self);

    /// How much longer the region must stay still for the wait to end. It is zero once the wait is
    /// over, and `None` if the wait needs a change first.
    fn remaining(&self) -> Option<Duration>;

    /// What it has learned about blinking areas.
    fn blinks(&self) -> &Blinks;

    /// Whether it needs frequent samples, to tell a small change from a blink.
    fn is_undecided(&self) -> bool {
        false
    }
}

/// The time between two grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Elapsed {
    pub(crate) observed: Duration,
    /// Spent suspended, occluded or between calls.
    pub(crate) unobserved: Duration,
}

#[cfg(test)]
mod tests;

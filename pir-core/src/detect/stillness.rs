use std::{sync::Arc, time::Duration};

use super::{Blinks, ChangeRule, Detector, Elapsed, Motion};
use crate::{Metric, Score, Warning, measure::Grid};

/// Decides that a region has been seen not to move for long enough.
pub(crate) struct StillnessDetector {
    rule: ChangeRule,
    needed: Duration,
    pub(crate) period: Option<StillPeriod>,
    /// The last grid against the one before it.
    pub(crate) last: Score,
    /// A resumed period counts only after one new sample has confirmed it.
    has_sampled: bool,
    blinks: Blinks,
}

/// A period without movement, which can outlive the call that began it.
#[derive(Clone)]
pub(crate) struct StillPeriod {
    rule: ChangeRule,
    /// Compared with as well as the latest grid, so that a slow drift adds up.
    first: Arc<Grid>,
    latest: Arc<Grid>,
    pub(crate) time: Elapsed,
    highest: Score,
    /// What was known of blinking at the latest grid.
    blinks: Blinks,
}

impl StillPeriod {
    /// Whether a grid from outside the wait ends this period.
    pub(crate) fn is_broken_by(&self, grid: &Arc<Grid>) -> bool {
        match self.rule.metric {
            Metric::Auto => {
                self.blinks.clone().update(&self.latest, grid, Duration::ZERO) != Motion::Still
            }
            _ => self.rule.is_change(self.first.score(grid)),
        }
    }
}

impl StillnessDetector {
    pub(crate) fn new(rule: ChangeRule, needed: Duration, earlier: Option<StillPeriod>) -> Self {
        let period = earlier
            .filter(|period| period.rule.implies(rule))
            .map(|period| StillPeriod { rule, ..period });
        let (last, blinks) = Default::default();
        Self { rule, needed, period, last, has_sampled: false, blinks }
    }

    /// Ignores from the start the areas that earlier calls saw blink.
    pub(crate) fn with_blinks(self, blinks: Blinks) -> Self {
        Self { blinks: self.period.as_ref().map_or(blinks, |it| it.blinks.clone()), ..self }
    }

    pub(crate) fn is_still(&self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }

    /// Says so if something moved during the still period, and the rule did not count it.
    pub(crate) fn warning(&self) -> Option<Warning> {
        let highest = self.period.as_ref().filter(|_| self.rule.metric != Metric::Auto)?.highest;
        if self.rule.passes_only_on_peak(highest) {
            return Some(Warning::OtherMetricPassed);
        }
        (self.is_still() && highest.peak > 0.0).then_some(Warning::MovedBelowThreshold)
    }
}

impl Detector for StillnessDetector {
    fn update(&mut self, grid: &Arc<Grid>, elapsed: Elapsed) {
        self.has_sampled = true;
        if let Some(period) = &mut self.period {
            self.last = period.latest.score(grid);
            let moved = self.last.max(period.first.score(grid));
            let is_still = match self.rule.metric {
                Metric::Auto => {
                    self.blinks.update(&period.latest, grid, elapsed.observed) == Motion::Still
                }
                _ => !self.rule.is_change(moved),
            };
            if is_still {
                (period.latest, period.blinks) = (grid.clone(), self.blinks.clone());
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
            blinks: self.blinks.clone(),
        });
    }

    fn rebaseline(&mut self) {
        self.period = None;
    }

    fn remaining(&self) -> Option<Duration> {
        let period = self.period.as_ref().filter(|_| self.has_sampled)?;
        Some(self.needed.saturating_sub(period.time.observed))
    }

    fn blinks(&self) -> &Blinks {
        &self.blinks
    }
}

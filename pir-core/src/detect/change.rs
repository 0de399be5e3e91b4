use std::{sync::Arc, time::Duration};

use super::{Blinks, ChangeRule, Detector, Elapsed, Motion, StillnessDetector};
use crate::{Change, Metric, Report, Score, Warning, measure::Grid};

/// Decides that a region has departed from its baseline and, if asked, come to rest again.
pub(crate) struct ChangeDetector {
    rule: ChangeRule,
    pub(crate) baseline: Option<Arc<Grid>>,
    previous: Option<Arc<Grid>>,
    pub(crate) latest: Option<Arc<Grid>>,
    /// The longest time since the baseline in which nobody was looking.
    pub(crate) longest_gap: Duration,
    pub(crate) highest: Score,
    pub(crate) change: Option<DetectedChange>,
    /// With [`Metric::Auto`], a small change that counts unless it turns out to be a blink.
    pending: Option<DetectedChange>,
    blinks: Blinks,
    pub(crate) settling: Option<StillnessDetector>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DetectedChange {
    pub(crate) vs_baseline: Score,
    pub(crate) vs_previous: Score,
}

impl ChangeDetector {
    /// Without a `baseline`, the first grid becomes it.
    pub(crate) fn new(
        rule: ChangeRule,
        baseline: Option<Arc<Grid>>,
        settle: Option<Duration>,
    ) -> Self {
        Self {
            rule,
            baseline,
            previous: None,
            latest: None,
            longest_gap: Duration::ZERO,
            highest: Score::default(),
            change: None,
            pending: None,
            blinks: Blinks::default(),
            settling: settle.map(|quiet| StillnessDetector::new(rule, quiet, None)),
        }
    }

    /// Ignores from the start the areas that earlier calls saw blink.
    pub(crate) fn with_blinks(self, blinks: Blinks) -> Self {
        let settling = self.settling.map(|settling| settling.with_blinks(blinks.clone()));
        Self { blinks, settling, ..self }
    }

    pub(crate) fn settled(&self) -> Option<bool> {
        self.settling.as_ref().map(|settling| self.change.is_some() && settling.is_still())
    }

    pub(crate) fn warning(&self) -> Option<Warning> {
        self.settling.as_ref()?.warning()
    }

    pub(crate) fn outcome(&self, report: Report) -> Change {
        Change {
            changed: self.change.is_some(),
            vs_baseline: self.change.map(|change| change.vs_baseline),
            vs_previous: self.change.map(|change| change.vs_previous),
            max_vs_baseline: self.change.is_none().then_some(self.highest),
            settled: self.settled(),
            report,
        }
    }

    /// Ends the wait. A small change that has had no time to prove itself a blink counts.
    pub(crate) fn finish(&mut self) {
        self.change = self.change.or(self.pending.filter(|_| self.blinks.has_unreversed_change()));
    }

    fn look_for_change(&mut self, grid: &Arc<Grid>, observed: Duration) {
        let baseline = self.baseline.get_or_insert_with(|| grid.clone());
        let previous = self.previous.replace(grid.clone()).unwrap_or_else(|| baseline.clone());
        let vs_baseline = baseline.score(grid);
        let scores = || DetectedChange { vs_baseline, vs_previous: previous.score(grid) };
        self.highest = self.highest.max(vs_baseline);

        if self.rule.metric != Metric::Auto {
            self.change = self.rule.is_change(vs_baseline).then(scores);
        } else if self.blinks.update(&previous, grid, observed) == Motion::Moved {
            self.change = Some(scores());
        } else {
            self.pending = self.blinks.is_undecided().then(|| self.pending.unwrap_or_else(scores));
            self.change = self.pending.filter(|_| self.blinks.has_lasting_change());
            if self.pending.is_none() {
                // Nothing but blinking lies between the two.
                self.baseline = Some(grid.clone());
            }
        }
    }
}

impl Detector for ChangeDetector {
    fn update(&mut self, grid: &Arc<Grid>, elapsed: Elapsed) {
        if self.baseline.is_some() {
            self.longest_gap = self.longest_gap.max(elapsed.unobserved);
        }
        self.latest = Some(grid.clone());
        if self.change.is_none() {
            self.look_for_change(grid, elapsed.observed);
        }
        // With `auto` a change may be confirmed late, and the time since it happened counts.
        let is_settling = self.change.is_some() || self.rule.metric == Metric::Auto;
        if let Some(settling) = self.settling.as_mut().filter(|_| is_settling) {
            settling.update(grid, elapsed);
        }
    }

    fn rebaseline(&mut self) {
        self.settling.iter_mut().for_each(StillnessDetector::rebaseline);
        if self.change.is_none() {
            (self.baseline, self.previous, self.pending) = (None, None, None);
            self.blinks = self.blinks.confirmed();
        }
    }

    fn remaining(&self) -> Option<Duration> {
        self.change?;
        self.settling.as_ref().map_or(Some(Duration::ZERO), StillnessDetector::remaining)
    }

    fn blinks(&self) -> &Blinks {
        self.settling
            .as_ref()
            .filter(|_| self.change.is_some())
            .map_or(&self.blinks, Detector::blinks)
    }

    fn is_undecided(&self) -> bool {
        self.change.is_none() && self.pending.is_some()
    }
}

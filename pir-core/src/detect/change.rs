use std::{sync::Arc, time::Duration};

use super::{ChangeRule, Detector, Elapsed, StillnessDetector};
use crate::{Score, measure::Grid};

/// Decides that a region has departed from its baseline and, if asked, come to rest again.
pub(crate) struct ChangeDetector {
    rule: ChangeRule,
    pub(crate) baseline: Option<Arc<Grid>>,
    previous: Option<Arc<Grid>>,
    pub(crate) highest: Score,
    pub(crate) change: Option<DetectedChange>,
    settling: Option<StillnessDetector>,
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
        let settling = settle.map(|quiet| StillnessDetector::new(rule, quiet, None));
        Self { rule, baseline, previous: None, highest: Score::default(), change: None, settling }
    }

    pub(crate) fn settled(&self) -> Option<bool> {
        self.settling.as_ref().map(StillnessDetector::is_still)
    }
}

impl Detector for ChangeDetector {
    fn update(&mut self, grid: &Arc<Grid>, elapsed: Elapsed) {
        if self.change.is_none() {
            let vs_baseline = self.baseline.get_or_insert_with(|| grid.clone()).score(grid);
            let previous = self.previous.replace(grid.clone());
            self.highest = self.highest.max(vs_baseline);
            if !self.rule.is_change(vs_baseline) {
                return;
            }
            let vs_previous = previous.map_or(vs_baseline, |previous| previous.score(grid));
            self.change = Some(DetectedChange { vs_baseline, vs_previous });
        }
        if let Some(settling) = &mut self.settling {
            settling.update(grid, elapsed);
        }
    }

    fn rebaseline(&mut self) {
        match (&self.change, &mut self.settling) {
            (Some(_), Some(settling)) => settling.rebaseline(),
            _ => (self.baseline, self.previous) = (None, None),
        }
    }

    fn remaining(&self) -> Option<Duration> {
        self.change?;
        self.settling.as_ref().map_or(Some(Duration::ZERO), StillnessDetector::remaining)
    }
}

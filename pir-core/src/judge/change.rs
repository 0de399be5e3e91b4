use std::{sync::Arc, time::Duration};

use super::{Judge, Rule, Step, StillJudge};
use crate::{Score, measure::Grid};

/// Decides that a region has departed from its baseline and, if asked, come to rest again.
pub(crate) struct ChangeJudge {
    rule: Rule,
    pub(crate) baseline: Option<Arc<Grid>>,
    previous: Option<Arc<Grid>>,
    pub(crate) highest: Score,
    pub(crate) departure: Option<Departure>,
    settling: Option<StillJudge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Departure {
    pub(crate) vs_baseline: Score,
    pub(crate) vs_previous: Score,
}

impl ChangeJudge {
    /// Without a `baseline`, the first grid becomes it.
    pub(crate) fn new(rule: Rule, baseline: Option<Arc<Grid>>, settle: Option<Duration>) -> Self {
        let settling = settle.map(|quiet| StillJudge::new(rule, quiet, None));
        Self {
            rule,
            baseline,
            previous: None,
            highest: Score::default(),
            departure: None,
            settling,
        }
    }

    pub(crate) fn settled(&self) -> Option<bool> {
        self.settling.as_ref().map(StillJudge::is_still)
    }
}

impl Judge for ChangeJudge {
    fn see(&mut self, grid: &Arc<Grid>, step: Step) {
        if self.departure.is_none() {
            let vs_baseline = self.baseline.get_or_insert_with(|| grid.clone()).score(grid);
            let previous = self.previous.replace(grid.clone());
            self.highest = self.highest.max(vs_baseline);
            if !self.rule.is_change(vs_baseline) {
                return;
            }
            let vs_previous = previous.map_or(vs_baseline, |previous| previous.score(grid));
            self.departure = Some(Departure { vs_baseline, vs_previous });
        }
        if let Some(settling) = &mut self.settling {
            settling.see(grid, step);
        }
    }

    fn rebaseline(&mut self) {
        match (&self.departure, &mut self.settling) {
            (Some(_), Some(settling)) => settling.rebaseline(),
            _ => (self.baseline, self.previous) = (None, None),
        }
    }

    fn remaining(&self) -> Option<Duration> {
        self.departure?;
        self.settling.as_ref().map_or(Some(Duration::ZERO), StillJudge::remaining)
    }
}

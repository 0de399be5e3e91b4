use std::time::Duration;

use crate::OnOcclusion;

/// Decides which samples of a window reach the detector, while it is covered or hidden.
pub(crate) struct OcclusionFilter {
    mode: OnOcclusion,
    blocked: bool,
    pub(crate) blocked_for: Duration,
    pub(crate) used_blocked_sample: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FilterDecision {
    Use,
    /// Use the sample, but do not count the time since the last one as observed.
    Resume,
    Rebaseline,
    Skip,
    Stop,
}

impl OcclusionFilter {
    pub(crate) fn new(mode: OnOcclusion) -> Self {
        Self { mode, blocked: false, blocked_for: Duration::ZERO, used_blocked_sample: false }
    }

    /// Takes whether the view is blocked now, and the time since it was last asked.
    pub(crate) fn decide(&mut self, blocked: bool, since: Duration) -> FilterDecision {
        let was_blocked = std::mem::replace(&mut self.blocked, blocked);
        if was_blocked {
            self.blocked_for += since;
        }
        match self.mode {
            OnOcclusion::Count => {
                self.used_blocked_sample |= blocked;
                FilterDecision::Use
            }
            OnOcclusion::Report if blocked => FilterDecision::Stop,
            _ if blocked => FilterDecision::Skip,
            OnOcclusion::PauseRebaseline if was_blocked => FilterDecision::Rebaseline,
            _ if was_blocked => FilterDecision::Resume,
            _ => FilterDecision::Use,
        }
    }
}

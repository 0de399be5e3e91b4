use std::time::Duration;

use crate::OnOcclusion;

/// Decides which looks at a window reach the judge.
pub(crate) struct Gate {
    mode: OnOcclusion,
    blocked: bool,
    pub(crate) blocked_for: Duration,
    pub(crate) judged_while_blocked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    Admit,
    /// Admit, but the time since the last judged look was not observed.
    Resume,
    Rebaseline,
    Skip,
    Stop,
}

impl Gate {
    pub(crate) fn new(mode: OnOcclusion) -> Self {
        Self { mode, blocked: false, blocked_for: Duration::ZERO, judged_while_blocked: false }
    }

    /// Takes whether the view is blocked now, and the time since it was last asked.
    pub(crate) fn admit(&mut self, blocked: bool, since: Duration) -> Admission {
        let was_blocked = std::mem::replace(&mut self.blocked, blocked);
        if was_blocked {
            self.blocked_for += since;
        }
        match self.mode {
            OnOcclusion::Count => {
                self.judged_while_blocked |= blocked;
                Admission::Admit
            }
            OnOcclusion::Report if blocked => Admission::Stop,
            _ if blocked => Admission::Skip,
            OnOcclusion::PauseRebaseline if was_blocked => Admission::Rebaseline,
            _ if was_blocked => Admission::Resume,
            _ => Admission::Admit,
        }
    }
}

use std::time::Duration;

/// Drawing that comes this soon after a sample is taken for constant repainting.
const MAX_REPAINT_GAP: Duration = Duration::from_millis(100);
const FIRST_BACK_OFF: Duration = Duration::from_millis(2);
/// With damage events, one sample in this many intervals checks that they really come.
const SAFETY_INTERVALS: u32 = 10;
/// How late the process may wake before it is taken to have been suspended.
const MAX_WAKE_DELAY: Duration = Duration::from_secs(1);
const SLOW_CAPTURE: Duration = Duration::from_secs(1);

/// Decides when to sample next, where the desktop reports drawing.
pub(crate) struct Schedule {
    interval: Duration,
    back_off: Duration,
    /// Set when the picture changed without a damage report.
    damage_is_unreliable: bool,
}

impl Schedule {
    pub(crate) fn new(interval: Duration) -> Self {
        Self { interval, back_off: Duration::ZERO, damage_is_unreliable: false }
    }

    /// How long after a sample to take the next if no drawing is reported.
    pub(crate) fn without_damage(&self) -> Duration {
        self.interval.saturating_mul(if self.damage_is_unreliable { 1 } else { SAFETY_INTERVALS })
    }

    /// How long after a sample to take the next, given that drawing came `quiet` after it.
    pub(crate) fn after_damage(&mut self, quiet: Duration) -> Duration {
        self.damage_is_unreliable = false;
        self.back_off = if quiet < MAX_REPAINT_GAP {
            self.back_off.saturating_mul(2).clamp(FIRST_BACK_OFF, self.interval)
        } else {
            Duration::ZERO
        };
        self.back_off
    }

    pub(crate) fn saw_unreported_change(&mut self) {
        self.damage_is_unreliable = true;
    }
}

/// How much of a step that should have taken `planned` and took `actual` was spent watching.
///
/// Whether the monotonic clock runs through a suspend depends on the system, and it always runs
/// through a `SIGSTOP`. A step that overran may hold either, so none of it counts.
pub(crate) fn observed_time(planned: Duration, actual: Duration) -> Duration {
    if actual > planned.saturating_add(MAX_WAKE_DELAY) { Duration::ZERO } else { actual }
}

/// Tells a desktop whose captures are slow from a process that was suspended during one.
pub(crate) struct CaptureTimes {
    /// How long the last slow capture took.
    slow: Option<Duration>,
    slow_count: u64,
    count: u64,
    time_limit: Duration,
}

impl CaptureTimes {
    pub(crate) fn new(time_limit: Duration) -> Self {
        Self { slow: None, slow_count: 0, count: 0, time_limit }
    }

    /// How much of a capture was spent watching. A slow one counts if another was about as slow.
    pub(crate) fn observe(&mut self, took: Duration) -> Duration {
        let observed = observed_time(self.slow.unwrap_or(SLOW_CAPTURE), took);
        self.count += 1;
        if took > SLOW_CAPTURE && took <= self.time_limit {
            self.slow = Some(took);
            self.slow_count += 1;
        }
        observed
    }

    /// Whether slow captures were the rule. The first may have had to open a screen cast.
    pub(crate) fn were_slow(&self) -> bool {
        self.slow_count > 1 && self.slow_count * 2 >= self.count
    }
}

//! How much of a core a process is using.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use aipm_client::Pid;

/// CPU time is counted in ticks of 10 ms, so a shorter span would give a coarse figure.
pub(super) const MIN_SPAN: Duration = Duration::from_millis(200);
/// A longer span would no longer say what the process is doing now.
const MAX_SPAN: Duration = Duration::from_secs(5);

/// Turns readings of CPU time into a recent share of one core.
#[derive(Debug, Default)]
pub(super) struct CpuMeter {
    /// The last two readings that lie at least [`MIN_SPAN`] apart, later first.
    readings: HashMap<Pid, [Option<Reading>; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Reading {
    at: Instant,
    used: Duration,
}

impl CpuMeter {
    /// Takes a reading, and gives the percentage if an earlier one allows it.
    pub(super) fn percent(&mut self, pid: Pid, used: Duration, at: Instant) -> Option<f64> {
        let readings = self.readings.entry(pid).or_default();
        let age = |earlier: &Reading| at.saturating_duration_since(earlier.at);
        let usable = |it: &&Reading| (MIN_SPAN..=MAX_SPAN).contains(&age(it)) && it.used <= used;
        let share = readings
            .iter()
            .flatten()
            .find(usable)
            .map(|it| (used - it.used).div_duration_f64(age(it)));
        if readings[0].is_none_or(|latest| age(&latest) >= MIN_SPAN) {
            *readings = [Some(Reading { at, used }), readings[0]];
        }
        share.map(|share| (share * 1000.0).round() / 10.0)
    }

    pub(super) fn forget_old(&mut self) {
        self.readings.retain(|_, [latest, _]| latest.is_some_and(|it| it.at.elapsed() <= MAX_SPAN));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_needs_a_reading_that_is_neither_too_fresh_nor_too_old() {
        let (mut meter, start, ms) = (CpuMeter::default(), Instant::now(), Duration::from_millis);
        let mut read = |used, at| meter.percent(Pid(1), ms(used), start + ms(at));
        assert_eq!(read(1000, 0), None);
        assert_eq!(read(1050, 100), None);
        assert_eq!(read(1100, 200), Some(50.0));
        assert_eq!(read(1100, 250), Some(40.0));
        assert_eq!(read(1100, 60_000), None);
        assert_eq!(read(1500, 60_200), Some(200.0));
    }
}

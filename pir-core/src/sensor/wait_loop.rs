//! The loop that both waits share: sample, update the detector, sleep until the next sample is due.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{
    region_state::{History, RegionState},
    sampler::Sampler,
};
use crate::{
    Error, Metric, OnOcclusion, Report, Result, Settings, Wait, Warning,
    backend::Damage,
    desktop::Desktop,
    detect::{
        CaptureTimes, ChangeRule, Detector, Elapsed, FilterDecision, OcclusionFilter, Schedule,
        observed_time,
    },
    measure::Grid,
    settings::MIN_INTERVAL,
};

const DEFAULT_THRESHOLD: f64 = 0.05;

/// A [`Wait`] with the sensor's defaults filled in.
#[derive(Clone, Copy)]
pub(super) struct WaitLoop {
    pub(super) rule: ChangeRule,
    pub(super) timeout: Duration,
    pub(super) interval: Duration,
    pub(super) on_occlusion: OnOcclusion,
}

impl WaitLoop {
    pub(super) fn new(wait: &Wait, settings: &Settings) -> Result<Self> {
        let given = wait.threshold.or(settings.threshold);
        // Whoever gives a threshold wants a score to be held against it.
        let metric = wait.metric.or(given.map(|_| Metric::Rmse)).unwrap_or_default();
        let threshold = given.unwrap_or(DEFAULT_THRESHOLD);
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::invalid(format!("the threshold is {threshold}, not from 0 to 1")));
        }
        let threshold = if metric == Metric::Auto { 0.0 } else { threshold };
        let timeout = wait.timeout.unwrap_or(settings.default_wait).min(settings.max_wait);
        Ok(Self {
            rule: ChangeRule { metric, threshold },
            timeout,
            interval: wait.interval.unwrap_or(settings.interval).min(timeout).max(MIN_INTERVAL),
            on_occlusion: wait.on_occlusion,
        })
    }

    /// Feeds `detector` until it has decided, the time is up, or an occlusion is to be reported.
    ///
    /// `since` is when the detector last saw the region, if that was in an earlier call. `save` runs
    /// after each grid, so that a cancelled wait leaves behind what it had learned.
    pub(super) async fn run<D: Detector>(
        self,
        (settings, desktop, state): (&Settings, &Desktop, &RegionState),
        detector: &mut D,
        since: Option<Instant>,
        mut save: impl FnMut(&D, &mut History, Instant),
    ) -> Result<Report> {
        let is_auto = self.rule.metric == Metric::Auto;
        let started = Instant::now();
        let deadline = started + self.timeout;
        let mut sampler = Sampler::new(settings, desktop, state).with_damage();
        let (mut filter, mut schedule) =
            (OcclusionFilter::new(self.on_occlusion), Schedule::new(self.interval));
        let (mut sampled_at, mut detected_at) = (started, since.unwrap_or(started));
        let mut sleep = Sleep::default();
        let mut captures = CaptureTimes::new(settings.capture_timeout);
        let mut latest: Option<Arc<Grid>> = None;
        let mut samples = 0;

        loop {
            let woke_at = Instant::now();
            let (view, grid) = sampler.sample(self.on_occlusion != OnOcclusion::Count).await?;
            let now = Instant::now();
            let capturing = captures.observe(now - woke_at);
            let decision = filter.decide(view.is_blocked(), now - sampled_at);
            let grid =
                grid.filter(|_| !matches!(decision, FilterDecision::Skip | FilterDecision::Stop));
            sampled_at = now;

            if let Some(grid) = &grid {
                let mut watched = Duration::ZERO;
                match (decision, &latest) {
                    (FilterDecision::Rebaseline, _) => detector.rebaseline(),
                    (FilterDecision::Use, Some(latest)) => {
                        watched = sleep.observed + capturing;
                        let was_reported =
                            sleep.damaged || sampler.damage().is_some_and(Damage::is_pending);
                        if !was_reported && !latest.matches(grid) {
                            schedule.saw_unreported_change();
                        }
                    }
                    _ => {}
                }
                let unobserved = (now - detected_at).saturating_sub(watched);
                detector.update(grid, Elapsed { observed: watched, unobserved });
                (latest, detected_at, samples) = (Some(grid.clone()), now, samples + 1);
                let mut history = state.history();
                if is_auto {
                    history.blinks = detector.blinks().confirmed();
                }
                history.record(grid, now);
                save(detector, &mut history, now);
            }

            let remaining = detector.remaining().filter(|_| grid.is_some());
            if remaining == Some(Duration::ZERO)
                || decision == FilterDecision::Stop
                || now >= deadline
            {
                let mut warnings = grid
                    .as_ref()
                    .map_or(vec![], |grid| sampler.warnings(&view, grid, self.rule.metric));
                warnings.extend(filter.used_blocked_sample.then_some(Warning::JudgedWhileOccluded));
                warnings.extend(captures.were_slow().then_some(Warning::SlowCapture));
                return Ok(Report {
                    region: state.name.clone(),
                    metric: self.rule.metric,
                    elapsed: now - started,
                    samples,
                    occluded: grid.is_none(),
                    occlusion: view.occlusion,
                    occluded_for: view.occlusion.map(|_| filter.blocked_for),
                    warnings,
                });
            }
            let until_verdict = remaining.or(detector.is_undecided().then_some(MIN_INTERVAL));
            let limit = until_verdict.unwrap_or(Duration::MAX).min(deadline - now);
            sleep = self.sleep(now, limit, sampler.damage(), &mut schedule).await;
        }
    }

    /// Sleeps until the next sample is due, at most `limit` after the one taken at `since`.
    async fn sleep(
        self,
        since: Instant,
        limit: Duration,
        damage: Option<&Damage>,
        schedule: &mut Schedule,
    ) -> Sleep {
        let mut planned = limit.min(damage.map_or(self.interval, |_| schedule.without_damage()));
        let mut damaged = false;
        if let Some(damage) = damage {
            damaged = tokio::time::timeout_at(since + planned, damage.reported()).await.is_ok();
            if damaged {
                let quiet = since.elapsed();
                planned = planned.min(schedule.after_damage(quiet).max(quiet));
            }
        }
        // Timers round up to the next millisecond, even those that are already due.
        if since.elapsed() < planned {
            sleep_until(since + planned).await;
        }
        Sleep { observed: observed_time(planned, since.elapsed()), damaged }
    }
}

#[derive(Default)]
struct Sleep {
    observed: Duration,
    damaged: bool,
}

//! The loop that both waits share: look, judge, sleep until there is a reason to look again.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{
    eye::Eye,
    slot::{Memory, Slot},
};
use crate::{
    Error, OnOcclusion, Report, Result, Settings, Wait, Warning,
    backend::Damage,
    desktop::Desktop,
    judge::{Admission, Gate, Judge, Pace, Rule, Step, observed},
    measure::Grid,
    settings::MIN_INTERVAL,
};

/// A capture that takes longer than this may have had a suspend in it.
const SLOW_CAPTURE: Duration = Duration::from_secs(1);

/// A [`Wait`] with the sensor's defaults filled in.
#[derive(Clone, Copy)]
pub(super) struct Vigil {
    pub(super) rule: Rule,
    pub(super) timeout: Duration,
    interval: Duration,
    on_occlusion: OnOcclusion,
}

impl Vigil {
    pub(super) fn new(wait: &Wait, settings: &Settings) -> Result<Self> {
        let threshold = wait.threshold.unwrap_or(settings.threshold);
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::invalid(format!("the threshold is {threshold}, not from 0 to 1")));
        }
        let timeout = wait.timeout.unwrap_or(settings.default_wait).min(settings.max_wait);
        Ok(Self {
            rule: Rule { metric: wait.metric, threshold },
            timeout,
            interval: wait.interval.unwrap_or(settings.interval).min(timeout).max(MIN_INTERVAL),
            on_occlusion: wait.on_occlusion,
        })
    }

    /// Feeds `judge` until it has decided, the time is up, or an occlusion is to be reported.
    ///
    /// `since` is when the judge last saw the region, if that was in an earlier call. `save` runs
    /// after each grid, so that a cancelled wait leaves behind what it had learned.
    pub(super) async fn keep<J: Judge>(
        self,
        (settings, desktop, slot): (&Settings, &Desktop, &Slot),
        judge: &mut J,
        since: Option<Instant>,
        save: impl Fn(&J, &mut Memory, Instant),
    ) -> Result<Report> {
        let started = Instant::now();
        let deadline = started + self.timeout;
        let mut eye = Eye::new(settings, desktop, slot).watchful();
        let (mut gate, mut pace) = (Gate::new(self.on_occlusion), Pace::new(self.interval));
        let (mut looked_at, mut judged_at) = (started, since.unwrap_or(started));
        let mut nap = Nap::default();
        let mut latest: Option<Arc<Grid>> = None;
        let mut samples = 0;

        loop {
            let woke_at = Instant::now();
            let (view, grid) = eye.look(self.on_occlusion != OnOcclusion::Count).await?;
            let now = Instant::now();
            let admission = gate.admit(view.is_blocked(), now - looked_at);
            let grid = grid.filter(|_| !matches!(admission, Admission::Skip | Admission::Stop));
            looked_at = now;

            if let Some(grid) = &grid {
                let mut watched = Duration::ZERO;
                match (admission, &latest) {
                    (Admission::Rebaseline, _) => judge.rebaseline(),
                    (Admission::Admit, Some(latest)) => {
                        watched = nap.observed + observed(SLOW_CAPTURE, now - woke_at);
                        let was_reported =
                            nap.damaged || eye.damage().is_some_and(Damage::is_pending);
                        if !was_reported && latest.score(grid).peak > 0.0 {
                            pace.saw_unreported_change();
                        }
                    }
                    _ => {}
                }
                let unobserved = (now - judged_at).saturating_sub(watched);
                judge.see(grid, Step { observed: watched, unobserved });
                (latest, judged_at, samples) = (Some(grid.clone()), now, samples + 1);
                let mut memory = slot.memory();
                memory.record(grid, now);
                save(judge, &mut memory, now);
            }

            let remaining = judge.remaining().filter(|_| grid.is_some());
            if remaining == Some(Duration::ZERO) || admission == Admission::Stop || now >= deadline
            {
                let mut warnings = grid.as_ref().map_or(vec![], |grid| eye.warnings(&view, grid));
                warnings.extend(gate.judged_while_blocked.then_some(Warning::JudgedWhileOccluded));
                return Ok(Report {
                    region: slot.name.clone(),
                    metric: self.rule.metric,
                    elapsed: now - started,
                    samples,
                    occluded: grid.is_none(),
                    occlusion: view.occlusion,
                    occluded_for: view.occlusion.map(|_| gate.blocked_for),
                    warnings,
                });
            }
            let until_verdict = remaining.unwrap_or(Duration::MAX).min(deadline - now);
            nap = self.nap(now, until_verdict, eye.damage(), &mut pace).await;
        }
    }

    /// Sleeps from the look at `since` until the next is due, which is within `limit`.
    async fn nap(
        self,
        since: Instant,
        limit: Duration,
        damage: Option<&Damage>,
        pace: &mut Pace,
    ) -> Nap {
        let mut planned = limit.min(damage.map_or(self.interval, |_| pace.without_damage()));
        let mut damaged = false;
        if let Some(damage) = damage {
            damaged = tokio::time::timeout_at(since + planned, damage.reported()).await.is_ok();
            if damaged {
                let quiet = since.elapsed();
                planned = planned.min(pace.after_damage(quiet).max(quiet));
            }
        }
        // Timers round up to the next millisecond, even those that are already due.
        if since.elapsed() < planned {
            sleep_until(since + planned).await;
        }
        Nap { observed: observed(planned, since.elapsed()), damaged }
    }
}

#[derive(Default)]
struct Nap {
    observed: Duration,
    damaged: bool,
}

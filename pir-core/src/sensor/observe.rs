//! The calls that sample a region, wait for it to change, and wait for it to be still.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use super::{Sensor, region_state::History, sampler::Sampler, wait_loop::WaitLoop};
use crate::{
    Change, Error, ErrorKind, Metric, Result, Sample, Since, Size, Stillness, Wait, Warning,
    detect::{ChangeDetector, StillnessDetector},
};

impl Sensor {
    /// Captures a region once, and scores it against its last sample.
    ///
    /// It also sets the baseline for [`Since::Last`]. A window that is occluded is scored as it
    /// appears, and that sample is not kept.
    ///
    /// # Errors
    ///
    /// If the region is unknown or cannot be captured.
    ///
    /// # Example
    ///
    /// ```no_run
    /// # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
    /// sensor.sample("dialog").await?;
    /// // … click something …
    /// let moved = sensor.sample("dialog").await?.vs_previous.is_some_and(|score| score.peak > 0.0);
    /// # Ok(()) }
    /// ```
    pub async fn sample(&self, name: &str) -> Result<Sample> {
        let (state, desktop) = (self.region(name)?, self.desktop().await);
        let mut sampler = Sampler::new(self.settings(), &desktop, &state);
        let (view, grid) =
            self.forget_lost_desktop(state.while_defined(sampler.sample(false)).await)?;
        let grid = grid.ok_or_else(|| Error::new(ErrorKind::NotVisible, "the window is hidden"))?;

        let (now, mut history) = (Instant::now(), state.history());
        let previous = history.latest.clone();
        if !view.is_blocked() {
            history.record(&grid, now);
            history.reported = Some(grid.clone());
        }
        Ok(Sample {
            region: state.name.clone(),
            captured_at: Timestamp::now(),
            geometry: view.area,
            size: Size { width: grid.pixels.0, height: grid.pixels.1, cells: grid.shape },
            vs_previous: previous.as_ref().map(|(previous, _)| previous.score(&grid)),
            previous_age: previous.map(|(_, at)| now - at),
            occlusion: view.occlusion,
            warnings: sampler.warnings(&view, &grid, Metric::Rmse),
        })
    }

    /// Waits until a region departs from its baseline, or the time is up.
    ///
    /// Dropping the future ends the wait, and keeps its baseline for [`Since::Last`].
    ///
    /// # Errors
    ///
    /// If the region is unknown, cannot be captured, or is replaced or removed during the wait, or
    /// if the threshold is not from 0 to 1. Running out of time is not an error.
    ///
    /// # Example
    ///
    /// ```no_run
    /// # use pir_core::{Since, Wait};
    /// # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
    /// // However many calls it takes, nothing that happens between two of them is lost.
    /// while !sensor.wait_for_change("build", Wait::default().since(Since::Last)).await?.changed {}
    /// # Ok(()) }
    /// ```
    pub async fn wait_for_change(&self, name: &str, wait: Wait) -> Result<Change> {
        let (state, wait_loop) = (self.region(name)?, WaitLoop::new(&wait, self.settings())?);
        let baseline = state.history().reported.clone().filter(|_| wait.since == Since::Last);
        let lacks_baseline = wait.since == Since::Last && baseline.is_none();
        let blinks = state.history().blinks.clone();
        let mut detector =
            ChangeDetector::new(wait_loop.rule, baseline, wait.settle).with_blinks(blinks);

        let desktop = self.desktop().await;
        let save = |detector: &ChangeDetector, history: &mut History, _| {
            history.reported.clone_from(&detector.baseline);
        };
        let run = wait_loop.run((self.settings(), &desktop, &state), &mut detector, None, save);
        let mut report = self.forget_lost_desktop(state.while_defined(run).await)?;

        detector.finish();
        if detector.change.is_some() {
            state.history().reported.clone_from(&detector.latest);
            report.warnings.extend(detector.warning());
        } else if wait_loop.rule.passes_only_on_peak(detector.highest) {
            report.warnings.push(Warning::OtherMetricPassed);
        }
        report.warnings.extend(lacks_baseline.then_some(Warning::NoEarlierSample));
        Ok(detector.outcome(report))
    }

    /// Waits until a region has been seen not to move for `still_for`, or the time is up.
    ///
    /// Each capture is compared with the one before it and with the one at which the still period
    /// began, so a slow progress bar is not taken for a frozen one. Only time in which the sensor
    /// was looking counts.
    ///
    /// # Errors
    ///
    /// As [`Self::wait_for_change`].
    ///
    /// # Example
    ///
    /// ```no_run
    /// # use std::time::Duration;
    /// # use pir_core::Wait;
    /// # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
    /// let wait = Wait::default().resume(true);
    /// while !sensor.wait_for_stillness("bar", Duration::from_secs(180), wait.clone()).await?.still {}
    /// println!("the clock has not ticked for three minutes");
    /// # Ok(()) }
    /// ```
    pub async fn wait_for_stillness(
        &self,
        name: &str,
        still_for: Duration,
        wait: Wait,
    ) -> Result<Stillness> {
        let (state, wait_loop) = (self.region(name)?, WaitLoop::new(&wait, self.settings())?);
        if still_for.is_zero() {
            return Err(Error::invalid("stillness takes time: `still_for` cannot be zero"));
        }
        let (earlier, since) = state.history().still.clone().filter(|_| wait.resume).unzip();
        let blinks = state.history().blinks.clone();
        let mut detector =
            StillnessDetector::new(wait_loop.rule, still_for, earlier).with_blinks(blinks);

        let desktop = self.desktop().await;
        let save = |detector: &StillnessDetector, history: &mut History, at| {
            history.still = detector.period.clone().map(|period| (period, at));
            history.reported = history.latest.clone().map(|(grid, _)| grid);
        };
        let run = wait_loop.run((self.settings(), &desktop, &state), &mut detector, since, save);
        let mut report = self.forget_lost_desktop(state.while_defined(run).await)?;

        let still = detector.is_still() && !report.occluded;
        let time = detector.period.as_ref().map(|period| period.time).unwrap_or_default();
        report.warnings.extend(detector.warning());
        if still_for > wait_loop.timeout && !wait.resume && !still {
            report.warnings.push(Warning::LongerThanTimeout);
        }
        Ok(Stillness {
            still,
            still_for: time.observed,
            last: detector.last,
            unobserved: wait.resume.then_some(time.unobserved),
            report,
        })
    }
}

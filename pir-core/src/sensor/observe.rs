//! The three questions: what now, has it changed, has it stopped.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use super::{Sensor, eye::Eye, slot::Memory, vigil::Vigil};
use crate::{
    Change, Error, ErrorKind, Result, Sample, Since, Size, Stillness, Wait, Warning,
    judge::{ChangeJudge, StillJudge},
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
        let (slot, desktop) = (self.slot(name)?, self.desktop().await);
        let mut eye = Eye::new(self.settings(), &desktop, &slot);
        let (view, grid) = self.noting_loss(slot.while_defined(eye.look(false)).await)?;
        let grid = grid.ok_or_else(|| Error::new(ErrorKind::NotVisible, "the window is hidden"))?;

        let (now, mut memory) = (Instant::now(), slot.memory());
        let previous = memory.latest.clone();
        if !view.is_blocked() {
            memory.record(&grid, now);
            memory.reported = Some(grid.clone());
        }
        Ok(Sample {
            region: slot.name.clone(),
            captured_at: Timestamp::now(),
            geometry: view.area,
            size: Size { width: grid.pixels.0, height: grid.pixels.1, cells: grid.shape },
            vs_previous: previous.as_ref().map(|(previous, _)| previous.score(&grid)),
            previous_age: previous.map(|(_, at)| now - at),
            occlusion: view.occlusion,
            warnings: eye.warnings(&view, &grid),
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
        let (slot, vigil) = (self.slot(name)?, Vigil::new(&wait, self.settings())?);
        let baseline = slot.memory().reported.clone().filter(|_| wait.since == Since::Last);
        let lacks_baseline = wait.since == Since::Last && baseline.is_none();
        let mut judge = ChangeJudge::new(vigil.rule, baseline, wait.settle);

        let desktop = self.desktop().await;
        let save = |judge: &ChangeJudge, memory: &mut Memory, _| {
            memory.reported.clone_from(&judge.baseline);
        };
        let keep = vigil.keep((self.settings(), &desktop, &slot), &mut judge, None, save);
        let mut report = self.noting_loss(slot.while_defined(keep).await)?;

        let departure = judge.departure;
        if departure.is_some() {
            let mut memory = slot.memory();
            memory.reported = memory.latest.clone().map(|(grid, _)| grid);
        } else if vigil.rule.overlooks(judge.highest) {
            report.warnings.push(Warning::OtherMetricPassed);
        }
        report.warnings.extend(lacks_baseline.then_some(Warning::NoEarlierSample));
        Ok(Change {
            changed: departure.is_some(),
            vs_baseline: departure.map(|departure| departure.vs_baseline),
            vs_previous: departure.map(|departure| departure.vs_previous),
            max_vs_baseline: departure.is_none().then_some(judge.highest),
            settled: judge.settled(),
            report,
        })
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
    /// # use pir_core::{Metric, Wait};
    /// # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
    /// let wait = Wait::default().metric(Metric::Peak).resume(true);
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
        let (slot, vigil) = (self.slot(name)?, Vigil::new(&wait, self.settings())?);
        if still_for.is_zero() {
            return Err(Error::invalid("stillness takes time: `still_for` cannot be zero"));
        }
        let (earlier, since) = slot.memory().still.clone().filter(|_| wait.resume).unzip();
        let mut judge = StillJudge::new(vigil.rule, still_for, earlier);

        let desktop = self.desktop().await;
        let save = |judge: &StillJudge, memory: &mut Memory, at| {
            memory.still = judge.run.clone().map(|run| (run, at));
            memory.reported = memory.latest.clone().map(|(grid, _)| grid);
        };
        let keep = vigil.keep((self.settings(), &desktop, &slot), &mut judge, since, save);
        let mut report = self.noting_loss(slot.while_defined(keep).await)?;

        let still = judge.is_still() && !report.occluded;
        let (time, highest) = judge.run.map(|run| (run.time, run.highest)).unwrap_or_default();
        report.warnings.extend(vigil.rule.overlooks(highest).then_some(Warning::OtherMetricPassed));
        if still_for > vigil.timeout && !wait.resume && !still {
            report.warnings.push(Warning::LongerThanTimeout);
        }
        Ok(Stillness {
            still,
            still_for: time.observed,
            last: judge.last,
            unobserved: wait.resume.then_some(time.unobserved),
            report,
        })
    }
}

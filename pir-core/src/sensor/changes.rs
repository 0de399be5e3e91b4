//! A region's changes, as a stream.

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_core::{FusedStream, Stream};
use tokio::time::{Instant, sleep, sleep_until};

use super::{
    Sensor,
    region_state::{History, RegionState},
    wait_loop::WaitLoop,
};
use crate::{
    BoxFuture, Change, Error, ErrorKind, Metric, OnOcclusion, Result, Since, Wait, Warning,
    detect::ChangeDetector, measure::Grid, settings::MIN_INTERVAL,
};

impl Sensor {
    /// Every change in a region but a blinking caret, as a [`Stream`].
    ///
    /// # Example
    ///
    /// ```no_run
    /// # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
    /// let mut changes = sensor.changes("build");
    /// while let Some(change) = changes.try_next().await? {
    ///     println!("moved after {:?}", change.report.elapsed);
    /// }
    /// # Ok(()) }
    /// ```
    pub fn changes(&self, name: &str) -> Changes {
        self.changes_with(name, Wait::default().metric(Metric::Auto))
    }

    /// Like [`Self::changes`], with `wait` to say what counts as a change.
    ///
    /// With [`Since::Last`], the first baseline is the region's last sample as of this call. The
    /// stream never times out, so [`Wait::timeout`] only limits how long a change may take to settle.
    pub fn changes_with(&self, name: &str, wait: Wait) -> Changes {
        let next = match Follower::new(self, name, &wait) {
            Ok(follower) => follower.next_item(),
            Err(error) => Box::pin(async { (Err(error), None) }),
        };
        Changes { next: Some(next) }
    }
}

/// The changes in a region, from [`Sensor::changes`].
///
/// The first baseline is taken when the stream is first polled, and each change is the baseline of
/// the next. It is the stream's own, so other calls on the region take no change away from it.
///
/// The stream looks only while it is awaited, and stops when it is dropped. A change that lasts is
/// never lost. One that comes and goes while nobody looks is, and the stream says so:
///
/// - If it cannot see the region, because the window is covered or the desktop is gone, it yields an
///   error, once. Polled again, it waits until it can see, and compares with its old baseline.
/// - The first change after more than an [interval](Wait::interval) without looking carries
///   [`Warning::Gap`].
///
/// It ends, after an error, if the region is unknown, replaced or removed, or its window closes.
#[must_use = "a stream does nothing until it is polled"]
pub struct Changes {
    next: Option<NextItem>,
}

/// Gives an item, and what finds the one after it, unless the stream has ended.
type NextItem = BoxFuture<'static, (Result<Change>, Option<Follower>)>;

impl Changes {
    /// Waits for the next change. It is `None` once the stream has ended.
    ///
    /// Nothing is lost if the future is dropped, so it can be used in `select!` or with a timeout.
    ///
    /// # Errors
    ///
    /// If the region cannot be seen, or can no longer be watched.
    pub async fn try_next(&mut self) -> Result<Option<Change>> {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await.transpose()
    }
}

impl Stream for Changes {
    type Item = Result<Change>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(next) = &mut self.next else { return Poll::Ready(None) };
        let (item, follower) = ready!(next.as_mut().poll(context));
        self.next = follower.map(Follower::next_item);
        Poll::Ready(Some(item))
    }
}

impl FusedStream for Changes {
    fn is_terminated(&self) -> bool {
        self.next.is_none()
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").field("ended", &self.is_terminated()).finish_non_exhaustive()
    }
}

/// What a stream remembers from one wait to the next.
struct Follower {
    sensor: Sensor,
    state: Arc<RegionState>,
    wait_loop: WaitLoop,
    settle: Option<Duration>,
    baseline: Option<Arc<Grid>>,
    seen_at: Option<Instant>,
    has_gap: bool,
    /// The error that was yielded, for as long as the region has not been seen since.
    reported: Option<ErrorKind>,
}

impl Follower {
    fn new(sensor: &Sensor, name: &str, wait: &Wait) -> Result<Self> {
        let state = sensor.region(name)?;
        let baseline = state.history().reported.clone().filter(|_| wait.since == Since::Last);
        let wait_loop = WaitLoop::new(wait, sensor.settings())?;
        Ok(Self {
            sensor: sensor.clone(),
            state,
            wait_loop,
            settle: wait.settle,
            baseline,
            seen_at: None,
            has_gap: false,
            reported: None,
        })
    }

    fn next_item(mut self) -> NextItem {
        Box::pin(async move {
            let state = self.state.clone();
            let item = state.while_defined(self.next_change()).await;
            let has_ended = item.as_ref().is_err_and(|error| {
                matches!(error.kind(), ErrorKind::RegionReplaced | ErrorKind::WindowGone)
            });
            (item, (!has_ended).then_some(self))
        })
    }

    async fn next_change(&mut self) -> Result<Change> {
        let started = Instant::now();
        loop {
            if self.reported.is_some() {
                sleep(self.wait_loop.interval).await;
            } else if let Some(seen_at) = self.seen_at {
                // Or a video would be captured as fast as the machine can.
                sleep_until(seen_at + MIN_INTERVAL).await;
            }
            match self.wait_once().await {
                Ok(Some(mut change)) => {
                    change.report.elapsed = started.elapsed();
                    return Ok(change);
                }
                Ok(None) => {}
                Err(error) => {
                    self.has_gap = true;
                    if self.reported.replace(error.kind()) != Some(error.kind()) {
                        return Err(error);
                    }
                }
            }
        }
    }

    /// `None` if the wait ran out without a change.
    async fn wait_once(&mut self) -> Result<Option<Change>> {
        let Self { sensor, state, wait_loop, seen_at, .. } = self;
        let blinks = state.history().blinks.clone();
        let mut detector = ChangeDetector::new(wait_loop.rule, self.baseline.clone(), self.settle)
            .with_blinks(blinks);
        let desktop = sensor.desktop().await;
        let since = *seen_at;
        let save = |_: &ChangeDetector, _: &mut History, at| *seen_at = Some(at);
        let place = (sensor.settings(), &*desktop, &**state);
        let report = wait_loop.run(place, &mut detector, since, save).await;
        let report = sensor.forget_lost_desktop(report);

        self.has_gap |= detector.longest_gap > self.wait_loop.interval + MIN_INTERVAL;
        self.baseline.clone_from(&detector.baseline);
        self.reported.take_if(|_| detector.latest.is_some());
        let mut report = report?;

        detector.finish();
        if detector.change.is_some() {
            self.baseline.clone_from(&detector.latest);
            report.warnings.extend(detector.warning());
            report.warnings.extend(std::mem::take(&mut self.has_gap).then_some(Warning::Gap));
            Ok(Some(detector.outcome(report)))
        } else if report.occluded && self.wait_loop.on_occlusion == OnOcclusion::Report {
            Err(Error::new(ErrorKind::NotVisible, "the window is covered or hidden")
                .with_next_action("Poll the stream again to wait until it is back."))
        } else {
            Ok(None)
        }
    }
}

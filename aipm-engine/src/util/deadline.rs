//! Reading something again and again until it is as wanted, or the time is up.

use std::time::Duration;

use aipm_client::Result;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// A time limit, and the pauses between readings, which grow as the wait goes on.
#[derive(Clone, Debug)]
pub(crate) struct Deadline<C = ()> {
    end: Instant,
    pause: Duration,
    longest_pause: Duration,
    changes: Option<watch::Receiver<C>>,
}

impl Deadline {
    pub(crate) fn after(limit: Duration) -> Self {
        Self::at(Instant::now() + limit)
    }

    pub(crate) fn at(end: Instant) -> Self {
        Self { end, pause: FIRST_PAUSE, longest_pause: LONGEST_PAUSE, changes: None }
    }

    /// For a loop that ends when it is dropped.
    pub(crate) fn never() -> Self {
        Self::after(Duration::from_secs(30 * 365 * 24 * 3600))
    }

    /// Ends a pause early when a change is signalled.
    pub(crate) fn woken_by<C>(self, changes: watch::Receiver<C>) -> Deadline<C> {
        let Self { end, pause, longest_pause, .. } = self;
        Deadline { end, pause, longest_pause, changes: Some(changes) }
    }
}

impl<C> Deadline<C> {
    /// Makes all pauses equally long.
    pub(crate) fn every(self, pause: Duration) -> Self {
        self.growing(pause, pause)
    }

    /// Doubles the pauses from `first` up to `longest`.
    pub(crate) fn growing(self, first: Duration, longest: Duration) -> Self {
        Self { pause: first, longest_pause: longest, ..self }
    }

    pub(crate) fn left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// Waits until the next reading is due. False means that the time was already up.
    pub(crate) async fn pause(&mut self) -> bool {
        let pause = self.next_pause();
        if !pause.is_zero() {
            self.pause_between(Duration::ZERO, pause).await;
        }
        !pause.is_zero()
    }

    /// Like [`pause`](Self::pause), for a thread that may block. No change ends it early.
    pub(crate) fn pause_blocking(&mut self) -> bool {
        let pause = self.next_pause();
        std::thread::sleep(pause);
        !pause.is_zero()
    }

    fn next_pause(&mut self) -> Duration {
        let pause = self.pause.min(self.left());
        self.pause = (self.pause * 2).min(self.longest_pause);
        pause
    }

    /// Waits for a change, but at most `longest`. A flood of changes cannot end it before `shortest`.
    pub(crate) async fn pause_between(&mut self, shortest: Duration, longest: Duration) {
        let latest = self.end.min(Instant::now() + longest);
        if !shortest.is_zero() {
            sleep(shortest.min(self.left())).await;
        }
        let changed = async { self.changes.as_mut()?.changed().await.ok() };
        tokio::select! {
            () = sleep_until(latest) => {}
            Some(()) = changed => {}
        }
    }

    /// Gives the first reading that is as wanted, or else one that began after the time was up.
    pub(crate) async fn poll<T, F>(
        mut self,
        mut read: impl FnMut() -> F,
        mut is_wanted: impl FnMut(&T) -> bool,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        loop {
            let is_last = self.left().is_zero();
            let reading = read().await?;
            if is_wanted(&reading) || is_last {
                return Ok(reading);
            }
            self.pause().await;
        }
    }

    /// Whether a condition came to hold in time.
    pub(crate) async fn until<F>(self, condition: impl FnMut() -> F) -> Result<bool>
    where
        F: Future<Output = Result<bool>>,
    {
        self.poll(condition, |&holds| holds).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[tokio::test(start_paused = true)]
    async fn a_slow_reading_that_ends_late_is_not_the_last() {
        let began = Instant::now();
        let slow = || async {
            let asked_after = began.elapsed();
            sleep(3 * SECOND).await;
            Ok(asked_after)
        };
        assert_eq!(Deadline::after(SECOND).poll(slow, |_| false).await.unwrap(), 3 * SECOND);
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_ends_a_pause_and_a_sender_that_is_gone_does_not() {
        let began = Instant::now();
        let (sender, changes) = watch::channel(0);
        let mut deadline = Deadline::after(9 * SECOND).every(SECOND).woken_by(changes);
        sender.send_replace(1);
        assert!(deadline.pause().await);
        assert_eq!(began.elapsed(), Duration::ZERO);
        drop(sender);
        assert!(deadline.pause().await);
        assert_eq!(began.elapsed(), SECOND);
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_does_not_end_the_shortest_pause() {
        let began = Instant::now();
        let (sender, changes) = watch::channel(());
        let mut pace = Deadline::never().woken_by(changes);
        sender.send_replace(());
        pace.pause_between(SECOND, 5 * SECOND).await;
        assert_eq!(began.elapsed(), SECOND);
        pace.pause_between(SECOND, 5 * SECOND).await;
        assert_eq!(began.elapsed(), 6 * SECOND);
    }
}

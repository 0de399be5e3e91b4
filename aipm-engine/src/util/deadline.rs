//! Reading something again and again until it is as wanted, or the time is up.

use std::time::Duration;

use aipm_client::Result;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// A time limit, and the pauses between readings, which grow as the wait goes on.
#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    end: Instant,
    pause: Duration,
    longest_pause: Duration,
    changes: Option<watch::Receiver<u64>>,
}

impl Deadline {
    pub(crate) fn after(limit: Duration) -> Self {
        Self::at(Instant::now() + limit)
    }

    pub(crate) fn at(end: Instant) -> Self {
        Self { end, pause: FIRST_PAUSE, longest_pause: LONGEST_PAUSE, changes: None }
    }

    /// Makes all pauses equally long.
    pub(crate) fn every(self, pause: Duration) -> Self {
        Self { pause, longest_pause: pause, ..self }
    }

    /// Ends a pause early when a change is signalled.
    pub(crate) fn woken_by(self, changes: watch::Receiver<u64>) -> Self {
        Self { changes: Some(changes), ..self }
    }

    pub(crate) fn left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// Waits until the next reading is due. False means that the time was already up.
    pub(crate) async fn pause(&mut self) -> bool {
        let pause = self.pause.min(self.left());
        if pause.is_zero() {
            return false;
        }
        self.pause = (self.pause * 2).min(self.longest_pause);
        let changed = async { self.changes.as_mut()?.changed().await.ok() };
        tokio::select! {
            () = sleep(pause) => {}
            Some(()) = changed => {}
        }
        true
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
}

//! A wait of any length, made of calls of at most 50 s.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Client;
use super::retries::Retries;
use crate::api::{NoteMark, Waited};
use crate::{Error, ErrorKind, Method, Result, Until};

const MIN_CALL_DURATION: Duration = Duration::from_secs(1);

impl Client {
    /// Waits until a condition holds, through as many calls as that takes and through a change of
    /// engine. Without a [`timeout`](Until::timeout) it returns only when satisfied; with one, which
    /// is kept to within a second, `satisfied` may be false.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn wait(&self, until: Until) -> Result<Waited> {
        let started = Instant::now();
        let left =
            || until.timeout.map_or(Duration::MAX, |all| all.saturating_sub(started.elapsed()));
        let mut retries = Retries::default();
        let mut earlier: Option<Waited> = None;
        loop {
            let mut call = until.clone();
            call.timeout = until.timeout.map(|_| call_timeout(left()));
            let called = Instant::now();
            let mut waited = match self.send_once(&call).await {
                Ok(waited) => waited,
                Err(error) => {
                    if error.kind() == ErrorKind::ConnectionLost {
                        earlier.get_or_insert_default();
                    }
                    retries.allow(self, Method::Get, error).await?;
                    continue;
                }
            };
            if let Some(earlier) = &earlier {
                carry_over(earlier, &mut waited);
                waited.waited = Some(started.elapsed().into());
            }
            let one_call = call.timeout.is_some_and(|timeout| timeout < Until::LONGEST_CALL)
                || earlier.is_none() && until.timeout == call.timeout && until.timeout.is_some();
            if waited.satisfied
                || one_call
                || left().is_zero()
                || until.note_after == Some(NoteMark::Now)
            {
                return Ok(waited);
            }
            if waited.extra.lacks("satisfied") {
                return Err(Error::new(ErrorKind::InvalidReply, "the reply lacks `satisfied`"));
            }
            (earlier, retries) = (Some(waited), Retries::default());
            // Avoids a busy loop when an engine times out at once.
            sleep_until(called + MIN_CALL_DURATION).await;
        }
    }
}

fn call_timeout(left: Duration) -> Duration {
    let left = left.clamp(MIN_CALL_DURATION, Until::LONGEST_CALL);
    Duration::from_secs(left.as_secs_f64().ceil() as u64)
}

/// A process or window that ended between two calls is unknown to the later call, so the earlier
/// call says whether it existed.
fn carry_over(earlier: &Waited, later: &mut Waited) {
    if later.was_running == Some(false) {
        later.was_running = earlier.was_running;
    }
    if later.was_present == Some(false) {
        later.was_present = earlier.was_present;
    }
}

//! Looking again until a time limit.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::readiness::MIN_PAUSE;
use crate::{Error, ErrorKind};

/// When something was first tried, and for how long it may be tried again.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    began: Instant,
    limit: Duration,
}

impl Deadline {
    pub(crate) fn after(limit: Duration) -> Self {
        Self { began: Instant::now(), limit }
    }

    pub(crate) fn left(self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    /// Sleeps for as long as it has taken so far, up to `longest`. False means that the time is up.
    pub(crate) async fn pause(self, longest: Duration) -> bool {
        let left = self.left();
        sleep(self.began.elapsed().max(MIN_PAUSE).min(longest).min(left)).await;
        !left.is_zero()
    }
}

/// Whether a read may well succeed a moment later: the engine is changing, or the app is starting
/// or busy.
pub(crate) fn may_pass(error: &Error) -> bool {
    use ErrorKind::*;
    matches!(
        error.kind(),
        ConnectionRefused | ConnectionLost | ReplyCutShort | Timeout | AppTimeout | NoAccessibility
    )
}

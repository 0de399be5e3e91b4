//! Looking again until a time limit.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{Error, ErrorKind};

const MIN_PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSE: Duration = Duration::from_millis(200);

pub(crate) struct Deadline {
    limit: Duration,
    began: Instant,
    look_began: Instant,
}

impl Deadline {
    pub(crate) fn after(limit: Duration) -> Self {
        Self { limit, began: Instant::now(), look_began: Instant::now() }
    }

    /// Sleeps until the next look is due. False means that the time is up.
    pub(crate) async fn pause(&mut self) -> bool {
        // A slow app spends at most half of its time answering.
        let pause = (self.began.elapsed() / 4).clamp(MIN_PAUSE, MAX_PAUSE);
        self.pause_for(pause.max(self.look_began.elapsed())).await
    }

    /// As [`pause`](Self::pause), after an attempt that the ledger records, of which there should
    /// be few.
    pub(crate) async fn long_pause(&mut self) -> bool {
        self.pause_for(self.began.elapsed().max(MIN_PAUSE)).await
    }

    pub(crate) fn left(&self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    async fn pause_for(&mut self, pause: Duration) -> bool {
        let left = self.left();
        if !left.is_zero() {
            sleep(pause.min(left)).await;
            self.look_began = Instant::now();
        }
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

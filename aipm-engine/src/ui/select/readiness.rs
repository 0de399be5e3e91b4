//! The one loop that waits for an element.

use std::time::Duration;

use aipm_client::Result;
use tokio::time::{Instant, sleep};

const MIN_PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSE: Duration = Duration::from_millis(60);

/// Why an element cannot be acted on now, worst first, or that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Readiness {
    Absent,
    /// Behind a modal dialog.
    Blocked,
    Disabled,
    /// It changed while it was being looked at.
    Changing,
    /// Something fits, but a better match may be about to appear.
    Doubtful,
    Ready,
}

/// A way of looking for an element.
pub(crate) trait Search {
    type Found;

    async fn look(&mut self) -> Result<(Readiness, Self::Found)>;

    /// For how long from the first look it is worth waiting for this to pass.
    fn patience(&self, readiness: Readiness) -> Duration;
}

/// Looks until the element is ready or the patience is spent, and gives what the last look found.
pub(crate) async fn wait_until_ready<S: Search>(mut search: S) -> Result<S::Found> {
    let began = Instant::now();
    loop {
        // A busy app can make one look outlast the patience, so it counts from the look's start.
        let waited = began.elapsed();
        let (readiness, found) = search.look().await?;
        if readiness == Readiness::Ready || waited >= search.patience(readiness) {
            return Ok(found);
        }
        let cost = began.elapsed() - waited;
        sleep((waited / 4).clamp(MIN_PAUSE, MAX_PAUSE).max(cost / 2)).await;
    }
}

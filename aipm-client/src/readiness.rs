//! The one loop that waits for an element. Locators use it, and so do the engine's actions and
//! steps, each with its own way of looking and its own patience.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::Result;

pub(crate) const MIN_PAUSE: Duration = Duration::from_millis(10);
pub(crate) const MAX_PAUSE: Duration = Duration::from_millis(200);

/// Why an element cannot be acted on now, worst first, or that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Readiness {
    /// Nothing fits.
    Absent,
    /// Behind a modal dialog.
    Blocked,
    /// Greyed out.
    Disabled,
    /// There, but not in the state that is awaited.
    NotAsWanted,
    /// It changed while it was being looked at.
    Changing,
    /// Something fits, but a better match may be about to appear.
    Doubtful,
    /// Nothing is in the way.
    Ready,
}

/// A way of looking for an element.
pub trait Search {
    /// What a look gives.
    type Found;

    /// Looks once.
    fn look(&mut self) -> impl Future<Output = Result<(Readiness, Self::Found)>> + Send;

    /// For how long from the first look it is worth waiting for this to pass.
    fn patience(&self, readiness: Readiness) -> Duration;
}

/// Looks until the element is ready or the patience is spent, and gives what the last look found.
///
/// # Errors
///
/// That of a look, which ends the wait.
pub async fn wait_until_ready<S: Search>(mut search: S) -> Result<S::Found> {
    let began = Instant::now();
    loop {
        // A busy app can make one look outlast the patience, so it counts from the look's start.
        let waited = began.elapsed();
        let (readiness, found) = search.look().await?;
        let patience = search.patience(readiness);
        if readiness == Readiness::Ready || waited >= patience {
            return Ok(found);
        }
        let cost = began.elapsed() - waited;
        // A slow app gets time for its own work between two looks.
        let pause = (waited / 16).clamp(MIN_PAUSE, MAX_PAUSE).max(cost / 2);
        sleep(pause.min(patience.saturating_sub(began.elapsed()))).await;
    }
}

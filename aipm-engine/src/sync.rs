//! Small tools for threads and time.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Result};

/// Locks a mutex even if a holder panicked: one failed request must not fail all later ones.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs blocking work off the engine's one thread.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(bug()))
}

/// What a panic is reported as. Its message is left out, since it could quote the screen.
pub(crate) fn bug() -> Error {
    Error::new(ErrorKind::Other, "the engine has a bug that this request ran into")
        .with_next_action(
            "Other calls still work. Check what took effect before you repeat this one.",
        )
}

/// Tests a condition again and again, at growing intervals, until it holds or the time is up.
pub(crate) async fn holds_within<F>(limit: Duration, condition: impl Fn() -> F) -> Result<bool>
where
    F: Future<Output = Result<bool>>,
{
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    loop {
        let is_last = started.elapsed() >= limit;
        if condition().await? {
            return Ok(true);
        }
        if is_last {
            return Ok(false);
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}

//! Small tools for threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use futures_util::future::try_join_all;
use tokio::sync::Semaphore;
use tokio::time::timeout;

/// How many questions [`pipelined`] has open at once.
pub(crate) const IN_FLIGHT: usize = 64;

/// Locks a mutex even if a holder panicked: one failed request must not fail all later ones.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs blocking work off the engine's one thread.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    // A burst of short tasks waits its turn and starts few threads. Long ones cannot hold it up.
    static THREADS: Semaphore = Semaphore::const_new(6);
    const PATIENCE: Duration = Duration::from_millis(100);
    let _turn = timeout(PATIENCE, THREADS.acquire()).await;
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(internal_error()))
}

/// What a panic is reported as. Its message is left out, since it could quote the screen.
pub(crate) fn internal_error() -> Error {
    Error::new(ErrorKind::Other, "the engine has a bug that this request ran into")
        .with_next_action(
            "Other calls still work. Check what took effect before you repeat this one.",
        )
}

/// Asks about every item, many at a time, and keeps their order.
pub(crate) async fn pipelined<'a, T, R, F>(
    items: &'a [T],
    ask: impl Fn(&'a T) -> F,
) -> Result<Vec<R>>
where
    F: Future<Output = Result<R>>,
{
    let mut answers = Vec::with_capacity(items.len());
    for batch in items.chunks(IN_FLIGHT) {
        let mut asked = Vec::with_capacity(batch.len());
        for item in batch {
            asked.push(ask(item));
        }
        answers.extend(try_join_all(asked).await?);
    }
    Ok(answers)
}

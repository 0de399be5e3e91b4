//! Waiting for files.

use std::path::Path;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Result, Until};

use super::progress::{Wait, met, next_signal};
use crate::routes::files::absolute;

/// For file systems that send no notice.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A file that is being written sends a notice for each write.
const MIN_INTERVAL: Duration = Duration::from_millis(25);

pub(super) async fn exists(wait: &Wait, path: &Path) -> Result<Waited> {
    met(Condition::FileExists, unchanged(wait, path, Duration::ZERO).await?)
}

/// Stillness counts only while it was watched, which may have begun with an earlier call.
pub(super) async fn stable(wait: &Wait, path: &Path) -> Result<Waited> {
    let long_enough = wait.until.stable_for.unwrap_or(Until::DEFAULT_STABLE_FOR);
    met(Condition::FileStable, unchanged(wait, path, long_enough).await?)
}

async fn unchanged(wait: &Wait, path: &Path, long_enough: Duration) -> Result<Waited> {
    let path = absolute(path)?;
    let mut changes = wait.call.observer.files.changes();
    loop {
        let path = path.clone();
        let status = wait.call.off_thread(move |call| call.observer.files.watch(&path)).await?;
        let size = status.metadata.as_ref().filter(|it| !it.is_dir()).map(|it| it.len());
        wait.report(|waited| waited.size = size);
        let left = long_enough.saturating_sub(status.unchanged_for);
        match status.metadata {
            Some(_) if left.is_zero() => return Ok(make!(Waited { size })),
            Some(_) => {
                tokio::time::sleep(MIN_INTERVAL.min(left)).await;
                next_signal(&mut changes, POLL_INTERVAL.min(left.saturating_sub(MIN_INTERVAL)))
                    .await;
            }
            None => next_signal(&mut changes, POLL_INTERVAL).await,
        }
    }
}

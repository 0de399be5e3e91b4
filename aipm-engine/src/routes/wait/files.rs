use std::path::Path;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Result, Until};

use super::{Wait, met, next_signal};
use crate::routes::files::absolute;

/// For file systems that send no notice.
const POLL: Duration = Duration::from_millis(500);
/// A file that is being written sends a notice for each write.
const PACE: Duration = Duration::from_millis(25);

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
    let mut changes = wait.call.files.changes();
    loop {
        let path = path.clone();
        let sight = wait.call.off_thread(move |call| call.files.ask(&path, &call.events)).await?;
        let size = sight.metadata.as_ref().filter(|it| !it.is_dir()).map(|it| it.len());
        wait.report(|waited| waited.size = size);
        let left = long_enough.saturating_sub(sight.unchanged_for);
        match sight.metadata {
            Some(_) if left.is_zero() => return Ok(make!(Waited { size })),
            Some(_) => {
                tokio::time::sleep(PACE.min(left)).await;
                next_signal(&mut changes, POLL.min(left.saturating_sub(PACE))).await;
            }
            None => next_signal(&mut changes, POLL).await,
        }
    }
}

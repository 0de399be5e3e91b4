//! Waits. Each condition is a future that returns once it holds, and the first to return wins.

mod contents;
mod files;
mod permission;
mod processes;
mod progress;
mod records;
mod terminals;
mod text;
mod windows;

use std::time::Duration;

use aipm_client::api::{NoteMark, Waited};
use aipm_client::{Error, ErrorKind, Result, Until, Window};
use futures_util::future::{Either, select};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use self::progress::Wait;
use super::state::{Call, MAX_WAITS};
use crate::ui::is_gone;

/// A terminal that closes fails a wait for its text just before the wait for its job succeeds.
const GRACE: Duration = Duration::from_millis(500);
const LAST_READ_TIMEOUT: Duration = Duration::from_secs(3);

impl Wait {
    /// Returns when a condition holds, or at the deadline.
    async fn outcome(&self, deadline: Instant) -> Result<Waited> {
        let mut others = self.others().boxed();
        let wanted = contents::Conditions::of(self).await?;
        let looks_inside = wanted.is_some() || self.needs_terminal();
        let Some(window) = self.until.window.as_ref().filter(|_| looks_inside) else {
            return timeout_at(deadline, others).await.unwrap_or_else(|_| Ok(self.timed_out()));
        };
        let mut contents = self.inside(window, wanted).boxed();
        let waited = tokio::select! {
            biased;
            found = &mut contents => match found {
                Err(error) if is_gone(&error) => timeout(GRACE, others).await.unwrap_or(Err(error))?,
                found => found?,
            },
            other = &mut others => {
                // A build prints its error and ends at once, and the error must not be lost.
                let other = other?;
                self.ending.send_replace(true);
                let last_read = deadline.min(Instant::now() + LAST_READ_TIMEOUT);
                match timeout_at(last_read, contents).await {
                    Ok(Ok(found)) if found.satisfied => found,
                    _ => other,
                }
            }
            () = sleep_until(deadline) => return Ok(self.timed_out()),
        };
        Ok(self.with_unseen(waited))
    }

    /// The first to hold of the conditions on a window's terminals, and on what it shows.
    async fn inside(
        &self,
        window: &Window,
        wanted: Option<contents::Conditions>,
    ) -> Result<Waited> {
        let text = wanted.as_ref().and_then(|wanted| wanted.text.clone());
        let behind = terminals::follow(self, window, text).boxed();
        let Some(wanted) = wanted else { return behind.await };
        match select(behind, contents::shown(self, window, wanted).boxed()).await {
            Either::Left((Ok(ended), shown)) if ended.line.is_none() => {
                // The screen may show the error of the command that has just ended.
                self.ending.send_replace(true);
                match timeout(LAST_READ_TIMEOUT, shown).await {
                    Ok(Ok(mut found)) if found.satisfied => {
                        found.exit_code = ended.exit_code;
                        Ok(found)
                    }
                    _ => Ok(ended),
                }
            }
            // A run's lines outlast its window.
            Either::Right((Err(error), behind)) if is_gone(&error) => {
                timeout(GRACE, behind).await.unwrap_or(Err(error))
            }
            Either::Right((Ok(nothing), behind)) if !nothing.satisfied => behind.await,
            Either::Left((first, _)) | Either::Right((first, _)) => first,
        }
    }

    /// The first to hold of the conditions that are not about a window's contents.
    async fn others(&self) -> Result<Waited> {
        let until = &self.until;
        let closing = until.window.as_ref().filter(|_| until.window_closed == Some(true));
        let all = [
            until.process_ended.as_deref().map(|name| processes::ended(self, name).boxed()),
            until.process_started.as_deref().map(|name| processes::started(self, name).boxed()),
            until.pid_ended.map(|pid| processes::pid_ended(self, pid).boxed()),
            until.file_exists.as_deref().map(|path| files::exists(self, path).boxed()),
            until.file_stable.as_deref().map(|path| files::stable(self, path).boxed()),
            until.window_titled.as_deref().map(|text| windows::titled(self, text).boxed()),
            closing.map(|window| windows::closed(self, window).boxed()),
            until.note_after.map(|mark| records::note_after(self, mark).boxed()),
            until.event_after.map(|seq| records::event_after(self, seq).boxed()),
            until.allowed.as_deref().map(|app| permission::allowed(self, app).boxed()),
        ];
        let mut all: FuturesUnordered<_> = all.into_iter().flatten().collect();
        match all.next().await {
            Some(first) => first,
            None => std::future::pending().await,
        }
    }
}

pub(crate) async fn until(call: Call, until: Until) -> Result<Waited> {
    let started = Instant::now();
    let deadline = started + until.timeout.unwrap_or(Until::LONGEST_CALL);
    let wait = Wait::new(call, until);
    let _place = wait.call.waits.try_acquire().map_err(|_| {
        Error::new(ErrorKind::LimitReached, format!("{MAX_WAITS} waits are open already"))
            .with_next_action(
                "Put several conditions in one wait, or try again when one has ended.",
            )
    })?;
    let _shown = wait.call.open_waits.show_one();
    if wait.until.note_after == Some(NoteMark::Now) {
        return records::note_after(&wait, NoteMark::Now).await;
    }

    let mut waited = wait.outcome(deadline).await?;
    waited.waited = Some(started.elapsed().into());
    Ok(waited)
}

/// Refuses a pattern or a role as the wait itself would.
pub(super) async fn check(call: &Call, until: &Until) -> Result<()> {
    contents::Conditions::of(&Wait::new(call.clone(), until.clone())).await.map(drop)
}

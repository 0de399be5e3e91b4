//! A list of steps that outlives its engine. The engine says how far it has got, so the next one
//! can go on from there.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::Client;
use super::retries::Retries;
use crate::api::{OnProgress, Resumable, StepResult, StepsDone, StepsProgress};
use crate::request::checked_args;
use crate::{Error, ErrorKind, Method, Result};

const CAPABILITY: &str = "/ui/steps?resume";

/// All that the engines have said of a list so far.
#[derive(Clone, Default)]
struct Heard {
    /// `None` until the list has begun.
    latest: Option<StepsProgress>,
    results: Vec<StepResult>,
}

impl Client {
    /// Like [`send`](Self::send) with a list of steps or a job, and calls `on_progress` with the number of
    /// steps that have happened, as the list goes. It must not block.
    ///
    /// That number is all that a caller has who drops the future.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn steps_with_progress(
        &self,
        steps: impl Resumable,
        on_progress: impl Fn(u32) + Send + Sync + 'static,
    ) -> Result<StepsDone> {
        checked_args(&steps)?;
        if !self.has_capability(CAPABILITY).await? {
            return self.send_whole(&steps).await;
        }
        let heard = Arc::new(Mutex::new(Heard::default()));
        let hearing = heard.clone();
        let listener = OnProgress(Arc::new(move |mut progress| {
            on_progress(progress.done);
            let mut heard = lock(&hearing);
            heard.results.extend(progress.result.take());
            heard.latest = Some(progress);
        }));

        let (started, mut retries, mut rest) = (Instant::now(), Retries::default(), steps.clone());
        let time_limit = *rest.place().0;
        loop {
            let reply = self.send_once(&rest, Some(&listener)).await;
            let heard = lock(&heard).clone();
            let error = match reply {
                Ok(mut done) => {
                    done.results = heard.results;
                    return Ok(done);
                }
                Err(error) => error,
            };
            // Where no action is under way, the rest is as safe to send as a read.
            let method = if heard.may_have_acted(&error) { Method::Post } else { Method::Get };
            if let Err(error) = retries.allow(self, method, error).await {
                return Err(heard.explain(&steps, error));
            }
            let (timeout, resume) = rest.place();
            *resume = heard.latest.map(|progress| progress.bookmark);
            let left = |all: Duration| all.saturating_sub(started.elapsed()).as_secs().max(1);
            *timeout = time_limit.map(|all| Duration::from_secs(left(all)));
        }
    }
}

impl Heard {
    fn may_have_acted(&self, error: &Error) -> bool {
        // An engine that says that it is stopping has left no action half done.
        self.latest.as_ref().is_some_and(|progress| progress.acting)
            && error.kind() != ErrorKind::EngineStopping
    }

    /// The error that ends the list, with how far the list got.
    fn explain(self, steps: &impl Resumable, mut error: Error) -> Error {
        let is_unanswered = error.http_status().is_none();
        let was_cut = self.latest.is_some()
            || matches!(error.kind(), ErrorKind::ConnectionLost | ErrorKind::Timeout);
        if was_cut && error.steps_done().is_none() {
            let done = self.latest.as_ref().map_or(0, |progress| progress.done);
            let next = done + 1;
            if is_unanswered {
                let advice = match self.may_have_acted(&error) {
                    true => {
                        format!("Step {next} may have happened: look before you send it again.")
                    }
                    false => {
                        format!("Once an engine answers, send the steps from number {next} on.")
                    }
                };
                error = error.with_next_action(advice);
            }
            error = steps.name_step(done as usize, &error).with_detail("done", done);
        }
        if self.results.is_empty() { error } else { error.with_detail("results", self.results) }
    }
}

fn lock(heard: &Mutex<Heard>) -> MutexGuard<'_, Heard> {
    heard.lock().unwrap_or_else(PoisonError::into_inner)
}

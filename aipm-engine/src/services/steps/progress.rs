//! Telling the caller how far a list has got, so that it knows even if the engine is killed.

use std::sync::Mutex;

use aipm_client::Result;
use aipm_client::api::{OnProgress, StepResult, StepsProgress};
use tracing::Instrument;

use super::trail::Trail;
use crate::services::state::Call;
use crate::util::{internal_error, lock};

pub(super) struct Progress {
    listener: Option<OnProgress>,
    latest: Mutex<StepsProgress>,
}

impl Progress {
    pub(super) fn new(call: &Call) -> Self {
        Self { listener: call.on_progress.clone(), latest: Mutex::default() }
    }

    /// Between two steps.
    pub(super) fn report(&self, trail: &Trail<'_>, done: u32, result: Option<&StepResult>) {
        let bookmark = trail.bookmark(done).to_text();
        let latest = StepsProgress { done, result: None, acting: false, bookmark };
        self.tell(StepsProgress { result: result.cloned(), ..latest.clone() });
        *lock(&self.latest) = latest;
    }

    /// Runs the step's action. A cancel must not leave a field half typed, so it stops the list
    /// only after this.
    pub(super) async fn act<T: Send + 'static>(
        &self,
        action: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        lock(&self.latest).acting = true;
        self.tell(lock(&self.latest).clone());
        // The engine has one thread, so the new task starts only when that has been sent.
        tokio::spawn(action.in_current_span()).await.unwrap_or_else(|_| Err(internal_error()))
    }

    pub(super) fn is_acting(&self) -> bool {
        lock(&self.latest).acting
    }

    fn tell(&self, progress: StepsProgress) {
        if let Some(OnProgress(listener)) = &self.listener {
            listener(progress);
        }
    }
}

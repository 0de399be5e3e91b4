//! Asks whether the screen is locked, once for all the samples that are due together.

use std::{sync::Arc, time::Instant};

use desktop_session::ScreenLock;
use tokio::sync::Mutex;

use crate::{Error, Result, off_thread};

pub(super) struct LockCheck(Arc<Mutex<State>>);

struct State {
    lock: ScreenLock,
    /// When the last question was put, and its answer.
    last: Option<(Instant, Result<()>)>,
}

impl LockCheck {
    pub(super) fn new(lock: ScreenLock) -> Self {
        Self(Arc::new(Mutex::new(State { lock, last: None })))
    }

    /// The answer is never older than this call.
    pub(super) async fn run(&self) -> Result<()> {
        let called = Instant::now();
        let mut state = self.0.clone().lock_owned().await;
        if let Some((_, answer)) = state.last.as_ref().filter(|(asked, _)| *asked > called) {
            return answer.clone();
        }
        off_thread(move || {
            let asked = Instant::now();
            let answer = state.lock.check().map_err(Error::from_session);
            state.last = Some((asked, answer.clone()));
            answer
        })
        .await?
    }
}

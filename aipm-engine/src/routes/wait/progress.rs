//! One wait, as its conditions see it.

use std::sync::Mutex;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Result, Until};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::routes::state::Call;
use crate::util::sync::lock;

pub(super) struct Wait {
    pub(super) call: Call,
    pub(super) until: Until,
    /// What the reply says if no condition comes to hold.
    so_far: Mutex<Waited>,
    /// Set when another condition holds, and the window is to be read one last time.
    pub(super) ending: watch::Sender<bool>,
}

impl Wait {
    pub(super) fn new(call: Call, until: Until) -> Self {
        Self { call, until, so_far: Mutex::default(), ending: watch::Sender::new(false) }
    }

    pub(super) fn report(&self, update: impl FnOnce(&mut Waited)) {
        update(&mut lock(&self.so_far));
    }

    pub(super) fn so_far(&self) -> Waited {
        lock(&self.so_far).clone()
    }
}

pub(super) fn met(condition: Condition, mut waited: Waited) -> Result<Waited> {
    (waited.satisfied, waited.condition) = (true, Some(condition));
    Ok(waited)
}

/// Returns at the next signal, or after `at_most` for the changes that send none.
pub(super) async fn next_signal<T>(signals: &mut watch::Receiver<T>, at_most: Duration) {
    let _ = timeout(at_most, signals.changed()).await;
}

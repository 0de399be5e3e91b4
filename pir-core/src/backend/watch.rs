use std::{fmt, sync::Arc};

use tokio::sync::watch;

/// Where a [`Backend`](super::Backend) reports that something was drawn in a watched area.
#[derive(Clone, Debug)]
pub struct Damage(Arc<watch::Sender<bool>>);

impl Damage {
    pub(crate) fn new() -> Self {
        Self(Arc::new(watch::Sender::new(false)))
    }

    /// Asks for a sample soon. It is cheap, never blocks, and may be called from any thread, more
    /// often than is needed.
    pub fn report(&self) {
        self.0.send_if_modified(|pending| !std::mem::replace(pending, true));
    }

    /// Whether a report has yet to be followed by a capture.
    pub(crate) fn is_pending(&self) -> bool {
        *self.0.borrow()
    }

    pub(crate) fn clear(&self) {
        self.0.send_replace(false);
    }

    pub(crate) async fn reported(&self) {
        // It cannot fail: `self` is the sender.
        let _ = self.0.subscribe().wait_for(|&pending| pending).await;
    }
}

/// Keeps a [`Backend::watch`](super::Backend::watch) going.
pub struct Watch {
    _guard: Box<dyn Send + Sync>,
}

impl Watch {
    /// `guard` is dropped when the wait ends, and should end the watching then.
    pub fn new(guard: impl Send + Sync + 'static) -> Self {
        Self { _guard: Box::new(guard) }
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

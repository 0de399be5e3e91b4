//! Stopping without harm to the other agents, whose work goes on with the next engine.

use std::path::Path;
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::http::OpenActions;
use crate::platform::Clipboard;
use crate::services::State;
use crate::store::{folder, handover};
use crate::util::Deadline;

/// For other programs' actions that are under way. Most end within a tenth of a second.
const ACTIONS_TIMEOUT: Duration = Duration::from_secs(10);
/// For a request whose connection has just been accepted to arrive, and be refused in words.
const ARRIVAL_TIME: Duration = Duration::from_millis(10);
/// For an engine that stands by to take the lock, and then the clipboard.
const HEIR_TIMEOUT: Duration = Duration::from_millis(200);
const CLIPBOARD_TIMEOUT: Duration = Duration::from_secs(2);

/// Lets other programs' actions finish, and begins no more. Their lists end between two steps.
pub(super) async fn finish_actions<T>(state: &State, server: JoinHandle<T>, open: &OpenActions) {
    state.turns.close();
    let finished = async {
        open.closed().await;
        server.abort();
        sleep(ARRIVAL_TIME).await;
        open.closed().await;
    };
    let _ = timeout(ACTIONS_TIMEOUT, finished).await;
}

/// Calls `unlock`, and keeps the clipboard's contents alive until the next engine has them. It blocks.
pub(super) fn leave(data_dir: &Path, clipboard: &dyn Clipboard, unlock: impl FnOnce()) {
    let offer = clipboard.is_held().then(|| handover::offer_clipboard(data_dir)).flatten();
    unlock();
    if offer.is_none() {
        return;
    }
    let mut heir = Deadline::after(HEIR_TIMEOUT);
    while !folder::is_served(data_dir) {
        if !heir.pause_blocking() {
            return;
        }
    }
    let mut taken = Deadline::after(CLIPBOARD_TIMEOUT);
    while clipboard.is_held() && taken.pause_blocking() {}
}

/// The other half of [`leave`].
pub(super) async fn inherit(data_dir: &Path, clipboard: &dyn Clipboard) {
    if handover::is_clipboard_offered(data_dir)
        && let Err(error) = clipboard.take_over().await
    {
        tracing::warn!(error = error.code(), "the last engine's clipboard was lost");
    }
}

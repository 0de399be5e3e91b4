//! An app may report late, so an action waits until the tree shows the one before it.

use std::sync::Arc;

use aipm_client::Result;
use tokio::time::{Instant, timeout_at};

use super::ActionContext;
use super::timeouts::SHORT_TIMEOUT;
use crate::model::{Element, Tree};
use crate::platform::{Scope, Snapshot};
use crate::ui::window::{AccessibleWindow, LastAction};
use crate::util::Deadline;

/// The window as it is after the last action, if finding that out took a snapshot.
pub(super) async fn settle(
    context: &ActionContext,
    last: Option<&LastAction>,
) -> Result<Option<Arc<Snapshot>>> {
    let Some(last) = last else { return Ok(context.snapshot.get().cloned()) };
    settle_after(context.accessible().await?, last).await
}

pub(super) async fn settle_after(
    window: &AccessibleWindow,
    last: &LastAction,
) -> Result<Option<Arc<Snapshot>>> {
    if Instant::now() >= last.deadline {
        return Ok(None);
    }
    let mut changes = window.changes().await?;
    loop {
        changes.mark_unchanged();
        let snapshot = window.snapshot(Scope::Window).await?;
        if last.shows_in(&snapshot.tree) {
            return Ok(Some(snapshot));
        }
        if timeout_at(last.deadline, changes.changed()).await.is_err()
            || Instant::now() >= last.deadline
        {
            return Ok(None);
        }
    }
}

/// Keeps keys or a drag from overtaking a click. With `needs_tree`, also waits out earlier input.
pub(super) async fn settle_before_input(context: &ActionContext, needs_tree: bool) -> Result<()> {
    if let Some(app) = context.desktop.known_app(&context.window) {
        let last = app.last_action.lock().await;
        let is_pending =
            |it: &&LastAction| Instant::now() < it.deadline && (needs_tree || !it.is_real_input);
        settle(context, last.as_ref().filter(is_pending)).await?;
    }
    Ok(())
}

/// A form enables its default button a moment after it has its text, and ignores Enter until then.
/// `before` is the window without that text.
pub(super) async fn settle_before_enter(window: &AccessibleWindow, before: &Tree) -> Result<()> {
    let is_greyed = |it: &&Element| it.traits.is_default && it.states.disabled && !it.is_closed();
    let Some(button) = before.elements().find(is_greyed) else { return Ok(()) };
    let is_enabled = || async {
        Ok(window.app.element(&button.node).await?.is_none_or(|now| !now.states.disabled))
    };
    Deadline::after(SHORT_TIMEOUT).until(is_enabled).await.map(drop)
}

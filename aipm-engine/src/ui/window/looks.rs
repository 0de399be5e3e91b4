//! The snapshots that one answer takes. Nearly always that is one.

use std::sync::Arc;

use aipm_client::Result;

use super::AccessibleWindow;
use crate::platform::{Kept, Scope, Snapshot};

/// A window that reorders itself all the time is given as it was a moment ago.
const MAX_REORDERS: u8 = 2;

pub(crate) struct Looks<'a> {
    window: &'a AccessibleWindow,
    scope: Scope,
    /// Whether the part in view of a very large window may be enough.
    is_quick: bool,
    reorders: u8,
}

impl<'a> Looks<'a> {
    pub(crate) fn new(window: &'a AccessibleWindow, scope: Scope, is_quick: bool) -> Self {
        Self { window, scope, is_quick, reorders: 0 }
    }

    pub(crate) async fn next(&self) -> Result<Arc<Snapshot>> {
        match self.is_quick {
            true => self.window.quick_snapshot(self.scope).await,
            false => self.window.snapshot(self.scope).await,
        }
    }

    /// Whether to answer from this snapshot, with these elements. `is_in_view` says that what was
    /// asked for is in view.
    pub(crate) async fn will_do(
        &mut self,
        snapshot: &Snapshot,
        ids: &[usize],
        is_in_view: bool,
    ) -> Result<bool> {
        let Some(kept) = snapshot.kept else { return Ok(true) };
        if kept == Kept::Growing && !is_in_view && std::mem::take(&mut self.is_quick) {
            return Ok(false);
        }
        self.reorders += 1;
        Ok(self.reorders > MAX_REORDERS
            || self.window.app.confirm_order(&snapshot.tree, ids).await?)
    }
}

//! Which dialogs a list may enter. One that nobody expected stops it, since a step's "OK" may have
//! been meant for another.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::OpenedWindow;
use aipm_client::{Error, ErrorKind, Result};
use tokio::time::Instant;

use crate::model::Role;
use crate::platform::{Snapshot, Window};
use crate::ui::{
    AccessibleWindow, Desktop, Dialog, Windows, describe_dialog, dialog_says, snapshot_for_dialogs,
};

/// For how long after an action any dialog is taken to be its effect.
const OPENING_TIME: Duration = Duration::from_secs(1);
/// The same after an item whose name ends in an ellipsis, which promises a dialog.
pub(super) const PROMISED_OPENING_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Doorway {
    /// The last action, if it may open a dialog.
    pub(super) opener: Option<Opener>,
    /// The dialog that stopped the list.
    pub(super) surprise: Option<Dialog>,
    /// The title of a dialog that was entered although it came late, which the reply must tell.
    pub(super) late: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Opener {
    pub(super) until: Instant,
    /// Whether the windows were looked at since.
    was_checked: bool,
}

/// What a step looks for, as far as that makes a dialog expected.
#[derive(Clone, Copy, Default)]
pub(super) struct Expectation<'a> {
    /// A text by which it names a dialog.
    pub(super) words: Option<&'a str>,
    /// Whether what it needs was nowhere at the last look, and so is yet to open.
    pub(super) is_missing: bool,
}

/// A window that a step may mean.
pub(super) struct Entered {
    pub(super) window: Window,
    /// `None` when it cannot be read.
    pub(super) accessible: Option<AccessibleWindow>,
    pub(super) snapshot: Option<Arc<Snapshot>>,
}

impl Opener {
    pub(super) fn new(promises_dialog: bool) -> Self {
        let time = if promises_dialog { PROMISED_OPENING_TIME } else { OPENING_TIME };
        Self { until: Instant::now() + time, was_checked: false }
    }

    /// Whether a dialog that is first seen now is its effect.
    pub(super) fn is_recent(self) -> bool {
        !self.was_checked || Instant::now() < self.until
    }
}

impl Doorway {
    /// Those of `windows` that a step may mean.
    pub(super) async fn enter(
        &mut self,
        desktop: &Desktop,
        (windows, all): (Vec<Window>, &Windows),
        expected: Expectation<'_>,
    ) -> Result<Vec<Entered>> {
        let known = &desktop.known_dialogs;
        let is_recent = self.opener.is_some_and(Opener::is_recent);
        let mut entered = Vec::new();
        for window in windows {
            let accessible = desktop.open(&window, all).await.ok();
            let mut next = Entered { window, accessible, snapshot: None };
            let (hwnd, outer) = (next.window.hwnd, Dialog::window(next.window.hwnd));
            if !known.has(&outer) {
                if !self.admits(&next, &outer, is_recent, expected).await {
                    match next.is_dialog().await {
                        true => return Err(self.stop(&next, outer).await),
                        false => continue,
                    }
                }
                known.add(outer);
            }
            // The step's own route says what is wrong with a window that cannot be read.
            if let Some(accessible) = &next.accessible {
                next.snapshot = snapshot_for_dialogs(accessible).await.unwrap_or_default();
            }
            match next.snapshot.as_ref().map(|snapshot| Dialog::inside(hwnd, &snapshot.tree)) {
                Some(Some(inner)) if !known.has(&inner) => {
                    if !self.admits(&next, &inner, is_recent, expected).await {
                        return Err(self.stop(&next, inner).await);
                    }
                    known.add(inner);
                }
                Some(None) => known.forget_inside(hwnd),
                _ => {}
            }
            entered.push(next);
        }
        self.opener.iter_mut().for_each(|opener| opener.was_checked = true);
        Ok(entered)
    }

    async fn admits(
        &mut self,
        window: &Entered,
        dialog: &Dialog,
        is_recent: bool,
        expected: Expectation<'_>,
    ) -> bool {
        if is_recent {
            return true;
        }
        if let Some((words, accessible)) = expected.words.zip(window.accessible.as_ref())
            && dialog_says(accessible, dialog, words).await.unwrap_or(false)
        {
            return true;
        }
        let is_late = self.opener.is_some() && expected.is_missing;
        if is_late {
            self.late = Some(window.describe(dialog).await.title);
        }
        is_late
    }

    async fn stop(&mut self, window: &Entered, dialog: Dialog) -> Error {
        let shown = window.describe(&dialog).await;
        self.surprise = Some(dialog);
        let message = format!("a dialog that no step opened is in the way: {:?}", shown.title);
        Error::new(ErrorKind::TargetCovered, message)
            .with_next_action(
                "Read `dialog`. To answer it, act on an element_index from its outline, with its \
                 hwnd. Then send the remaining steps again.",
            )
            .with_detail("dialog", shown)
    }
}

impl Entered {
    /// Another document of the app is in nobody's way. One that cannot be read may be.
    async fn is_dialog(&self) -> bool {
        let Some(accessible) = self.accessible.as_ref().filter(|_| self.window.modal_for.is_none())
        else {
            return true;
        };
        let frame = accessible.frame().await;
        frame.is_ok_and(|frame| frame.states.modal || frame.role == Role::Dialog)
    }

    async fn describe(&self, dialog: &Dialog) -> OpenedWindow {
        let Window { hwnd, title, .. } = &self.window;
        let described = match &self.accessible {
            Some(accessible) => describe_dialog(accessible, dialog).await.ok(),
            None => None,
        };
        described.unwrap_or_else(|| make!(OpenedWindow { hwnd: *hwnd, title: title.clone() }))
    }
}

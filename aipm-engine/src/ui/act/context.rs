//! A window that may be acted on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use aipm_client::{Error, ErrorKind, Rect, Remedy, Result};
use tokio::sync::OnceCell;

use crate::model::{Element, Role};
use crate::platform::{Action, Answer, Permit, Scope, Snapshot, Window};
use crate::ui::turns::InputTurn;
use crate::ui::window::{AccessibleWindow, Desktop, Windows};

/// All that one action works with. It takes a permit, so only the gate makes one.
#[derive(Debug)]
pub(crate) struct ActionContext {
    pub(super) desktop: Arc<Desktop>,
    pub(super) permit: Permit,
    pub(crate) window: Window,
    /// All windows, as they were when the action was allowed.
    pub(super) windows: Windows,
    pub(super) turn: Arc<InputTurn>,
    /// Whether its app has devices of the engine's own.
    pub(super) has_own_devices: bool,
    has_sent: AtomicBool,
    /// The window that the element was chosen in.
    pub(super) chosen_in: Arc<OnceLock<Arc<Snapshot>>>,
    accessible: OnceCell<Result<AccessibleWindow>>,
    /// The window before the action, where observing has read it, for choosing to use too.
    pub(super) snapshot: OnceCell<Arc<Snapshot>>,
}

impl ActionContext {
    pub(crate) fn new(
        desktop: Arc<Desktop>,
        permit: Permit,
        window: Window,
        windows: Windows,
    ) -> Self {
        let (turn, has_own_devices, has_sent, chosen_in, accessible, snapshot) = Default::default();
        Self {
            desktop,
            permit,
            window,
            windows,
            turn,
            has_own_devices,
            has_sent,
            chosen_in,
            accessible,
            snapshot,
        }
    }

    /// Makes it part of a request's turn, and keeps what it opens from taking the person's focus.
    pub(crate) async fn beside_the_person(self, turn: Arc<InputTurn>) -> Result<Self> {
        turn.check_not_cut()?;
        let Self { desktop, permit, window, windows, .. } = &self;
        let has_own_devices = desktop.turns.shield(permit, Some(window), &windows.open).await;
        Ok(Self { turn, has_own_devices, ..self })
    }

    pub(crate) async fn accessible(&self) -> Result<&AccessibleWindow> {
        let open = || self.desktop.open(&self.window, &self.windows);
        let accessible = self.accessible.get_or_init(open).await.as_ref().map_err(Error::clone)?;
        if accessible.is_guess {
            let message = "this window cannot be told from its twin for certain";
            return Err(Error::new(ErrorKind::Ambiguous, message)
                .with_remedy(Remedy::Focus, "Bring it to the front once. Then try again."));
        }
        Ok(accessible)
    }

    /// Asks the app to act on an element of this window.
    pub(super) async fn ask(&self, element: &Element, action: Action) -> Result<Answer> {
        let is_input = action.is_input() && element.role != Role::ScrollBar;
        let answer = self.accessible().await?.app.perform(&self.permit, element, action).await;
        // An app that did not answer may yet obey.
        if is_input && answer.as_ref().map_or(true, |answer| answer.is_accepted()) {
            self.note_sent(true);
        }
        answer
    }

    /// Notes that input has reached the app, or with `false` that it was undone.
    pub(super) fn note_sent(&self, has_sent: bool) {
        self.has_sent.store(has_sent, Ordering::Relaxed);
    }

    /// Whether the app may no longer be as it was.
    pub(crate) fn has_sent(&self) -> bool {
        self.has_sent.load(Ordering::Relaxed)
    }

    /// Where the window is on the screen.
    pub(crate) fn area(&self) -> Result<Rect> {
        let message = "this desktop does not say where windows are";
        self.window.rect.ok_or_else(|| Error::new(ErrorKind::Unsupported, message))
    }

    pub(super) fn check_is_apps_window(&self) -> Result<()> {
        if !self.window.is_shell {
            return Ok(());
        }
        let message = "the desktop's panels cannot be raised, moved or closed";
        Err(Error::new(ErrorKind::Unsupported, message)
            .with_remedy(Remedy::Act, "Click a button to open a menu. The key escape closes it."))
    }

    /// Whether it is the desktop's panels, with a prompt for a password among them.
    pub(crate) async fn is_shell_asking_for_password(&self) -> Result<bool> {
        if !self.window.is_shell {
            return Ok(false);
        }
        let snapshot = self.accessible().await?.snapshot(Scope::Window).await?;
        Ok(snapshot.tree.elements().any(|element| element.states.password && !element.is_closed()))
    }

    /// Whether it is known to have the person's keyboard.
    pub(super) async fn is_in_front(&self) -> bool {
        self.desktop.platform.windows.has_keyboard(self.window.hwnd).await.unwrap_or(false)
    }

    /// Whether real input can be had without taking the person's focus.
    pub(super) async fn has_input_at_hand(&self) -> bool {
        self.has_own_devices && self.window.is_shown() || self.is_in_front().await
    }

    pub(crate) async fn is_file_chooser(&self) -> bool {
        let Ok(window) = self.accessible().await else { return false };
        window.is_file_chooser().await
    }

    /// For an action that can also do without accessibility.
    pub(super) async fn accessible_if_any(&self) -> Result<Option<&AccessibleWindow>> {
        use ErrorKind::{Ambiguous, NoAccessibility};
        match self.accessible().await {
            Err(error) if matches!(error.kind(), NoAccessibility | Ambiguous) => Ok(None),
            found => found.map(Some),
        }
    }
}

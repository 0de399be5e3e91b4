//! The real keyboard and pointer, which go wherever the focus or the pointer is.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Point, Remedy, Result};

use super::{ActionContext, Attempt};
use crate::model::Chord;
use crate::platform::{Press, Wheel};
use crate::ui::turns::Hands;
use crate::ui::window::{LastAction, check_not_blocked};
use crate::util::lock;

/// The person's keys cannot be told from ours while we type. So beside a person at work, a long text
/// goes in parts, with gaps that are long enough to hear one.
const KEYS_AT_ONCE: usize = 80;
const LISTENING_GAP: Duration = Duration::from_millis(250);

/// The devices, held for an action's window. All real input begins with [`acquire`](Self::acquire).
pub(super) struct RealInput<'a> {
    pub(super) context: &'a ActionContext,
    hands: Hands,
}

impl<'a> RealInput<'a> {
    /// Waits for the action's turn, and gives its window the keyboard.
    pub(super) async fn acquire(context: &'a ActionContext) -> Result<Self> {
        Self::take(context, context.has_own_devices).await
    }

    /// For a drag, whose drop goes to whatever is on top.
    pub(super) async fn acquire_in_front(context: &'a ActionContext) -> Result<Self> {
        Self::take(context, false).await
    }

    async fn take(context: &'a ActionContext, may_be_own: bool) -> Result<Self> {
        let ActionContext { desktop, permit, window, turn, .. } = context;
        if !context.is_in_front().await {
            check_may_have_keyboard(context).await?;
        }
        let hands = desktop.turns.take(turn, permit, window, may_be_own).await?;
        if (hands.have_moved || hands.device.is_new())
            && let Some(window) = context.accessible_if_any().await?
        {
            // One turn of its loop to ask for the devices or the focus, and one to be given them.
            window.app.ping().await?;
            window.app.ping().await?;
        }
        Ok(Self { context, hands })
    }

    /// Whether a press reaches the window through other windows.
    pub(super) fn pierces(&self) -> bool {
        self.hands.are_own
    }

    /// Those of the chords for which the keyboard has no key.
    pub(super) async fn lacking(&self, chords: Vec<Chord>) -> Result<Vec<Chord>> {
        self.hands.device.lacking(chords).await
    }

    pub(super) async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        if self.context.window.is_shell && !self.context.is_in_front().await {
            let message = "nothing of the panels is open, so no key was sent";
            return Err(Error::new(ErrorKind::NotInForeground, message)
                .with_remedy(Remedy::Act, "Click one of their buttons first."));
        }
        let must_listen = chords.len() > KEYS_AT_ONCE
            && !self.hands.are_own
            && self.context.desktop.turns.person_is_at_work().await;
        if !must_listen {
            return self.make(self.hands.device.press(chords)).await;
        }
        for (nth, part) in chords.chunks(KEYS_AT_ONCE).enumerate() {
            tokio::time::sleep(LISTENING_GAP * u32::from(nth > 0)).await;
            self.make(self.hands.device.press(part.into())).await.map_err(|error| {
                let (cause, done, all) = (error.message(), nth * KEYS_AT_ONCE, chords.len());
                Error::new(
                    error.kind(),
                    format!("{done} of {all} keys were typed, and then {cause}"),
                )
                .with_advice_of(&error)
            })?;
        }
        Ok(())
    }

    pub(super) async fn click(&self, point: Point, press: Press) -> Result<()> {
        self.make(self.hands.device.click(point, press)).await
    }

    pub(super) async fn hover(&self, point: Point) -> Result<()> {
        self.make_quietly(self.hands.device.hover(point)).await
    }

    pub(super) async fn turn_wheel(&self, point: Point, wheel: Wheel, notches: u32) -> Result<()> {
        self.make(self.hands.device.turn_wheel(point, wheel, notches)).await
    }

    pub(super) async fn drag(
        &self,
        from: Point,
        to: Point,
        steps: u32,
        hold: Duration,
    ) -> Result<()> {
        self.make(self.hands.device.drag(from, to, steps, hold)).await
    }

    async fn make(&self, gesture: impl Future<Output = Result<()>>) -> Result<()> {
        let made = self.make_quietly(gesture).await;
        if made.as_ref().err().is_none_or(Error::input_sent) {
            self.context.note_sent(true);
        }
        made
    }

    /// For a gesture that leaves the app as it was.
    async fn make_quietly(&self, gesture: impl Future<Output = Result<()>>) -> Result<()> {
        self.context.desktop.turns.make(&self.context.turn, &self.hands, gesture).await
    }

    /// Ends an action that has no element, such as a key or a drag, and notes it for the next.
    pub(super) async fn finish(self) {
        let context = self.context;
        drop(self);
        if let Some(app) = context.desktop.known_app(&context.window) {
            let mut input = LastAction::new(app.reporting_delay(), None);
            input.is_real_input = true;
            lock(&app.shifts).note_action(None, true);
            *app.last_action.lock().await = Some(input);
        }
    }
}

/// An app passes the keys for a blocked window on to the dialog that blocks it.
async fn check_may_have_keyboard(context: &ActionContext) -> Result<()> {
    if let Some(window) = context.accessible_if_any().await? {
        return check_not_blocked(window).await;
    }
    let is_blocked =
        context.windows.open.iter().any(|it| it.modal_for == Some(context.window.hwnd));
    match is_blocked {
        true => Err(Error::new(ErrorKind::TargetCovered, "the window is behind a modal dialog")
            .with_remedy(Remedy::ListWindows, "Find the dialog's hwnd. Answer it first.")),
        false => Ok(()),
    }
}

/// Lets another way be tried if the desktop has no real input, or the point was covered. Both are
/// found out before anything is pressed.
pub(super) fn decline_if_unsent(error: Error) -> Result<Attempt> {
    match error.kind() {
        ErrorKind::TargetCovered | ErrorKind::Unsupported => Ok(Attempt::Declined(error)),
        _ => Err(error),
    }
}

//! The real keyboard and pointer, which go wherever the focus or the pointer is.

use std::ops::Deref;

use aipm_client::{Error, ErrorKind, Result};

use super::timeouts::FOCUS_TIMEOUT;
use super::{ActionContext, Attempt};
use crate::platform::InputDevice;
use crate::ui::window::LastAction;
use crate::util::{Deadline, lock};

/// The devices, held for an action's window. All real input begins with [`acquire`](Self::acquire).
pub(super) struct RealInput<'a> {
    pub(super) context: &'a ActionContext,
    device: Box<dyn InputDevice>,
    _turn: tokio::sync::MutexGuard<'a, ()>,
}

impl<'a> RealInput<'a> {
    /// Waits until no other action has the devices, and refuses a window that is not in front.
    pub(super) async fn acquire(context: &'a ActionContext) -> Result<Self> {
        let input = &context.desktop.platform.input;
        if let Err(behind) = context.check_in_front().await {
            // What is in front may be the dialog that an earlier action raised.
            return Err(input.name().await.err().filter(Error::is_denied).unwrap_or(behind));
        }
        let _turn = context.desktop.input_turn.lock().await;
        let device = input.acquire(&context.permit, context.window.hwnd).await?;
        if device.is_new() {
            // A consent dialog gives the keyboard back as it closes.
            Deadline::after(FOCUS_TIMEOUT).until(|| context.has_keyboard()).await?;
            if let Some(window) = context.accessible_if_any().await? {
                // One turn of its loop to ask for the new devices, and one to be given them.
                window.app.ping().await?;
                window.app.ping().await?;
            }
        }
        // Another action may have had the devices meanwhile.
        context.check_in_front().await.map(|()| Self { context, device, _turn })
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

impl Deref for RealInput<'_> {
    type Target = dyn InputDevice;

    fn deref(&self) -> &Self::Target {
        &*self.device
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

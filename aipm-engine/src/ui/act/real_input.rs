//! The real keyboard and pointer, which go wherever the focus or the pointer is.

use std::ops::Deref;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::means::Attempt;
use super::timeouts::FOCUS_TIMEOUT;
use crate::platform::InputDevice;
use crate::util::deadline::Deadline;

/// The devices, held for an action's window. All real input begins with [`acquire`](Self::acquire).
pub(super) struct RealInput<'a> {
    pub(super) context: &'a ActionContext,
    device: Box<dyn InputDevice>,
}

impl<'a> RealInput<'a> {
    /// Waits until no other action has the devices, and refuses a window that is not in front.
    pub(super) async fn acquire(context: &'a ActionContext) -> Result<Self> {
        let input = &context.desktop.platform.input;
        if let Err(behind) = context.check_in_front().await {
            // What is in front may be the dialog that an earlier action raised.
            return Err(input.name().await.err().filter(Error::is_denied).unwrap_or(behind));
        }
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
        context.check_in_front().await.map(|()| Self { context, device })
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

//! What an app has shown that it cannot answer in time, so that it is not asked that again.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use super::failures::{Failure, retried};
use crate::platform::win32::desktop::window_handle::Handle;

#[derive(Debug, Default)]
pub(super) struct SlowCalls {
    /// The frames whose tree did not come in one call.
    large: RefCell<HashSet<Handle>>,
    /// A dialog that runs within a click of ours, and whether a call has timed out since it opened.
    dialog: Cell<Option<(Handle, bool)>>,
}

impl SlowCalls {
    /// Asks for much of a frame at once, unless that has timed out before.
    pub(super) fn in_bulk<T>(
        &self,
        frame: Handle,
        call: impl FnMut() -> windows::core::Result<T>,
    ) -> Option<T> {
        let outcome = (!self.is_large(frame)).then(|| retried(call))?;
        if matches!(outcome, Err(Failure::TimedOut)) {
            let mut large = self.large.borrow_mut();
            large.retain(|it| it.exists());
            large.insert(frame);
        }
        outcome.ok()
    }

    pub(super) fn is_large(&self, frame: Handle) -> bool {
        self.large.borrow().contains(&frame)
    }

    pub(super) fn note_dialog_in_click(&self, dialog: Handle) {
        self.dialog.set(Some((dialog, false)));
    }

    /// Says whether such a dialog explains it.
    pub(super) fn note_timeout(&self) -> bool {
        self.dialog.update(|it| it.map(|(dialog, _)| (dialog, true)));
        self.is_blocked()
    }

    /// Whether the app takes no call of UI Automation until that dialog closes.
    pub(super) fn is_blocked(&self) -> bool {
        self.dialog.get().is_some_and(|(dialog, timed_out)| timed_out && dialog.is_visible())
    }
}

/// Wine's calls never time out, so their answers are made up.
#[cfg(test)]
mod tests {
    use aipm_client::Hwnd;
    use windows::Win32::Foundation::E_FAIL;
    use windows::Win32::UI::Accessibility::UIA_E_TIMEOUT;
    use windows::core::HRESULT;

    use super::*;
    use crate::platform::win32::desktop::window_handle::{TEST_WINDOWS, test_window};
    use crate::util::lock;

    #[test]
    fn a_window_that_timed_out_is_not_asked_in_bulk_again() {
        let (slow, [large, other]) = (SlowCalls::default(), [1, 2].map(|it| Handle::of(Hwnd(it))));
        assert_eq!(slow.in_bulk(other, || E_FAIL.ok()), None);
        assert_eq!(slow.in_bulk(large, || HRESULT(UIA_E_TIMEOUT.cast_signed()).ok()), None);
        assert_eq!([large, other].map(|it| slow.in_bulk(it, || Ok(()))), [None, Some(())]);
    }

    #[test]
    fn an_app_is_blocked_from_a_timeout_until_the_dialog_closes() {
        let _turn = lock(&TEST_WINDOWS);
        let (slow, dialog) = (SlowCalls::default(), test_window());
        assert!(!slow.note_timeout());
        slow.note_dialog_in_click(dialog);
        assert!(!slow.is_blocked() && slow.note_timeout() && slow.is_blocked());
        dialog.send(windows::Win32::UI::WindowsAndMessaging::WM_CLOSE, 0, 0).unwrap();
        assert!(!slow.is_blocked());
    }
}

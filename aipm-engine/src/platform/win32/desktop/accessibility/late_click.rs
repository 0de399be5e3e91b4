//! Waits for a click through UI Automation, which an app may not answer until a dialog has closed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use aipm_client::Result;
use desktop_session::win32::in_physical_pixels;

use super::failures::{Failure, answered_with};
use crate::platform::win32::desktop::com_thread::with_com;
use crate::platform::win32::desktop::errors::hung;
use crate::platform::win32::desktop::stack;
use crate::platform::win32::desktop::window_handle::Handle;
use crate::util::Deadline;

/// A click that has not returned after this long may be running a modal dialog.
const INTERVAL: Duration = Duration::from_millis(300);
const TIMEOUT: Duration = Duration::from_secs(6);

#[derive(Debug, PartialEq)]
pub(super) enum Click {
    Made,
    /// It has not returned, and this window has opened.
    RunsDialog(Handle),
    Refused,
}

/// Makes the call on a thread of its own. It says whether the element has the pattern.
pub(super) fn make_click(
    frame: Handle,
    call: impl FnOnce() -> windows::core::Result<bool> + Send + 'static,
) -> Result<Click> {
    let pid = frame.pid();
    let shown =
        || Handle::top_level().filter(|&it| it.pid() == pid && stack::surface(it).is_some());
    let (before, (done, outcome)) = (Vec::from_iter(shown()), mpsc::channel());
    let work = move || _ = done.send(call().map_err(Failure::from));
    std::thread::spawn(|| with_com(|| in_physical_pixels(work)));
    let deadline = Deadline::after(TIMEOUT);
    let error = loop {
        match outcome.recv_timeout(INTERVAL) {
            Ok(Ok(false) | Err(Failure::Unsupported)) => return Ok(Click::Refused),
            // An element may vanish as it is clicked, as Close does.
            Ok(Ok(true) | Err(Failure::Gone)) => return Ok(Click::Made),
            _ if !frame.is_visible() => return Ok(Click::Made),
            Ok(Err(Failure::Other(code))) => break answered_with(code),
            Err(RecvTimeoutError::Timeout) if !deadline.left().is_zero() => {}
            _ => break hung(),
        }
        // Another program may be showing the dialog that disables the frame.
        let opened = shown().find(|it| !before.contains(it));
        if let Some(dialog) = opened.or((!frame.is_enabled()).then_some(frame)) {
            return Ok(Click::RunsDialog(dialog));
        }
    };
    Err(error.with_next_action("The click may still happen: look before you click again."))
}

/// Wine has no patterns, so a closure stands in for the app's handler.
#[cfg(test)]
mod tests {
    use aipm_client::ErrorKind;
    use windows::Win32::Foundation::E_FAIL;
    use windows::Win32::UI::Accessibility::UIA_E_ELEMENTNOTAVAILABLE;
    use windows::core::HRESULT;

    use super::*;
    use crate::platform::win32::desktop::window_handle::{TEST_WINDOWS, test_window};
    use crate::util::lock;

    #[test]
    fn a_late_click_counts_only_when_the_app_shows_it() {
        let _turn = lock(&TEST_WINDOWS);
        let frame = test_window();
        let fails_late = || {
            std::thread::sleep(2 * INTERVAL);
            Err(E_FAIL.into())
        };
        assert_eq!(make_click(frame, fails_late).unwrap_err().kind(), ErrorKind::Accessibility);
        let vanishes = || Err(HRESULT(UIA_E_ELEMENTNOTAVAILABLE.cast_signed()).into());
        assert_eq!(make_click(frame, vanishes).unwrap(), Click::Made);

        let (_answer, answered) = mpsc::channel::<()>();
        let asks = move || Ok(test_window().exists() && answered.recv().is_ok());
        assert!(matches!(make_click(frame, asks), Ok(Click::RunsDialog(it)) if it != frame));
    }
}

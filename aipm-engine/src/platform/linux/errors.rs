//! The ways in which a desktop lets the engine down.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};
use tokio::time::timeout;

use crate::util::blocking;

pub(super) const DISPLAY_TIMEOUT: Duration = Duration::from_millis(2500);

/// Runs a blocking call to a display server that may be frozen.
pub(super) async fn with_display_timeout<T: Send + 'static>(
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    timeout(DISPLAY_TIMEOUT, blocking(call)).await.unwrap_or_else(|_| Err(frozen()))
}

pub(super) fn desktop_error(error: impl Into<desktop_session::Error>) -> Error {
    use desktop_session::ErrorKind as Cause;
    let error = error.into();
    let (kind, next_action) = match error.kind() {
        Cause::TimedOut => return frozen(),
        Cause::Unsupported => {
            (ErrorKind::Unsupported, "Leave the window as it is, or ask the person to do it.")
        }
        Cause::ConsentNeeded => (
            ErrorKind::ConsentNeeded,
            "Ask the person to run `aipm setup`, or to answer the desktop's dialog if it is open.",
        ),
        Cause::ConsentRefused => (
            ErrorKind::ConsentRefused,
            "Ask the person to run `aipm setup` if the task needs real input.",
        ),
        Cause::Locked => (ErrorKind::NotInForeground, "Try again when the person is back."),
        Cause::NoWindowManager => {
            (ErrorKind::NoDesktop, "Ask the person to run a window manager that supports EWMH.")
        }
        _ => return no_desktop(error),
    };
    Error::new(kind, error.to_string()).with_next_action(next_action)
}

pub(super) fn no_desktop(cause: impl ToString) -> Error {
    Error::new(ErrorKind::NoDesktop, cause.to_string()).with_next_action(
        "Ask the person to pass DISPLAY or WAYLAND_DISPLAY, and DBUS_SESSION_BUS_ADDRESS, to this \
         server: `aipm doctor` on their desktop prints the configuration. Processes, files and \
         notes work without.",
    )
}

fn frozen() -> Error {
    Error::new(ErrorKind::AppTimeout, "the display server does not answer")
        .with_next_action("Try again later.")
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this desktop does not let the engine {what}"))
        .with_remedy(
            Remedy::Invoke,
            "Work its controls through accessibility. Or ask the person to do it.",
        )
}

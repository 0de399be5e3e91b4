//! The ways in which Windows and its apps let the engine down.

use aipm_client::{Error, ErrorKind, Remedy};

pub(super) fn hung() -> Error {
    Error::new(ErrorKind::AppTimeout, "the app does not answer")
}

pub(super) fn elevated() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "the app runs as administrator, and Windows lets no ordinary program read or work its windows",
    )
    .with_next_action("Ask the person to do this step, or to start the app without elevation.")
}

pub(super) fn blocked() -> Error {
    Error::new(ErrorKind::TargetCovered, "the window is behind a modal dialog")
        .with_remedy(Remedy::ListWindows, "Get the dialog's hwnd. Then answer it first.")
}

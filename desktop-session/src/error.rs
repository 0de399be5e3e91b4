use std::io;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the desktop could not be found or asked. The message never holds a window's title.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No desktop was found, several were, or the connection was lost. Connecting again may help.
    NoDesktop,
    /// The X display has no window manager that lists its windows.
    NoWindowManager,
    /// The display server refused a request, as it does for a window that has closed.
    Refused,
    /// The display server did not answer in time.
    TimedOut,
    /// This window system, or this window, cannot do what was asked.
    Unsupported,
    /// The person has yet to answer the desktop's consent dialog.
    ConsentNeeded,
    /// The person said no in that dialog.
    ConsentRefused,
    /// The screen is locked or blanked.
    Locked,
    /// A private desktop could not be started. The message says what is missing or went wrong.
    CannotStart,
}

impl Error {
    /// The class of failure, for programs to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error for a failed connection to `server`, a phrase such as "the compositor".
    pub fn connection(server: &str, cause: &io::Error) -> Self {
        match cause.kind() {
            // A socket reports its read timeout as `WouldBlock`.
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => {
                Self::new(ErrorKind::TimedOut, format!("{server} does not answer"))
            }
            _ => Self::new(ErrorKind::NoDesktop, format!("cannot reach {server}: {cause}")),
        }
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

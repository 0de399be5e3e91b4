use std::borrow::Cow;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it. It never holds anything from a frame.
///
/// # Example
///
/// ```
/// use pir_core::{ErrorKind, Region, Sensor, Settings};
///
/// let sensor = Sensor::new(Settings::default())?;
/// let error = sensor.define("bar", Region::rect(0, 0, 0, 26)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidArgument);
/// println!("{error}. {}", error.next_action());
/// # Ok::<(), pir_core::Error>(())
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    advice: Option<Cow<'static, str>>,
}

impl Error {
    /// An error whose `message` names the cause. For use in a [`Backend`](crate::backend::Backend).
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), advice: None }
    }

    /// Replaces the kind's usual next step with a more exact one.
    #[must_use]
    pub fn with_next_action(mut self, advice: impl Into<Cow<'static, str>>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    /// The class of failure, for programs to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the caller or the person at the screen can do about it, as a sentence.
    pub fn next_action(&self) -> &str {
        self.advice.as_deref().unwrap_or(self.kind.describe().1)
    }

    /// Not a `From`, which would make that error part of the public API.
    pub(crate) fn from_session(error: desktop_session::Error) -> Self {
        let kind = match error.kind() {
            desktop_session::ErrorKind::TimedOut => ErrorKind::TimedOut,
            desktop_session::ErrorKind::Refused => ErrorKind::CaptureFailed,
            desktop_session::ErrorKind::Unsupported => {
                return Self::new(ErrorKind::NotVisible, error.to_string()).with_next_action(
                    "Ask the person to click the window, or call `Sensor::install_extension`.",
                );
            }
            desktop_session::ErrorKind::Locked => {
                return Self::new(ErrorKind::NotVisible, error.to_string())
                    .with_next_action("Try again when the person is back.");
            }
            desktop_session::ErrorKind::CannotStart => {
                return Self::new(ErrorKind::NoDisplay, error.to_string())
                    .with_next_action("Ask the person to mend that, and then try again.");
            }
            _ => ErrorKind::NoDisplay,
        };
        Self::new(kind, error.to_string())
    }

    #[cfg(all(target_os = "linux", feature = "portal"))]
    pub(crate) fn from_portal(error: desktop_session::Error) -> Self {
        use desktop_session::ErrorKind as Kind;
        let new = |kind| Self::new(kind, error.to_string());
        match error.kind() {
            Kind::ConsentNeeded => new(ErrorKind::ConsentNeeded),
            Kind::ConsentRefused => new(ErrorKind::ConsentRefused),
            Kind::Unsupported | Kind::NoDesktop => {
                let message =
                    format!("{error}: capture needs the portal and PipeWire, or PIR_CAPTURE_CMD");
                Self::new(ErrorKind::Unsupported, message).with_next_action(
                    "Start PipeWire, install the desktop's xdg-desktop-portal package, and pass \
                     DBUS_SESSION_BUS_ADDRESS. Or set PIR_CAPTURE_CMD to a command that prints PPM.",
                )
            }
            _ => Self::from_session(error),
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, rectangle, id or option is outside what is accepted.
    InvalidArgument,
    /// A setting or the regions file is wrong.
    InvalidSetting,
    /// No region has that name.
    UnknownRegion,
    /// The region was defined again or removed while the call was using it.
    RegionReplaced,
    /// There is no desktop to look at, or the connection to it was lost.
    NoDisplay,
    /// This desktop or this build cannot do what was asked.
    Unsupported,
    /// The region lies on no output, its output is switched off, or the screen is locked.
    NotVisible,
    /// No window has that id.
    WindowGone,
    /// The desktop refused the capture.
    CaptureFailed,
    /// A configured command could not start, failed, or printed something unusable.
    CommandFailed,
    /// A frame is malformed or too large.
    BadFrame,
    /// A capture, a command or the person took too long. A wait that runs out is not an error.
    TimedOut,
    /// The person dismissed the selector.
    Cancelled,
    /// The desktop asks the person before it shares the screen, and they have yet to answer.
    ConsentNeeded,
    /// The person refused to share the screen, and is not asked again until
    /// [`Sensor::ask_consent`](crate::Sensor::ask_consent).
    ConsentRefused,
}

impl ErrorKind {
    /// A stable `snake_case` name, as `pir-mcp` reports it.
    pub fn code(self) -> &'static str {
        self.describe().0
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::InvalidArgument => ("invalid_argument", "Correct the value and try again."),
            Self::InvalidSetting => ("invalid_setting", "Correct the setting and start again."),
            Self::UnknownRegion => ("unknown_region", "Define it with `Sensor::define` first."),
            Self::RegionReplaced => {
                ("region_replaced", "Check `Sensor::regions`, then wait again.")
            }
            Self::NoDisplay => (
                "no_display",
                "Pass DISPLAY and XAUTHORITY (X11) or WAYLAND_DISPLAY and XDG_RUNTIME_DIR \
                 (Wayland) of a running desktop. `Sensor::setup` lists them.",
            ),
            Self::Unsupported => {
                ("unsupported", "Set PIR_CAPTURE_CMD to a command that prints binary PPM.")
            }
            Self::NotVisible => {
                ("not_visible", "Check the coordinates, or try again when the screen is on.")
            }
            Self::WindowGone => {
                ("window_gone", "Find the window's id and define the region again.")
            }
            Self::CaptureFailed => {
                ("capture_failed", "Try again. If it keeps failing, see what `Sensor::setup` says.")
            }
            Self::CommandFailed => {
                ("command_failed", "Run the command in a terminal to see why it fails.")
            }
            Self::BadFrame => {
                ("bad_frame", "Make the capture command print one binary PPM (P6) image.")
            }
            Self::TimedOut => ("timeout", "Try again, or raise PIR_CAPTURE_TIMEOUT_MS."),
            Self::Cancelled => ("cancelled", "Ask the person before showing the selector again."),
            Self::ConsentNeeded => (
                "consent_needed",
                "Ask the person to answer the desktop's screen sharing dialog, or \
                 call `Sensor::ask_consent`. Then try again.",
            ),
            Self::ConsentRefused => (
                "consent_refused",
                "If the person has changed their mind, call `Sensor::ask_consent`.",
            ),
        }
    }
}

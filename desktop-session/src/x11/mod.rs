//! A connection to the session's X server, for programs that send their own requests through
//! [`x11rb`]. Its errors convert to this crate's [`Error`].

mod auth;
mod stream;

use std::{io, time::Duration};

use x11rb::{
    connection::Connection as _,
    errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError},
    protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
    protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, Window},
    reexports::x11rb_protocol::parse_display::parse_display,
    rust_connection::{DefaultStream, RustConnection},
};

pub use self::stream::TimeoutStream;
use crate::{Error, ErrorKind, Result, Session};

/// The longest property that is read, in 32-bit words.
const MAX_PROPERTY_WORDS: u32 = 1 << 16;

/// An X connection whose requests fail when the server stops answering.
pub type Connection = RustConnection<TimeoutStream>;

pub(crate) type Cookie<'a, Reply> = x11rb::cookie::Cookie<'a, Connection, Reply>;

/// One screen of an X server.
#[derive(Debug)]
#[non_exhaustive]
pub struct Server {
    /// Takes any of `x11rb`'s requests.
    pub connection: Connection,
    /// The screen's index in the connection's setup.
    pub screen: usize,
    /// The screen's root window.
    pub root: Window,
}

impl Server {
    /// Connects to the session's `DISPLAY` with the cookie in its `XAUTHORITY`. No request on the
    /// connection waits longer than `timeout`.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or rejects the cookie.
    pub fn connect(session: &Session, timeout: Duration) -> Result<Self> {
        let display = session.get("DISPLAY").unwrap_or_default().to_string_lossy();
        Self::open(session, &display, timeout).map_err(|error| {
            let cause = match error {
                ConnectError::IoError(error) => error,
                other => io::Error::other(other.to_string().trim()),
            };
            Error::connection(&format!("the X server at DISPLAY={display}"), &cause)
        })
    }

    fn open(session: &Session, display: &str, timeout: Duration) -> Result<Self, ConnectError> {
        let display = parse_display(Some(display))?;
        // Only the first address: the next would be TCP, which a display such as `:0` does not mean.
        let address = display.connect_instruction().next().ok_or(ConnectError::UnknownError)?;
        let (stream, (family, host)) = DefaultStream::connect(&address)?;
        let (scheme, secret) = auth::find(session, family, &host, display.display);

        let (stream, screen) = (TimeoutStream { stream, timeout }, display.screen.into());
        let connection =
            Connection::connect_to_stream_with_auth_info(stream, screen, scheme, secret)?;
        let root = connection.setup().roots.get(screen).ok_or(ConnectError::InvalidScreen)?.root;
        Ok(Self { connection, screen, root })
    }

    /// The atom with this name, such as `_NET_WM_PING`.
    ///
    /// # Errors
    ///
    /// If the connection fails.
    pub fn atom(&self, name: &str) -> Result<Atom> {
        Ok(self.connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    /// A property that holds 32-bit values, or `None` if the window has no such property.
    ///
    /// # Errors
    ///
    /// If the window has closed, or the connection fails.
    pub fn property(&self, window: Window, name: Atom) -> Result<Option<Vec<u32>>> {
        Ok(self.request_property(window, name)?.reply()?.value32().map(Iterator::collect))
    }

    /// The window and its ancestors below the root, innermost first.
    ///
    /// # Errors
    ///
    /// If the window has closed, or the connection fails.
    pub fn ancestors(&self, mut window: Window) -> Result<Vec<Window>> {
        let mut ancestors = Vec::new();
        // As a focus, 0 and 1 stand for "no window" and "wherever the pointer is".
        while window > 1 && window != self.root {
            ancestors.push(window);
            window = self.connection.query_tree(window)?.reply()?.parent;
        }
        Ok(ancestors)
    }

    /// Whether key presses go to this window now.
    ///
    /// # Errors
    ///
    /// If the connection fails.
    pub fn has_keyboard(&self, window: Window) -> Result<bool> {
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        Ok(focus == window || self.ancestors(focus).is_ok_and(|all| all.contains(&window)))
    }

    /// Asks which process made a window. The closure waits for the answer, so that many such
    /// questions can share one round trip.
    pub fn request_owner(&self, window: Window) -> impl FnOnce() -> Option<u32> {
        let client = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let ids = self.connection.res_query_client_ids(&[client]).ok();
        move || ids?.reply().ok()?.ids.first()?.value.first().copied()
    }

    pub(crate) fn request_property(
        &self,
        window: Window,
        name: Atom,
    ) -> Result<Cookie<'_, GetPropertyReply>> {
        let connection = &self.connection;
        Ok(connection.get_property(false, window, name, AtomEnum::ANY, 0, MAX_PROPERTY_WORDS)?)
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        let cause = match error {
            ReplyOrIdError::X11Error(error) => {
                let (request, why) = (error.request_name.unwrap_or("a request"), error.error_kind);
                let message = format!("the X server refused {request}: {why:?}");
                return Self::new(ErrorKind::Refused, message);
            }
            ReplyOrIdError::ConnectionError(ConnectionError::IoError(error)) => error,
            other => io::Error::other(other),
        };
        Self::connection("the X server", &cause)
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

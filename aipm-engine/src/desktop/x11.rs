//! Connecting to an X server, for windows and for input.

use aipm_client::{Error, Result};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectError, ReplyError};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, GetPropertyReply};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::session::{self, Session};

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        WM_PROTOCOLS,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_WM_NAME,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
    }
}

/// The longest property read, in 32-bit words.
pub(super) const LONGEST_PROPERTY: u32 = 16_384;

#[derive(Debug)]
pub(super) struct Server {
    pub(super) connection: RustConnection,
    pub(super) root: u32,
    pub(super) atoms: Atoms,
}

impl Server {
    pub(super) fn connect(session: &Session) -> Result<Self> {
        let display = session.get("DISPLAY").unwrap_or_default();
        let (connection, screen) = RustConnection::connect(Some(display))
            .or_else(|error| with_found_cookie(session, display).ok_or(error))
            .map_err(|e| session::missing(format!("cannot open the X display {display:?}: {e}")))?;
        let root = connection.setup().roots.get(screen).map(|screen| screen.root);
        let root = root.ok_or_else(|| lost(ConnectError::InvalidScreen))?;
        let atoms = Atoms::new(&connection).map_err(lost)?.reply().map_err(lost)?;
        Ok(Self { connection, root, atoms })
    }

    /// A property that holds 32-bit values, or `None` when the window has no such property.
    pub(super) fn numbers(&self, window: u32, name: u32) -> Result<Option<Vec<u32>>, ReplyError> {
        let asked =
            self.connection.get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY);
        Ok(numbers(&asked?.reply()?))
    }

    /// The window and its ancestors below the root, innermost first.
    pub(super) fn lineage(&self, mut window: u32) -> Result<Vec<u32>, ReplyError> {
        let mut lineage = Vec::new();
        // 0 and 1 stand for "no window" and "wherever the pointer is".
        while window > 1 && window != self.root {
            lineage.push(window);
            window = self.connection.query_tree(window)?.reply()?.parent;
        }
        Ok(lineage)
    }

    /// Whether key presses go to this window now.
    pub(super) fn has_keyboard(&self, window: u32) -> Result<bool> {
        let focus = self.connection.get_input_focus().map_err(lost)?.reply().map_err(lost)?.focus;
        Ok(focus == window || self.lineage(focus).is_ok_and(|lineage| lineage.contains(&window)))
    }
}

pub(super) fn numbers(property: &GetPropertyReply) -> Option<Vec<u32>> {
    property.value32().map(Iterator::collect)
}

pub(super) fn lost(cause: impl std::fmt::Display) -> Error {
    session::missing(format!("the X display failed: {cause}"))
}

/// x11rb reads `XAUTHORITY` from this process only, and ours may have come from systemd.
fn with_found_cookie(session: &Session, display: &str) -> Option<(RustConnection, usize)> {
    let file = std::fs::read(session.get("XAUTHORITY")?).ok()?;
    let display = parse_display(Some(display)).ok().filter(|display| display.host.is_empty())?;
    let screen = display.screen.into();
    let mut rest = &file[..];
    loop {
        // An entry is a family, then an address, a display number, a scheme and a secret.
        rest = rest.get(2..)?;
        let mut field = || {
            let (length, tail) = rest.split_first_chunk()?;
            let (field, tail) = tail.split_at_checked(u16::from_be_bytes(*length).into())?;
            rest = tail;
            Some(field.to_vec())
        };
        let (_, number, scheme, secret) = (field()?, field()?, field()?, field()?);
        if number.is_empty() || number == display.display.to_string().as_bytes() {
            let (stream, _) =
                display.connect_instruction().find_map(|to| DefaultStream::connect(&to).ok())?;
            if let Ok(connection) =
                RustConnection::connect_to_stream_with_auth_info(stream, screen, scheme, secret)
            {
                return Some((connection, screen));
            }
        }
    }
}

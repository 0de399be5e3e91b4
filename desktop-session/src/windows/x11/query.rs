//! Reads what the X server and the window manager know about windows.
//!
//! A `request_…` method sends its requests and returns a closure that reads the replies, so that
//! any number of windows costs one round trip.

use std::time::Duration;

use x11rb::protocol::{
    res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
    xproto::{AtomEnum, ConnectionExt as _, GetPropertyReply, MapState, WindowClass},
};

use crate::{
    ErrorKind, Rect, Result, Session, Window, WindowId,
    x11::{Cookie, Server},
};

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_WM_NAME,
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

/// A connection with the atoms that describe windows.
#[derive(Debug)]
pub(super) struct Screen {
    pub(super) server: Server,
    pub(super) atoms: Atoms,
}

impl Screen {
    pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Self> {
        let server = Server::connect(session, timeout)?;
        let atoms = Atoms::new(&server.connection)?.reply()?;
        Ok(Self { server, atoms })
    }

    /// The managed windows, bottom first, or `None` without a window manager.
    pub(super) fn clients(&self) -> Result<Option<Vec<u32>>> {
        let Self { server, atoms } = self;
        match server.property(server.root, atoms._NET_CLIENT_LIST_STACKING)? {
            None => server.property(server.root, atoms._NET_CLIENT_LIST),
            stacked => Ok(stacked),
        }
    }

    /// A window as it is listed, but for its focus. Panels and wallpapers read as `None`.
    pub(super) fn request_window(
        &self,
        id: u32,
    ) -> Result<impl FnOnce() -> Result<Option<Window>>> {
        let Self { server, atoms } = self;
        let state = self.request_state(id)?;
        let kind = server.request_property(id, atoms._NET_WM_WINDOW_TYPE)?;
        let name = server.request_property(id, atoms._NET_WM_NAME)?;
        let legacy_name = server.request_property(id, AtomEnum::WM_NAME.into())?;
        let client = ClientIdSpec { client: id, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let pid = server.connection.res_query_client_ids(&[client]).ok();

        Ok(move || {
            let unlisted = [atoms._NET_WM_WINDOW_TYPE_DOCK, atoms._NET_WM_WINDOW_TYPE_DESKTOP];
            if words(kind)?.iter().any(|it| unlisted.contains(it)) {
                return Ok(None);
            }
            let title = match name.reply()?.value {
                // `WM_NAME` is meant to be Latin-1, but many apps put UTF-8 there.
                name if name.is_empty() => String::from_utf8(legacy_name.reply()?.value)
                    .unwrap_or_else(|e| e.into_bytes().into_iter().map(char::from).collect()),
                name => String::from_utf8_lossy(&name).into_owned(),
            };
            let pid = pid.and_then(|pid| pid.reply().ok()?.ids.first()?.value.first().copied());
            Ok(Some(Window { title, pid, ..state()? }))
        })
    }

    /// A window's id, rectangle and state, without its title, owner and focus.
    pub(super) fn request_state(&self, id: u32) -> Result<impl FnOnce() -> Result<Window>> {
        let Self { server, atoms } = self;
        let state = server.request_property(id, atoms._NET_WM_STATE)?;
        let shadow = server.request_property(id, atoms._GTK_FRAME_EXTENTS)?;
        let attributes = server.connection.get_window_attributes(id)?;
        let size = server.connection.get_geometry(id)?;
        let origin = server.connection.translate_coordinates(id, server.root, 0, 0)?;

        Ok(move || {
            let (state, size, origin) = (words(state)?, size.reply()?, origin.reply()?);
            let (x, y) = (origin.dst_x.into(), origin.dst_y.into());
            let outer = Rect::new(x, y, size.width.into(), size.height.into());
            let has = |atom| state.contains(&atom);
            Ok(Window {
                id: WindowId(id.into()),
                rect: without_shadow(outer, &words(shadow)?),
                // A compositing window manager keeps a minimised window mapped, for its preview.
                minimized: attributes.reply()?.map_state != MapState::VIEWABLE
                    || has(atoms._NET_WM_STATE_HIDDEN),
                maximized: has(atoms._NET_WM_STATE_FULLSCREEN)
                    || has(atoms._NET_WM_STATE_MAXIMIZED_HORZ)
                        && has(atoms._NET_WM_STATE_MAXIMIZED_VERT),
                ..Window::default()
            })
        })
    }

    /// What is drawn over a window. This reads the server's own tree, because the window manager's
    /// list lacks frames, menus and tooltips.
    pub(super) fn above(&self, window: u32) -> Result<Vec<Rect>> {
        let Server { connection, root, .. } = &self.server;
        let frame = self.server.ancestors(window)?.pop();
        let stack = connection.query_tree(*root)?.reply()?.children;
        let higher = stack.into_iter().skip_while(|&it| Some(it) != frame).skip(1);
        read_all(higher.map(|id| self.request_cover(id)).collect::<Result<_>>()?)
    }

    /// The area that a child of the root window hides, or `None` if it draws nothing.
    fn request_cover(&self, id: u32) -> Result<impl FnOnce() -> Result<Option<Rect>>> {
        let attributes = self.server.connection.get_window_attributes(id)?;
        let geometry = self.server.connection.get_geometry(id)?;

        Ok(move || {
            let (attributes, at) = (attributes.reply()?, geometry.reply()?);
            let with_border = |side: u16| i32::from(side) + 2 * i32::from(at.border_width);
            let outer =
                Rect::new(at.x.into(), at.y.into(), with_border(at.width), with_border(at.height));
            let is_drawn = attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT;
            Ok(is_drawn.then_some(outer))
        })
    }
}

/// Reads the replies about several windows, and leaves out those that closed meanwhile.
pub(super) fn read_all<T>(requests: Vec<impl FnOnce() -> Result<Option<T>>>) -> Result<Vec<T>> {
    let replies = requests.into_iter().map(|read| unless_closed(read()).map(Option::flatten));
    replies.filter_map(Result::transpose).collect()
}

/// The server refuses every request about a window that has closed.
pub(super) fn unless_closed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Refused => Ok(None),
        result => result.map(Some),
    }
}

/// A property's 32-bit values. An absent property has none.
fn words(property: Cookie<'_, GetPropertyReply>) -> Result<Vec<u32>> {
    Ok(property.reply()?.value32().into_iter().flatten().collect())
}

/// Removes the margins that `_GTK_FRAME_EXTENTS` declares, in which an app draws its own shadow.
fn without_shadow(rect: Rect, extents: &[u32]) -> Rect {
    let sides = <[u32; 4]>::try_from(extents).unwrap_or_default();
    let [left, right, top, bottom] = sides.map(|side| i32::from(side as u16));
    let (w, h) = (rect.w.cast_signed(), rect.h.cast_signed());
    Rect::new(rect.x + left, rect.y + top, w - left - right, h - top - bottom)
}

//! Reads what the X server and the window manager know about windows.
//!
//! A `request_…` method sends its requests and returns a closure that reads the replies, so that
//! any number of windows costs one round trip.

use std::time::Duration;

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, GetPropertyReply, MapState};

use crate::{
    ErrorKind, Rect, Result, Session, Window, WindowId,
    x11::{Cookie, Server},
};

/// The `WM_STATE` of a minimised window.
pub(super) const ICONIC: u32 = 3;

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        WM_CHANGE_STATE,
        WM_DELETE_WINDOW,
        WM_PROTOCOLS,
        WM_STATE,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_CURRENT_DESKTOP,
        _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_STATE_SHADED,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_SPLASH,
    }
}

/// A connection with the atoms that describe windows.
pub(super) struct Screen {
    pub(super) server: Server,
    pub(super) atoms: Atoms,
}

pub(super) struct State {
    /// The X window, with any shadow that the app draws in it.
    pub(super) outer: Rect,
    pub(super) content: Rect,
    /// None of its content is shown, for whatever reason.
    pub(super) hidden: bool,
    /// The window manager says that it is minimised or rolled up.
    pub(super) put_away: bool,
    /// It is rolled up to its title bar.
    pub(super) shaded: bool,
    maximized: bool,
    modal: bool,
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

    /// The workspace of a window, unless that is shown.
    pub(super) fn other_workspace_of(&self, window: u32) -> Result<Option<u32>> {
        let Self { server, atoms } = self;
        let own = server.property(window, atoms._NET_WM_DESKTOP)?.unwrap_or_default();
        let shown = server.property(server.root, atoms._NET_CURRENT_DESKTOP)?.unwrap_or_default();
        Ok(other_workspace(&own, &shown))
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
        let parent = server.request_property(id, AtomEnum::WM_TRANSIENT_FOR.into())?;
        let workspace = server.request_property(id, atoms._NET_WM_DESKTOP)?;
        let shown_workspace = server.request_property(server.root, atoms._NET_CURRENT_DESKTOP)?;
        let owner = server.request_owner(id);

        Ok(move || {
            let unlisted = [atoms._NET_WM_WINDOW_TYPE_DOCK, atoms._NET_WM_WINDOW_TYPE_DESKTOP];
            let kinds = words(kind)?;
            if kinds.iter().any(|it| unlisted.contains(it)) {
                return Ok(None);
            }
            let title = match name.reply()?.value {
                // `WM_NAME` is meant to be Latin-1, but many apps put UTF-8 there.
                name if name.is_empty() => String::from_utf8(legacy_name.reply()?.value)
                    .unwrap_or_else(|e| e.into_bytes().into_iter().map(char::from).collect()),
                name => String::from_utf8_lossy(&name).into_owned(),
            };
            let pid = owner();
            let State { content: rect, hidden: minimized, put_away, maximized, modal, .. } =
                state()?;
            let (own, shown) = (words(workspace)?, words(shown_workspace)?);
            let elsewhere = minimized && !put_away && other_workspace(&own, &shown).is_some();
            let parent = words(parent)?.first().map(|&it| WindowId(it.into()));
            let id = WindowId(id.into());
            let splash = kinds.contains(&atoms._NET_WM_WINDOW_TYPE_SPLASH);
            Ok(Some(Window {
                id,
                title,
                pid,
                rect,
                minimized,
                elsewhere,
                maximized,
                splash,
                modal_for: parent.filter(|_| modal),
                parent,
                ..Window::default()
            }))
        })
    }

    /// A window's rectangle and state, without its title and owner.
    pub(super) fn request_state(&self, id: u32) -> Result<impl FnOnce() -> Result<State>> {
        let Self { server, atoms } = self;
        let flags = server.request_property(id, atoms._NET_WM_STATE)?;
        let icccm_state = server.request_property(id, atoms.WM_STATE)?;
        let shadow = server.request_property(id, atoms._GTK_FRAME_EXTENTS)?;
        let attributes = server.connection.get_window_attributes(id)?;
        let size = server.connection.get_geometry(id)?;
        let origin = server.connection.translate_coordinates(id, server.root, 0, 0)?;

        Ok(move || {
            let (flags, size, origin) = (words(flags)?, size.reply()?, origin.reply()?);
            let (x, y) = (origin.dst_x.into(), origin.dst_y.into());
            let outer = Rect::new(x, y, size.width.into(), size.height.into());
            let has = |atom| flags.contains(&atom);
            let shaded = has(atoms._NET_WM_STATE_SHADED);
            let put_away = shaded || has(atoms._NET_WM_STATE_HIDDEN);
            Ok(State {
                outer,
                content: outer.grown(margins(&words(shadow)?).map(|side| -side)),
                shaded,
                put_away,
                modal: has(atoms._NET_WM_STATE_MODAL),
                // A compositing window manager keeps hidden windows mapped, for their previews.
                // Mutter marks one on another workspace only through `WM_STATE`.
                hidden: put_away
                    || attributes.reply()?.map_state != MapState::VIEWABLE
                    || words(icccm_state)?.first() == Some(&ICONIC),
                maximized: has(atoms._NET_WM_STATE_FULLSCREEN)
                    || has(atoms._NET_WM_STATE_MAXIMIZED_HORZ)
                        && has(atoms._NET_WM_STATE_MAXIMIZED_VERT),
            })
        })
    }
}

fn other_workspace(own: &[u32], shown: &[u32]) -> Option<u32> {
    const ALL_WORKSPACES: u32 = u32::MAX;
    own.first().copied().filter(|&number| own != shown && number != ALL_WORKSPACES)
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

/// The left, right, top and bottom of a `…_FRAME_EXTENTS` property. A malformed one has zeros.
pub(super) fn margins(extents: &[u32]) -> [i32; 4] {
    <[u32; 4]>::try_from(extents).unwrap_or_default().map(|side| i32::from(side as u16))
}

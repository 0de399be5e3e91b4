//! Windows on X11, from EWMH properties and the X-Resource extension.

mod changes;

use std::collections::HashMap;
use std::sync::Mutex;

use aipm_client::api::Display;
use aipm_client::{Error, ErrorKind, Hwnd, Pid, Point, Result};
use tokio::sync::watch;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, MapState,
};

use self::changes::Changes;
use super::{Window, WindowSystem, display, rect};
use crate::desktop::processes::Owner;
use crate::desktop::session::Session;
use crate::desktop::x11::{LONGEST_PROPERTY, Server, lost, numbers};
use crate::sync::lock;

/// A window without its owner, and the pid of that.
type Listed = (Window, Option<Pid>);

#[derive(Debug)]
pub(super) struct X11 {
    server: Server,
    changes: Changes,
    /// The last listing, and how many changes there had been before it was begun.
    last: Mutex<Option<(u64, Vec<Listed>)>>,
}

impl X11 {
    pub(super) fn connect(session: &Session, changed: watch::Sender<()>) -> Result<Self> {
        let changes = Changes::follow(session, changed)?;
        Ok(Self { server: Server::connect(session)?, changes, last: Mutex::default() })
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let Server { root, atoms, .. } = &self.server;
        let ids = clients(&self.server).map_err(lost)?.ok_or_else(|| {
            Error::new(
                ErrorKind::NoDesktop,
                "no window manager lists the windows of this X display",
            )
            .with_next_action("Ask the person to run a window manager that supports EWMH.")
        })?;
        let asked = ids.iter().rev().map(|&id| self.ask(id)).collect::<Result<Vec<_>, _>>();
        let active = self.server.numbers(*root, atoms._NET_ACTIVE_WINDOW).map_err(lost)?;
        let active = active.and_then(|ids| Some(Hwnd((*ids.first()?).into())));

        let mut windows = Vec::new();
        for read in asked.map_err(lost)? {
            match read() {
                Ok(Some((window, pid))) => {
                    windows.push((Window { focused: Some(window.hwnd) == active, ..window }, pid))
                }
                // An X error means that the window closed meanwhile.
                Ok(None) | Err(ReplyError::X11Error(_)) => {}
                Err(error) => return Err(lost(error)),
            }
        }
        Ok(windows)
    }

    /// Sends all the requests about a window, and returns what reads their replies, so that any
    /// number of windows costs one round trip. Docks and wallpapers read as `None`.
    fn ask(
        &self,
        id: u32,
    ) -> Result<impl FnOnce() -> Result<Option<Listed>, ReplyError>, ConnectionError> {
        let Server { connection, root, atoms } = &self.server;
        let property =
            |name| connection.get_property(false, id, name, AtomEnum::ANY, 0, LONGEST_PROPERTY);
        let (name, old_name) = (property(atoms._NET_WM_NAME)?, property(AtomEnum::WM_NAME.into())?);
        let (state, kind) = (property(atoms._NET_WM_STATE)?, property(atoms._NET_WM_WINDOW_TYPE)?);
        let shadow = property(atoms._GTK_FRAME_EXTENTS)?;
        let attributes = connection.get_window_attributes(id)?;
        let size = connection.get_geometry(id)?;
        let origin = connection.translate_coordinates(id, *root, 0, 0)?;
        let client = ClientIdSpec { client: id, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let pid = connection.res_query_client_ids(&[client]).ok();

        Ok(move || {
            let furniture = [atoms._NET_WM_WINDOW_TYPE_DOCK, atoms._NET_WM_WINDOW_TYPE_DESKTOP];
            if numbers(&kind.reply()?).unwrap_or_default().iter().any(|it| furniture.contains(it)) {
                return Ok(None);
            }
            let title = match name.reply()?.value {
                name if name.is_empty() => String::from_utf8(old_name.reply()?.value)
                    .unwrap_or_else(|latin1| {
                        latin1.as_bytes().iter().map(|&b| char::from(b)).collect()
                    }),
                name => String::from_utf8_lossy(&name).into_owned(),
            };
            let state = numbers(&state.reply()?).unwrap_or_default();
            let (size, origin) = (size.reply()?, origin.reply()?);
            let shadow =
                numbers(&shadow.reply()?).and_then(|sides| <[u32; 4]>::try_from(sides).ok());
            let [left, right, top, bottom] =
                shadow.unwrap_or_default().map(|side| i32::from(side as u16));
            let pid = pid.and_then(|pid| pid.reply().ok()?.ids.first()?.value.first().copied());
            let window = Window {
                hwnd: Hwnd(id.into()),
                title,
                owner: None,
                rect: Some(rect(
                    i32::from(origin.dst_x) + left,
                    i32::from(origin.dst_y) + top,
                    i32::from(size.width) - left - right,
                    i32::from(size.height) - top - bottom,
                )),
                focused: false,
                // Some compositing managers keep a minimised window mapped, for its preview.
                minimized: attributes.reply()?.map_state != MapState::VIEWABLE
                    || state.contains(&atoms._NET_WM_STATE_HIDDEN),
                maximized: state.contains(&atoms._NET_WM_STATE_FULLSCREEN)
                    || state.contains(&atoms._NET_WM_STATE_MAXIMIZED_HORZ)
                        && state.contains(&atoms._NET_WM_STATE_MAXIMIZED_VERT),
            };
            Ok(Some((window, pid.map(Pid))))
        })
    }
}

impl WindowSystem for X11 {
    fn name(&self) -> &'static str {
        "X11"
    }

    fn is_x11(&self) -> bool {
        true
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let changes = self.changes.count()?;
        let mut last = lock(&self.last);
        last.take_if(|(then, _)| *then != changes);
        let (_, listed) = match &mut *last {
            Some(unchanged) => unchanged,
            none => none.insert((changes, self.list()?)),
        };
        // A process can take another name or run another program without any event.
        let mut owners = HashMap::new();
        let owned = listed.iter().map(|(window, pid)| Window {
            owner: pid.and_then(|pid| owners.entry(pid).or_insert_with(|| Owner::of(pid)).clone()),
            ..window.clone()
        });
        Ok(owned.collect())
    }

    fn displays(&self) -> Result<Vec<Display>> {
        let connection = &self.server.connection;
        let monitors = connection.randr_get_monitors(self.server.root, true).map_err(lost)?;
        let monitors = monitors.reply().map_err(lost)?.monitors.into_iter().map(|it| {
            let name = connection.get_atom_name(it.name).map_err(lost)?.reply().map_err(lost)?.name;
            let rect = rect(it.x.into(), it.y.into(), it.width.into(), it.height.into());
            Ok(display(String::from_utf8_lossy(&name).into_owned(), rect, 1.0))
        });
        monitors.collect()
    }

    fn activate(&self, window: Hwnd) -> Result<()> {
        // Window managers obey a pager, where they would suspect an app of stealing the focus.
        const FROM_PAGER: u32 = 2;
        let Server { connection, root, atoms } = &self.server;
        let data = [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0];
        let request = ClientMessageEvent::new(32, window.0 as u32, atoms._NET_ACTIVE_WINDOW, data);
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        connection
            .send_event(false, *root, to_manager, request)
            .map_err(lost)?
            .check()
            .map_err(lost)
    }

    fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        self.server.has_keyboard(window.0 as u32)
    }

    /// Asks the server, which also knows of menus, docks and shaped windows.
    fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        let Server { connection, root, .. } = &self.server;
        let (Ok(x), Ok(y)) = (point.x.try_into(), point.y.try_into()) else { return Ok(None) };
        let managed = clients(&self.server).map_err(lost)?.unwrap_or_default();
        let mut window = *root;
        while window != x11rb::NONE && !managed.contains(&window) {
            let inside = connection.translate_coordinates(*root, window, x, y).map_err(lost)?;
            window = inside.reply().map_or(x11rb::NONE, |inside| inside.child);
        }
        Ok((window != x11rb::NONE).then_some(Hwnd(window.into())))
    }
}

/// The managed windows, bottom first, or `None` without a window manager.
fn clients(server: &Server) -> Result<Option<Vec<u32>>, ReplyError> {
    match server.numbers(server.root, server.atoms._NET_CLIENT_LIST_STACKING)? {
        None => server.numbers(server.root, server.atoms._NET_CLIENT_LIST),
        stacked => Ok(stacked),
    }
}

//! Windows on X11, from EWMH properties and the X-Resource extension.

mod changes;
mod manage;
mod placement;
mod query;

use std::time::Duration;

use x11rb::protocol::{randr::ConnectionExt as _, xproto::ConnectionExt as _};

use self::{
    changes::Changes,
    query::{Screen, read_all, unless_closed},
};
use super::backend::{Backend, OnChange};
use crate::{
    Error, ErrorKind, Modifiers, Output, Placement, Rect, Result, Session, Window, WindowChange,
    WindowId, x11::Server,
};

pub(super) struct X11 {
    screen: Screen,
    session: Session,
    timeout: Duration,
    changes: Option<Changes>,
}

impl X11 {
    pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Self> {
        let screen = Screen::connect(session, timeout)?;
        Ok(Self { screen, session: session.clone(), timeout, changes: None })
    }

    /// The root's children that are shown, for a window manager that keeps no list and no frames.
    pub(super) fn top_levels(&self) -> Result<Vec<Window>> {
        let Server { connection, root, .. } = &self.screen.server;
        let children = connection.query_tree(*root)?.reply()?.children;
        let requests = children.iter().map(|&id| self.screen.request_window(id));
        let mut windows = read_all(requests.collect::<Result<_>>()?)?;
        windows.retain(|window| !window.minimized);
        Ok(windows)
    }

    fn list(&self) -> Result<Vec<Window>> {
        let Screen { server, atoms } = &self.screen;
        let clients = self.screen.clients()?.ok_or_else(|| {
            let message = "no window manager lists the windows of this X display";
            Error::new(ErrorKind::NoWindowManager, message)
        })?;
        let requests = clients.iter().rev().map(|&id| self.screen.request_window(id));
        let requests = requests.collect::<Result<_>>()?;
        let active = server.property(server.root, atoms._NET_ACTIVE_WINDOW)?.unwrap_or_default();

        let mut windows = read_all(requests)?;
        for window in &mut windows {
            window.focused = active.first().is_some_and(|&id| window.id.0 == u64::from(id));
        }
        Ok(windows)
    }
}

impl Backend for X11 {
    fn windows(&self) -> Result<Vec<Window>> {
        match &self.changes {
            Some(changes) => changes.cached(|| self.list()),
            None => self.list(),
        }
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let Server { connection, root, .. } = &self.screen.server;
        let monitors = connection.randr_get_monitors(*root, true)?.reply()?.monitors;
        let outputs = monitors.into_iter().map(|it| {
            let name = connection.get_atom_name(it.name)?.reply()?.name;
            let rect = Rect::new(it.x.into(), it.y.into(), it.width.into(), it.height.into());
            Ok(Output { name: String::from_utf8_lossy(&name).into_owned(), rect, scale: 1.0 })
        });
        outputs.collect()
    }

    fn activate(&self, window: WindowId) -> Result<()> {
        window.0.try_into().map_or(Ok(()), |window| manage::activate(&self.screen, window))
    }

    fn change(&self, window: WindowId, change: WindowChange) -> Result<()> {
        let Ok(window) = window.0.try_into() else { return Ok(()) };
        unless_closed(manage::change(&self.screen, window, change)).map(drop)
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        let screen = Screen::connect(&self.session, self.timeout)?;
        self.changes = Some(Changes::listen(screen, on_change)?);
        Ok(())
    }

    fn has_keyboard(&self, window: WindowId) -> Result<bool> {
        window.0.try_into().map_or(Ok(false), |window| self.screen.server.has_keyboard(window))
    }

    fn modifiers(&self) -> Result<Option<Modifiers>> {
        let Server { connection, root, .. } = &self.screen.server;
        Ok(Some(Modifiers::from_mask(connection.query_pointer(*root)?.reply()?.mask.into())))
    }

    fn pointer(&self) -> Result<Option<(i32, i32)>> {
        let Server { connection, root, .. } = &self.screen.server;
        let place = connection.query_pointer(*root)?.reply()?;
        Ok(Some((place.root_x.into(), place.root_y.into())))
    }

    /// Asks the server, which also knows of menus, panels and shaped windows.
    fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        let Server { connection, root, .. } = &self.screen.server;
        let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else { return Ok(None) };
        let clients = self.screen.clients()?.unwrap_or_default();
        let mut window = *root;
        while window != x11rb::NONE && !clients.contains(&window) {
            let inside = connection.translate_coordinates(*root, window, x, y)?.reply();
            window = unless_closed(inside.map_err(Error::from))?.map_or(x11rb::NONE, |it| it.child);
        }
        Ok((window != x11rb::NONE).then_some(WindowId(window.into())))
    }

    fn popup_owner_at(&self, x: i32, y: i32) -> Result<Option<u32>> {
        let Server { connection, root, .. } = &self.screen.server;
        let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else { return Ok(None) };
        let top = connection.translate_coordinates(*root, *root, x, y)?.reply()?.child;
        if top == x11rb::NONE {
            return Ok(None);
        }
        let attributes = connection.get_window_attributes(top)?.reply().map_err(Error::from);
        let is_popup = unless_closed(attributes)?.is_some_and(|it| it.override_redirect);
        Ok(is_popup.then(self.screen.server.request_owner(top)).flatten())
    }

    fn placement(&self, window: WindowId) -> Result<Option<Placement>> {
        let Ok(id) = window.0.try_into() else { return Ok(None) };
        unless_closed(placement::placement(&self.screen, id))
    }

    fn window_in_frame(&self, frame: WindowId) -> Result<Option<WindowId>> {
        let server = &self.screen.server;
        for client in self.screen.clients()?.unwrap_or_default() {
            let outermost = unless_closed(server.ancestors(client))?.and_then(|mut it| it.pop());
            if outermost.is_some_and(|it| frame.0 == u64::from(it)) {
                return Ok(Some(WindowId(client.into())));
            }
        }
        Ok((frame.0 != u64::from(server.root)).then_some(frame))
    }
}

//! What the shield asks of the X server and of the window manager.

use desktop_session::x11::Server;
use desktop_session::{ErrorKind, Result, Session};
use x11rb::protocol::xinput::ConnectionExt as _;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask,
    FOCUS_IN_EVENT, FocusInEvent, MapState, NotifyDetail, NotifyMode, StackMode, Window,
};
use x11rb::{CURRENT_TIME, NONE};

use crate::platform::linux::errors::DISPLAY_TIMEOUT;
use crate::platform::linux::input::x11_devices::Devices;

/// How the names begin of the window managers under which the tests show all this to work.
/// IceWM is not among them: it goes on naming the app as active.
const TESTED_MANAGERS: [&str; 2] = ["Openbox", "Xfwm4"];

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        WM_PROTOCOLS,
        WM_TAKE_FOCUS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PING,
    }
}

#[derive(Debug)]
pub(super) struct Screen {
    pub(super) server: Server,
    pub(super) atoms: Atoms,
    /// A window of the window manager's.
    pub(super) manager: Window,
}

impl Screen {
    /// `None` under a window manager that is not known to bear a second keyboard.
    pub(super) fn connect(session: &Session) -> Result<Option<Self>> {
        let server = Server::connect(session, DISPLAY_TIMEOUT)?;
        let atoms = Atoms::new(&server.connection)?.reply()?;
        let check = server.property(server.root, atoms._NET_SUPPORTING_WM_CHECK)?;
        let Some(manager) = check.and_then(|mut it| it.pop()) else { return Ok(None) };
        let name = server.connection.get_property(
            false,
            manager,
            atoms._NET_WM_NAME,
            AtomEnum::ANY,
            0,
            8,
        )?;
        let name = name.reply().map(|it| it.value).unwrap_or_default();
        let is_tested = TESTED_MANAGERS.iter().any(|it| name.starts_with(it.as_bytes()));
        Ok(is_tested.then_some(Self { server, atoms, manager }))
    }

    /// The managed windows, bottom first.
    pub(super) fn stack(&self) -> Result<Vec<Window>> {
        let stack = self.server.property(self.server.root, self.atoms._NET_CLIENT_LIST_STACKING)?;
        Ok(stack.unwrap_or_default())
    }

    /// The window that the window manager takes to have the focus.
    pub(super) fn active(&self) -> Result<Window> {
        let active = self.server.property(self.server.root, self.atoms._NET_ACTIVE_WINDOW)?;
        Ok(active.and_then(|it| it.first().copied()).unwrap_or(NONE))
    }

    pub(super) fn owner(&self, window: Window) -> Option<u32> {
        self.server.request_owner(window)()
    }

    pub(super) fn is_shown(&self, window: Window) -> Result<bool> {
        let attributes = self.server.connection.get_window_attributes(window)?.reply();
        Ok(attributes.is_ok_and(|it| it.map_state == MapState::VIEWABLE))
    }

    /// Which of the managed windows a keyboard types into.
    pub(super) fn focus_of(&self, keyboard: u16, managed: &[Window]) -> Result<Option<Window>> {
        let focus = self.server.connection.xinput_xi_get_focus(keyboard)?.reply()?.focus;
        let ancestors = unless_closed(self.server.ancestors(focus))?.unwrap_or_default();
        Ok(ancestors.into_iter().find(|it| managed.contains(it)))
    }

    /// Which of the managed windows has its frame under a pointer.
    pub(super) fn under(&self, pointer: u16, managed: &[Window]) -> Result<Option<Window>> {
        let Server { connection, root, .. } = &self.server;
        let frame = connection.xinput_xi_query_pointer(*root, pointer)?.reply()?.child;
        let is_in_frame =
            |it: &Window| self.server.ancestors(*it).is_ok_and(|up| up.contains(&frame));
        Ok(managed.iter().rev().copied().find(is_in_frame))
    }

    /// Does for any keyboard what a window manager does for the first. The window's app must have
    /// been [given](Self::give) that keyboard, since it may pass the focus on.
    pub(super) fn focus(&self, keyboard: u16, window: Window) -> Result<()> {
        self.server.connection.xinput_xi_set_focus(window, CURRENT_TIME, keyboard)?;
        self.offer(window, self.atoms.WM_TAKE_FOCUS).map(drop)
    }

    /// Sends a window a protocol's message if it takes part in that, and says whether it does.
    pub(super) fn offer(&self, window: Window, protocol: Atom) -> Result<bool> {
        let Self { server, atoms, .. } = self;
        let protocols = unless_closed(server.property(window, atoms.WM_PROTOCOLS))?.flatten();
        let takes_part = protocols.is_some_and(|all| all.contains(&protocol));
        if takes_part {
            let data = [protocol, CURRENT_TIME, window, 0, 0];
            let request = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, data);
            server.connection.send_event(false, window, EventMask::NO_EVENT, request)?;
        }
        Ok(takes_part)
    }

    /// Makes a pair the one that a window's program means by "the pointer" and "the keyboard".
    pub(super) fn give(&self, pointer: u16, window: Window) -> Result<()> {
        Ok(self.server.connection.xinput_xi_set_client_pointer(window, pointer).map(drop)?)
    }

    /// Tells the window manager that a window has the focus, without moving any.
    pub(super) fn announce(&self, window: Window) -> Result<()> {
        // Some listen on the window, and others on its frame.
        for event in unless_closed(self.server.ancestors(window))?.unwrap_or_default() {
            let detail = match event == window {
                true => NotifyDetail::NONLINEAR,
                false => NotifyDetail::NONLINEAR_VIRTUAL,
            };
            let (response_type, mode) = (FOCUS_IN_EVENT, NotifyMode::NORMAL);
            let news = FocusInEvent { response_type, detail, sequence: 0, event, mode };
            self.server.connection.send_event(false, event, EventMask::FOCUS_CHANGE, news)?;
        }
        Ok(())
    }

    pub(super) fn raise(&self, window: Window) -> Result<()> {
        let to_top = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
        Ok(self.server.connection.configure_window(window, &to_top).map(drop)?)
    }

    /// Puts a keyboard where it is in nobody's way: into the window manager's unseen window.
    pub(super) fn park(&self, keyboard: u16) -> Result<()> {
        Ok(self
            .server
            .connection
            .xinput_xi_set_focus(self.manager, CURRENT_TIME, keyboard)
            .map(drop)?)
    }

    /// Leaves the desktop to the person's pair.
    pub(super) fn withdraw(&self, ours: Devices) -> Result<()> {
        let (stack, active) = (self.stack()?, self.active()?);
        let worked = self.focus_of(ours.keyboard, &stack)?;
        for &window in stack.iter().chain([&self.manager]) {
            self.give(Devices::PERSONS.pointer, window)?;
        }
        self.park(ours.keyboard)?;
        match self.focus_of(Devices::PERSONS.keyboard, &stack)? {
            Some(persons) => self.announce(persons),
            // Their window has closed, and the window manager chose the next.
            None if worked == Some(active) => self.focus(Devices::PERSONS.keyboard, active),
            None => Ok(()),
        }
    }
}

/// The server refuses every request about a window that has closed.
pub(super) fn unless_closed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Refused => Ok(None),
        result => result.map(Some),
    }
}

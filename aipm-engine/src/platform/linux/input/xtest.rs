//! Real input on X11.

use std::time::Duration;

use aipm_client::{Hwnd, Point, Result};
use desktop_session::Session;
use desktop_session::x11::Server;
use x11rb::connection::Connection as _;
use x11rb::protocol::xinput::ConnectionExt as _;
use x11rb::protocol::xkb::{ConnectionExt as _, ID};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, GrabMode, GrabStatus,
    KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

use super::device::{KeptDevice, lacking};
use super::own::{OwnPointer, tell_modifiers};
use super::x11_changes::ChangeRecord;
use super::x11_devices::Devices;
use super::xkb::Keyboard;
use super::{x11_keymap, x11_shortcuts};
use crate::model::{Chord, Key};
use crate::platform::linux::errors::{DISPLAY_TIMEOUT, desktop_error};
use crate::platform::shared::real_input::{Device, MODIFIER_HELD, focus_lost, in_use};
use crate::platform::{Button, HeldKeys, Press, Wheel};
use crate::util::Deadline;

const OTHER_ENGINE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Xtest {
    server: Server,
    record: ChangeRecord,
    /// From a gesture's first key to its end.
    keyboard: Option<Keyboard>,
    /// Where the pointer was last put.
    place: (i16, i16),
    /// `None` if it drives the person's devices.
    own: Option<OwnPointer>,
}

impl Xtest {
    pub(super) fn open(session: &Session) -> Result<Self> {
        let server = Server::connect(session, DISPLAY_TIMEOUT).map_err(desktop_error)?;
        let xtest = server.connection.xtest_get_version(2, 1).map_err(|_| lacking("XTEST"))?;
        xtest.reply().map_err(desktop_error)?;
        let xkb = server.connection.xkb_use_extension(1, 0).map_err(|_| lacking("XKEYBOARD"))?;
        xkb.reply().map_err(desktop_error)?;
        let record = ChangeRecord::new(&server).map_err(desktop_error)?;
        Ok(Self { server, record, keyboard: None, place: (0, 0), own: None })
    }

    /// XTEST drives the pair that its connection has been given.
    pub(super) fn open_own(session: &Session, devices: Devices) -> Result<Self> {
        let mut xtest = Self::open(session)?;
        let connection = &xtest.server.connection;
        connection.xinput_xi_query_version(2, 2).map_err(desktop_error)?;
        let adopt = || Ok(connection.xinput_xi_set_client_pointer(0, devices.pointer)?.check()?);
        x11_keymap::copy(&xtest.server, adopt).map_err(desktop_error)?;
        xtest.record.keyboards.push(Devices::PERSONS.keyboard);
        xtest.own = Some(OwnPointer::new(devices));
        Ok(xtest)
    }

    /// Undoes what a killed engine left, unless another engine is at work.
    pub(super) fn recover(&mut self) -> Result<()> {
        if self.record.claim(&self.server).map_err(desktop_error)? { self.end() } else { Ok(()) }
    }

    /// `meaning` is the number that apps see. A left-handed person has it on another button.
    fn send_button(&mut self, meaning: u8, down: bool) -> Result<()> {
        let Self { server, record, place, own, .. } = self;
        let buttons = server.connection.get_pointer_mapping().map_err(desktop_error)?;
        let buttons = buttons.reply().map_err(desktop_error)?.map;
        let button =
            buttons.iter().position(|&it| it == meaning).map_or(meaning, |at| at as u8 + 1);
        record.changes.pressed = down.then_some((button, place.0, place.1));
        record.save(server).map_err(desktop_error)?;
        let kind = if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT };
        let send = || fake(server, kind, button, (0, 0));
        match own.as_mut().filter(|_| down) {
            Some(own) => own.press(server, *place, send)?,
            None => send()?,
        }
        server.connection.sync().map_err(desktop_error)
    }
}

impl KeptDevice for Xtest {
    fn is_spent(&mut self) -> bool {
        self.server.connection.poll_for_event().is_err()
    }

    fn hold(&mut self, HeldKeys { ctrl, shift }: HeldKeys) -> Result<()> {
        let Self { server, record, .. } = self;
        let keys = server.connection.get_modifier_mapping().map_err(desktop_error)?;
        let keys = keys.reply().map_err(desktop_error)?;
        let first_key = |modifier: usize| {
            let all = keys.keycodes.chunks(usize::from(keys.keycodes_per_modifier()).max(1));
            let key = all.skip(modifier).take(1).flatten().find(|&&key| key != 0);
            key.copied().ok_or_else(|| lacking("a key for that modifier"))
        };
        let wanted = [(shift, 0), (ctrl, 2)].into_iter().filter(|(is_held, _)| *is_held);
        let wanted = wanted.map(|(_, modifier)| first_key(modifier)).collect::<Result<_>>()?;
        for key in std::mem::replace(&mut record.changes.held, wanted) {
            fake(server, KEY_RELEASE_EVENT, key, (0, 0))?;
        }
        record.save(server).map_err(desktop_error)?;
        for &key in &record.changes.held {
            fake(server, KEY_PRESS_EVENT, key, (0, 0))?;
        }
        server.connection.sync().map_err(desktop_error)
    }
}

impl Device for Xtest {
    /// Only trying to grab the keyboard tells whether somebody has.
    fn check_free(&mut self) -> Result<()> {
        let (Server { connection, root, .. }, free) = (&self.server, GrabMode::ASYNC);
        let grab = connection.grab_keyboard(false, *root, x11rb::CURRENT_TIME, free, free);
        connection.ungrab_keyboard(x11rb::CURRENT_TIME).map_err(desktop_error)?;
        match grab.map_err(desktop_error)?.reply().map_err(desktop_error)?.status {
            GrabStatus::SUCCESS => Ok(()),
            _ => Err(in_use("a screen lock or another app's menu has the keyboard")),
        }
    }

    fn is_reserved(&mut self, chord: Chord) -> Result<bool> {
        // Any other goes to the app on every desktop, and asking costs round trips.
        if !(chord.ctrl || chord.alt || matches!(chord.key, Key::Function(_) | Key::Menu)) {
            return Ok(false);
        }
        let Server { root, .. } = self.server;
        let keyboard = Keyboard::new(&self.server, root).map_err(desktop_error)?;
        let Some((key, takes_shift)) = keyboard.place_of(chord) else { return Ok(false) };
        let chord = Chord { shift: chord.shift || takes_shift, ..chord };
        x11_shortcuts::is_grabbed(&self.server, key, chord).map_err(desktop_error)
    }

    fn begin(&mut self, window: Hwnd) -> Result<()> {
        let mut deadline = Deadline::after(OTHER_ENGINE_TIMEOUT);
        while !self.record.claim(&self.server).map_err(desktop_error)? {
            if !deadline.pause_blocking() {
                return Err(in_use("another engine is making real input"));
            }
        }
        self.own.iter_mut().for_each(|own| own.window = window.0 as u32);
        let unlocked = self.record.unlock(&self.server).map_err(desktop_error);
        unlocked.inspect_err(|_| _ = self.end())
    }

    fn end(&mut self) -> Result<()> {
        self.keyboard.take().inspect(|keyboard| keyboard.finish(&self.server));
        self.record.release(&self.server).map_err(desktop_error)
    }

    /// A key that the person holds down cannot be lifted for them.
    fn check_ready(&mut self) -> Result<()> {
        match is_modified(&self.server)? {
            true => Err(in_use(MODIFIER_HELD)),
            false => Ok(()),
        }
    }

    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()> {
        let (Self { server, record, keyboard, own, .. }, window) = (self, window.0 as u32);
        let read = || Keyboard::new(server, window).map_err(desktop_error);
        let known = keyboard.take().map_or_else(read, Ok)?;
        let keys = keyboard.insert(known).keys_for(server, record, &chords[at..])?;
        // Under the grab nobody can move the focus between the check and the key.
        let grab = GrabServer::grab(&server.connection).map_err(desktop_error)?;
        if !server.has_keyboard(window).map_err(desktop_error)? {
            return Err(focus_lost(at, chords.len()));
        } else if is_modified(server)? {
            return Err(in_use(&format!("{MODIFIER_HELD}, after {at} of {} keys", chords.len())));
        }
        let own_keyboard = own.as_ref().map(|own| own.devices.keyboard);
        for &key in &keys {
            // No failure may leave a key down.
            own_keyboard.inspect(|&own| _ = tell_modifiers(server, window, own));
            fake(server, KEY_PRESS_EVENT, key, (0, 0))?;
        }
        keys.iter().rev().try_for_each(|&key| fake(server, KEY_RELEASE_EVENT, key, (0, 0)))?;
        own_keyboard.inspect(|_| _ = tell_modifiers(server, window, Devices::PERSONS.keyboard));
        drop(grab);
        server.connection.sync().map_err(desktop_error)
    }

    fn move_to(&mut self, point: Point) -> Result<()> {
        self.place = (point.x as i16, point.y as i16);
        let send = || fake(&self.server, MOTION_NOTIFY_EVENT, 0, self.place);
        match &mut self.own {
            Some(own) => own.arrive(&self.server, self.place, send)?,
            None => send()?,
        }
        self.server.connection.sync().map_err(desktop_error)
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        self.send_button(if button == Button::Primary { 1 } else { 3 }, down)
    }

    fn click(&mut self, press: Press) -> Result<()> {
        self.click_in_steps(press)
    }

    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()> {
        let button = match wheel {
            Wheel::Up => 4,
            Wheel::Down => 5,
            Wheel::Left => 6,
            Wheel::Right => 7,
        };
        self.send_button(button, true).and_then(|()| self.send_button(button, false))
    }
}

impl Drop for Xtest {
    fn drop(&mut self) {
        if let Some(own) = &mut self.own {
            _ = own.mend(&self.server, None).map(|()| self.server.connection.sync());
        }
    }
}

fn fake(server: &Server, kind: u8, detail: u8, (x, y): (i16, i16)) -> Result<()> {
    let Server { connection, root, .. } = server;
    let sent = connection.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, *root, x, y, 0);
    sent.map(drop).map_err(desktop_error)
}

fn is_modified(server: &Server) -> Result<bool> {
    let state = server.connection.xkb_get_state(ID::USE_CORE_KBD.into()).map_err(desktop_error)?;
    let state = state.reply().map_err(desktop_error)?;
    Ok(state.mods != ModMask::default() || state.base_group != 0)
}

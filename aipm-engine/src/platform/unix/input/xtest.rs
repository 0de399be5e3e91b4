//! Real input on X11.

use std::thread::sleep;

use aipm_client::{Point, Result};
use desktop_session::Session;
use desktop_session::x11::Server;
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

use super::device::{Device, InputAction, KEY_INTERVAL, focus_lost, lacking};
use super::xkb::Keyboard;
use crate::platform::keys::Chord;
use crate::platform::native::errors::{DISPLAY_TIMEOUT, desktop_error};

#[derive(Debug)]
pub(super) struct Xtest(Server);

impl Xtest {
    pub(super) fn open(session: &Session) -> Result<Self> {
        let server = Server::connect(session, DISPLAY_TIMEOUT).map_err(desktop_error)?;
        server
            .connection
            .xtest_get_version(2, 1)
            .map_err(|_| lacking("XTEST"))?
            .reply()
            .map_err(desktop_error)?;
        server
            .connection
            .xkb_use_extension(1, 0)
            .map_err(|_| lacking("XKEYBOARD"))?
            .reply()
            .map_err(desktop_error)?;
        Ok(Self(server))
    }

    fn fake(&self, kind: u8, detail: u8, (x, y): (i16, i16)) -> Result<()> {
        let sent = self.0.connection.xtest_fake_input(
            kind,
            detail,
            x11rb::CURRENT_TIME,
            self.0.root,
            x,
            y,
            0,
        );
        sent.map(drop).map_err(desktop_error)
    }
}

impl Device for Xtest {
    fn press(&mut self, chords: &[Chord], action: &InputAction) -> Result<()> {
        let window = action.window.0 as u32;
        let mut keyboard = Keyboard::borrow(&self.0, window)?;
        for (done, &chord) in chords.iter().enumerate() {
            action.check_not_cancelled()?;
            let keys = keyboard.keys_for(chord, &chords[done..])?;
            // Under the grab nobody can move the focus between the check and the key.
            let grab = GrabServer::grab(&self.0.connection).map_err(desktop_error)?;
            if !self.0.has_keyboard(window).map_err(desktop_error)? {
                return Err(focus_lost(done, chords.len()));
            }
            keys.iter().try_for_each(|&key| self.fake(KEY_PRESS_EVENT, key, (0, 0)))?;
            keys.iter().rev().try_for_each(|&key| self.fake(KEY_RELEASE_EVENT, key, (0, 0)))?;
            drop(grab);
            self.0.connection.sync().map_err(desktop_error)?;
            sleep(KEY_INTERVAL);
        }
        Ok(())
    }

    fn move_to(&mut self, point: Point, _: &InputAction) -> Result<()> {
        self.fake(MOTION_NOTIFY_EVENT, 0, (point.x as i16, point.y as i16))?;
        self.0.connection.sync().map_err(desktop_error)
    }

    fn button(&mut self, down: bool) -> Result<()> {
        // A left-handed person has another button mapped to the primary one.
        let buttons = self
            .0
            .connection
            .get_pointer_mapping()
            .map_err(desktop_error)?
            .reply()
            .map_err(desktop_error)?
            .map;
        let primary = buttons.iter().position(|&it| it == 1).unwrap_or(0) as u8 + 1;
        self.fake(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, primary, (0, 0))?;
        self.0.connection.sync().map_err(desktop_error)
    }
}

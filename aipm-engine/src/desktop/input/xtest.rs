//! Real input on X11.

use std::thread::sleep;

use aipm_client::{Point, Result};
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

use super::xkb::Keyboard;
use super::{Chord, Device, KEY_PACE, Turn, focus_lost, lacking};
use crate::desktop::session::Session;
use crate::desktop::x11::{Server, lost};

#[derive(Debug)]
pub(super) struct Xtest(Server);

impl Xtest {
    pub(super) fn open(session: &Session) -> Result<Self> {
        let server = Server::connect(session)?;
        server
            .connection
            .xtest_get_version(2, 1)
            .map_err(|_| lacking("XTEST"))?
            .reply()
            .map_err(lost)?;
        server
            .connection
            .xkb_use_extension(1, 0)
            .map_err(|_| lacking("XKEYBOARD"))?
            .reply()
            .map_err(lost)?;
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
        sent.map(drop).map_err(lost)
    }
}

impl Device for Xtest {
    fn press(&mut self, chords: &[Chord], turn: &Turn) -> Result<()> {
        let window = turn.window.0 as u32;
        let mut keyboard = Keyboard::borrow(&self.0, window)?;
        for (done, &chord) in chords.iter().enumerate() {
            turn.check_wanted()?;
            let keys = keyboard.keys_for(chord, &chords[done..])?;
            // Under the grab nobody can move the focus between the check and the key.
            let grab = GrabServer::grab(&self.0.connection).map_err(lost)?;
            if !self.0.has_keyboard(window)? {
                return Err(focus_lost(done, chords.len()));
            }
            keys.iter().try_for_each(|&key| self.fake(KEY_PRESS_EVENT, key, (0, 0)))?;
            keys.iter().rev().try_for_each(|&key| self.fake(KEY_RELEASE_EVENT, key, (0, 0)))?;
            drop(grab);
            self.0.connection.sync().map_err(lost)?;
            sleep(KEY_PACE);
        }
        Ok(())
    }

    fn move_to(&mut self, point: Point, _: &Turn) -> Result<()> {
        self.fake(MOTION_NOTIFY_EVENT, 0, (point.x as i16, point.y as i16))?;
        self.0.connection.sync().map_err(lost)
    }

    fn button(&mut self, down: bool) -> Result<()> {
        // A left-handed person has another button mapped to the primary one.
        let buttons =
            self.0.connection.get_pointer_mapping().map_err(lost)?.reply().map_err(lost)?.map;
        let primary = buttons.iter().position(|&it| it == 1).unwrap_or(0) as u8 + 1;
        self.fake(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, primary, (0, 0))?;
        self.0.connection.sync().map_err(lost)
    }
}

//! Real input on X11.

use std::collections::HashMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Point, Result};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ChangeWindowAttributesAux, ClientMessageEvent,
    ConnectionExt as _, EventMask, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
    ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

use super::{Chord, Device, KEY_PACE, Turn, focus_lost, lacking};
use crate::desktop::session::Session;
use crate::desktop::x11::{Server, lost};

const SHIFT: u32 = 0xffe1;
const CONTROL: u32 = 0xffe3;
const ALT: u32 = 0xffe9;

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

/// The person's keyboard, with Caps Lock off, on its first layout, and with unused keys lent to the
/// characters that it lacks. Dropping this puts all that back.
struct Keyboard<'a> {
    server: &'a Server,
    window: u32,
    before: xkb::GetStateReply,
    /// The key of each keysym on the layout, and whether it takes shift.
    layout: HashMap<u32, (u8, bool)>,
    unused: Vec<u8>,
    lent: HashMap<u32, u8>,
}

impl<'a> Keyboard<'a> {
    fn borrow(server: &'a Server, window: u32) -> Result<Self> {
        let connection = &server.connection;
        let before = connection
            .xkb_get_state(xkb::ID::USE_CORE_KBD.into())
            .map_err(lost)?
            .reply()
            .map_err(lost)?;
        if before.base_mods != ModMask::default() {
            return Err(Error::new(
                ErrorKind::NotInForeground,
                "the person is holding a modifier key",
            )
            .with_next_action("Try again in a moment."));
        }
        let (first, last) = (connection.setup().min_keycode, connection.setup().max_keycode);
        let mapping = connection
            .get_keyboard_mapping(first, last - first + 1)
            .map_err(lost)?
            .reply()
            .map_err(lost)?;
        let keys = || {
            (first..=last)
                .zip(mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1)))
        };
        let mut layout = HashMap::new();
        for level in [0, 1] {
            for (key, &keysym) in
                keys().filter_map(|(key, keysyms)| Some((key, keysyms.get(level)?)))
            {
                layout.entry(keysym).or_insert((key, level == 1));
            }
        }
        // Chromium takes the lowest key code for no key at all.
        let unused = keys()
            .skip(1)
            .filter(|(_, keysyms)| keysyms.iter().all(|&it| it == 0))
            .map(|(key, _)| key)
            .collect();
        let keyboard = Self { server, window, before, layout, unused, lent: HashMap::new() };
        keyboard.lock(ModMask::default(), xkb::Group::M1).map_err(lost)?;
        Ok(keyboard)
    }

    fn lock(&self, caps: ModMask, group: xkb::Group) -> Result<(), ReplyError> {
        let (device, none) = (xkb::ID::USE_CORE_KBD.into(), ModMask::default());
        let caps = caps & ModMask::LOCK;
        self.server
            .connection
            .xkb_latch_lock_state(device, ModMask::LOCK, caps, true, group, none, false, 0)?
            .check()
    }

    /// The keys to hold down for a chord, in order. `ahead` begins with that chord.
    fn keys_for(&mut self, chord: Chord, ahead: &[Chord]) -> Result<Vec<u8>> {
        if !self.layout.contains_key(&chord.keysym) && !self.lent.contains_key(&chord.keysym) {
            self.lend(ahead).map_err(lost)?;
        }
        let find = |keysym| {
            let found = self
                .layout
                .get(&keysym)
                .copied()
                .or(self.lent.get(&keysym).map(|&key| (key, false)));
            found.ok_or_else(|| lacking("a key for that character"))
        };
        let (key, shifted) = find(chord.keysym)?;
        let held = [(chord.ctrl, CONTROL), (chord.alt, ALT), (chord.shift || shifted, SHIFT)];
        let held =
            held.into_iter().filter(|(held, _)| *held).map(|(_, keysym)| Ok(find(keysym)?.0));
        held.chain([Ok(key)]).collect()
    }

    fn lend(&mut self, ahead: &[Chord]) -> Result<(), ReplyError> {
        self.take_back()?;
        for keysym in
            ahead.iter().map(|chord| chord.keysym).filter(|it| !self.layout.contains_key(it))
        {
            let Some(&key) = self.unused.get(self.lent.len()) else { break };
            if *self.lent.entry(keysym).or_insert(key) == key {
                self.server.connection.change_keyboard_mapping(1, key, 2, &[keysym; 2])?;
            }
        }
        self.let_app_catch_up()
    }

    fn take_back(&mut self) -> Result<(), ReplyError> {
        if !self.lent.is_empty() {
            self.let_app_catch_up()?;
        }
        for (_, key) in self.lent.drain() {
            self.server.connection.change_keyboard_mapping(1, key, 2, &[0; 2])?;
        }
        Ok(())
    }

    /// An app looks a key up when it gets round to it, so the mapping must stay until then. Its
    /// answer to a ping comes after all the keys before.
    fn let_app_catch_up(&self) -> Result<(), ReplyError> {
        const UNHEARD: Duration = Duration::from_millis(30);
        let Server { connection, root, atoms } = self.server;
        let protocols = self.server.numbers(self.window, atoms.WM_PROTOCOLS).ok().flatten();
        let answers = protocols.is_some_and(|all| all.contains(&atoms._NET_WM_PING));
        let listen = |mask| {
            connection
                .change_window_attributes(*root, &ChangeWindowAttributesAux::new().event_mask(mask))
        };
        while connection.poll_for_event()?.is_some() {}
        listen(EventMask::SUBSTRUCTURE_NOTIFY)?;
        if answers {
            let ping = [atoms._NET_WM_PING, x11rb::CURRENT_TIME, self.window, 0, 0];
            let ping = ClientMessageEvent::new(32, self.window, atoms.WM_PROTOCOLS, ping);
            connection.send_event(false, self.window, EventMask::NO_EVENT, ping)?;
        }
        connection.sync()?;
        let deadline = Instant::now() + if answers { Duration::from_secs(2) } else { UNHEARD * 4 };
        while Instant::now() < deadline {
            match connection.poll_for_event()? {
                Some(Event::ClientMessage(it))
                    if it.data.as_data32()[..3] == [atoms._NET_WM_PING, 0, self.window] =>
                {
                    break;
                }
                Some(_) => {}
                None => sleep(KEY_PACE),
            }
        }
        listen(EventMask::NO_EVENT)?.check()?;
        // An input method reads the mapping on a connection of its own, which no ping reaches.
        sleep(UNHEARD);
        Ok(())
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        let _ = self.take_back();
        let _ = self.lock(self.before.locked_mods, self.before.locked_group);
    }
}

//! Typing any character on whatever layout an X11 keyboard has.

use std::collections::HashMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Result};
use desktop_session::x11::Server;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask, ModMask,
};
use x11rb::wrapper::ConnectionExt as _;
use xkeysym::key;

use super::device::{KEY_INTERVAL, lacking};
use crate::platform::keys::Chord;
use crate::platform::native::errors::desktop_error;

/// The person's keyboard, with Caps Lock off, on its first layout, and with unused keys lent to the
/// characters that it lacks. Dropping this puts all that back.
pub(super) struct Keyboard<'a> {
    server: &'a Server,
    window: u32,
    before: xkb::GetStateReply,
    /// The key of each keysym on the layout, and whether it takes shift.
    layout: HashMap<u32, (u8, bool)>,
    unused: Vec<u8>,
    lent: HashMap<u32, u8>,
}

impl<'a> Keyboard<'a> {
    pub(super) fn borrow(server: &'a Server, window: u32) -> Result<Self> {
        let connection = &server.connection;
        let before = connection
            .xkb_get_state(xkb::ID::USE_CORE_KBD.into())
            .map_err(desktop_error)?
            .reply()
            .map_err(desktop_error)?;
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
            .map_err(desktop_error)?
            .reply()
            .map_err(desktop_error)?;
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
        keyboard.lock(ModMask::default(), xkb::Group::M1).map_err(desktop_error)?;
        Ok(keyboard)
    }

    fn lock(&self, caps: ModMask, group: xkb::Group) -> desktop_session::Result<()> {
        let (device, none) = (xkb::ID::USE_CORE_KBD.into(), ModMask::default());
        let caps = caps & ModMask::LOCK;
        let connection = &self.server.connection;
        Ok(connection
            .xkb_latch_lock_state(device, ModMask::LOCK, caps, true, group, none, false, 0)?
            .check()?)
    }

    /// The keys to hold down for a chord, in order. `ahead` begins with that chord.
    pub(super) fn keys_for(&mut self, chord: Chord, ahead: &[Chord]) -> Result<Vec<u8>> {
        if !self.layout.contains_key(&chord.keysym()) && !self.lent.contains_key(&chord.keysym()) {
            self.lend(ahead).map_err(desktop_error)?;
        }
        let find = |keysym| {
            let found = self
                .layout
                .get(&keysym)
                .copied()
                .or(self.lent.get(&keysym).map(|&key| (key, false)));
            found.ok_or_else(|| lacking("a key for that character"))
        };
        let (key, shifted) = find(chord.keysym())?;
        let held = [
            (chord.ctrl, key::Control_L),
            (chord.alt, key::Alt_L),
            (chord.shift || shifted, key::Shift_L),
        ];
        let held =
            held.into_iter().filter(|(held, _)| *held).map(|(_, keysym)| Ok(find(keysym)?.0));
        held.chain([Ok(key)]).collect()
    }

    fn lend(&mut self, ahead: &[Chord]) -> desktop_session::Result<()> {
        self.take_back()?;
        for keysym in
            ahead.iter().map(|chord| chord.keysym()).filter(|it| !self.layout.contains_key(it))
        {
            let Some(&key) = self.unused.get(self.lent.len()) else { break };
            if *self.lent.entry(keysym).or_insert(key) == key {
                self.server.connection.change_keyboard_mapping(1, key, 2, &[keysym; 2])?;
            }
        }
        self.let_app_catch_up()
    }

    fn take_back(&mut self) -> desktop_session::Result<()> {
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
    fn let_app_catch_up(&self) -> desktop_session::Result<()> {
        const INPUT_METHOD_DELAY: Duration = Duration::from_millis(30);
        let server @ Server { connection, root, .. } = self.server;
        let (wm_protocols, wm_ping) = (server.atom("WM_PROTOCOLS")?, server.atom("_NET_WM_PING")?);
        let protocols = server.property(self.window, wm_protocols).ok().flatten();
        let answers = protocols.is_some_and(|all| all.contains(&wm_ping));
        let listen = |mask| {
            connection
                .change_window_attributes(*root, &ChangeWindowAttributesAux::new().event_mask(mask))
        };
        while connection.poll_for_event()?.is_some() {}
        listen(EventMask::SUBSTRUCTURE_NOTIFY)?;
        if answers {
            let ping = [wm_ping, x11rb::CURRENT_TIME, self.window, 0, 0];
            let ping = ClientMessageEvent::new(32, self.window, wm_protocols, ping);
            connection.send_event(false, self.window, EventMask::NO_EVENT, ping)?;
        }
        connection.sync()?;
        let deadline =
            Instant::now() + if answers { Duration::from_secs(2) } else { INPUT_METHOD_DELAY * 4 };
        while Instant::now() < deadline {
            match connection.poll_for_event()? {
                Some(Event::ClientMessage(it))
                    if it.data.as_data32()[..3] == [wm_ping, 0, self.window] =>
                {
                    break;
                }
                Some(_) => {}
                None => sleep(KEY_INTERVAL),
            }
        }
        listen(EventMask::NO_EVENT)?.check()?;
        // An input method reads the mapping on a connection of its own, which no ping reaches.
        sleep(INPUT_METHOD_DELAY);
        Ok(())
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        let _ = self.take_back();
        let _ = self.lock(self.before.locked_mods, self.before.locked_group);
    }
}

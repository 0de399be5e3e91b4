//! Typing any character on whatever layout an X11 keyboard has.

use std::collections::HashMap;
use std::thread::sleep;
use std::time::Duration;

use aipm_client::Result;
use desktop_session::x11::Server;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask,
};
use x11rb::wrapper::ConnectionExt as _;
use xkeysym::key;

use super::device::lacking;
use super::x11_changes::ChangeRecord;
use super::x11_keymap;
use crate::model::Chord;
use crate::platform::linux::errors::desktop_error;
use crate::platform::shared::real_input::KEY_INTERVAL;
use crate::util::Deadline;

/// The person's keyboard, with unused keys lent to the characters that it lacks.
#[derive(Debug)]
pub(super) struct Keyboard {
    window: u32,
    /// The key of each keysym on the layout, and whether it takes shift.
    layout: HashMap<u32, (u8, bool)>,
    /// The same for the keys that are lent.
    lent: HashMap<u32, (u8, bool)>,
    /// Highest first, since layouts differ in the lower keys.
    unused: Vec<u8>,
}

impl Keyboard {
    pub(super) fn new(server: &Server, window: u32) -> desktop_session::Result<Self> {
        let connection = &server.connection;
        let (first, last) = (connection.setup().min_keycode, connection.setup().max_keycode);
        let mapping = connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let keys = || {
            (first..=last)
                .zip(mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1)))
        };
        let mut layout = HashMap::new();
        for level in [0, 1] {
            for (key, keysyms) in keys().filter(|(_, keysyms)| level < keysyms.len()) {
                layout.entry(keysyms[level]).or_insert((key, level == 1));
            }
        }
        // Chromium takes the lowest key code for no key at all.
        let unused = keys().skip(1).filter(|(_, keysyms)| keysyms.iter().all(|&it| it == 0));
        let mut unused: Vec<_> = unused.map(|(key, _)| key).collect();
        unused.reverse();
        Ok(Self { window, layout, lent: HashMap::new(), unused })
    }

    /// The key of a chord on the layout itself, and whether it takes shift.
    pub(super) fn place_of(&self, chord: Chord) -> Option<(u8, bool)> {
        self.layout.get(&chord.keysym()).copied()
    }

    /// The keys to hold down for the first of these chords, in order.
    pub(super) fn keys_for(
        &mut self,
        server: &Server,
        record: &mut ChangeRecord,
        ahead: &[Chord],
    ) -> Result<Vec<u8>> {
        let chord = ahead[0];
        if !self.layout.contains_key(&chord.keysym()) && !self.lent.contains_key(&chord.keysym()) {
            self.lend(server, record, ahead).map_err(desktop_error)?;
        }
        let find = |keysym| {
            let found = self.layout.get(&keysym).or(self.lent.get(&keysym)).copied();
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

    /// Changes the key map once, for as many of the coming characters as fit.
    fn lend(
        &mut self,
        server: &Server,
        record: &mut ChangeRecord,
        ahead: &[Chord],
    ) -> desktop_session::Result<()> {
        self.finish(server);
        self.lent.clear();
        let keys = &mut record.changes.lent;
        let levels = [false, true].into_iter();
        let mut free =
            levels.flat_map(|shifted| self.unused.iter().map(move |&key| (key, shifted)));
        for keysym in ahead.iter().map(|chord| chord.keysym()) {
            if self.layout.contains_key(&keysym) || self.lent.contains_key(&keysym) {
                continue;
            }
            let Some((key, shifted)) = free.next() else { break };
            self.lent.insert(keysym, (key, shifted));
            keys.entry(key).or_default()[usize::from(shifted)..].fill(keysym);
        }
        record.save(server)?;
        x11_keymap::lend(server, &record.keyboards, &record.changes.lent)?;
        self.let_app_catch_up(server)
    }

    /// Call it before the lent keys are changed or taken back.
    pub(super) fn finish(&self, server: &Server) {
        if !self.lent.is_empty() {
            _ = self.let_app_catch_up(server);
        }
    }

    /// An app looks a key up when it gets round to it, so the mapping must stay until then. Its
    /// answer to a ping comes after all the keys before.
    fn let_app_catch_up(&self, server: &Server) -> desktop_session::Result<()> {
        const INPUT_METHOD_DELAY: Duration = Duration::from_millis(30);
        let Server { connection, root, .. } = server;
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
        let limit = if answers { Duration::from_secs(2) } else { INPUT_METHOD_DELAY * 4 };
        let mut deadline = Deadline::after(limit).every(KEY_INTERVAL);
        while !deadline.left().is_zero() {
            match connection.poll_for_event()? {
                Some(Event::ClientMessage(it))
                    if it.data.as_data32()[..3] == [wm_ping, 0, self.window] =>
                {
                    break;
                }
                Some(_) => {}
                None => _ = deadline.pause_blocking(),
            }
        }
        listen(EventMask::NO_EVENT)?.check()?;
        // An input method reads the mapping on a connection of its own, which no ping reaches.
        sleep(INPUT_METHOD_DELAY);
        Ok(())
    }
}

//! What an action changes on an X server, and how to put it back.
//!
//! The server keeps such changes when a client is killed. So they are also written to the root
//! window, where the next engine finds them. A selection, which the server takes from a client that
//! is gone, tells whether the engine that wrote them is still at work.

use std::collections::BTreeMap;

use desktop_session::Result;
use desktop_session::x11::Server;
use serde::{Deserialize, Serialize};
use x11rb::connection::Connection as _;
use x11rb::protocol::xkb::{ConnectionExt as _, Group, ID};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_RELEASE_EVENT,
    MOTION_NOTIFY_EVENT, ModMask, PropMode,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::x11_keymap;

/// The name of the property, and of the selection.
const RECORD: &str = "_AIPM_INPUT_CHANGES";
const ALL_MODIFIERS: u8 = 0xff;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Changes {
    /// The modifiers that were locked, and the layout that was chosen.
    locks: Option<(u16, u8)>,
    /// The button that is down, and where it was pressed.
    pub(super) pressed: Option<(u8, i16, i16)>,
    /// The keys that are down for a click.
    #[serde(default)]
    pub(super) held: Vec<u8>,
    /// The symbols on keys that had none.
    pub(super) lent: BTreeMap<u8, [u32; 2]>,
}

#[derive(Debug)]
pub(super) struct ChangeRecord {
    name: Atom,
    pub(super) changes: Changes,
    /// The keyboards that are lent keys, our own first. Apps look all keys up on the person's.
    pub(super) keyboards: Vec<u16>,
}

impl ChangeRecord {
    pub(super) fn new(server: &Server) -> Result<Self> {
        let keyboards = vec![ID::USE_CORE_KBD.into()];
        Ok(Self { name: server.atom(RECORD)?, changes: Changes::default(), keyboards })
    }

    /// Takes the record over and undoes what it holds. False when another engine is at work.
    pub(super) fn claim(&mut self, server: &Server) -> Result<bool> {
        let Server { connection, root, .. } = server;
        // Under the grab no other engine can claim it between the question and the claim.
        let grab = x11rb::wrapper::GrabServer::grab(connection)?;
        let owner = connection.get_selection_owner(self.name)?;
        let left = connection.get_property(false, *root, self.name, AtomEnum::STRING, 0, 4096)?;
        let (is_free, left) = (owner.reply()?.owner == NONE, left.reply()?.value);
        if is_free {
            connection.set_selection_owner(*root, self.name, CURRENT_TIME)?;
        }
        drop(grab);
        connection.flush()?;
        if is_free && let Ok(left) = serde_json::from_slice(&left) {
            self.changes = left;
            self.undo(server)?;
        }
        Ok(is_free)
    }

    /// Undoes the changes, and gives the record up.
    pub(super) fn release(&mut self, server: &Server) -> Result<()> {
        let undone = self.undo(server);
        server.connection.set_selection_owner(NONE, self.name, CURRENT_TIME)?.check()?;
        // Events about the selection and the key map come unasked, and would pile up.
        while server.connection.poll_for_event()?.is_some() {}
        undone
    }

    /// Call it before the change is sent.
    pub(super) fn save(&self, server: &Server) -> Result<()> {
        let Server { connection, root, .. } = server;
        // What was held on a pair of our own goes away with that pair.
        let lasting = Changes { lent: self.changes.lent.clone(), ..Changes::default() };
        let changes = if self.keyboards.len() > 1 { &lasting } else { &self.changes };
        let json = serde_json::to_vec(changes).unwrap_or_default();
        let (mode, kind) = (PropMode::REPLACE, AtomEnum::STRING);
        connection.change_property8(mode, *root, self.name, kind, &json)?;
        Ok(())
    }

    /// Switches off Caps Lock, Num Lock and sticky modifiers, and goes to the first layout.
    pub(super) fn unlock(&mut self, server: &Server) -> Result<()> {
        let state = server.connection.xkb_get_state(ID::USE_CORE_KBD.into())?.reply()?;
        if state.mods == ModMask::default() && state.locked_group == Group::M1 {
            return Ok(());
        }
        self.changes.locks = Some((state.locked_mods.into(), state.locked_group.into()));
        self.save(server)?;
        set_locks(server, ModMask::default(), Group::M1)
    }

    fn undo(&mut self, server: &Server) -> Result<()> {
        let Server { connection, root, .. } = server;
        let changes = std::mem::take(&mut self.changes);
        if let Some((button, x, y)) = changes.pressed {
            // Letting go anywhere else would drop the thing where nobody chose.
            for (kind, detail) in [(MOTION_NOTIFY_EVENT, 0), (BUTTON_RELEASE_EVENT, button)] {
                connection.xtest_fake_input(kind, detail, CURRENT_TIME, *root, x, y, 0)?;
            }
        }
        for key in changes.held {
            connection.xtest_fake_input(KEY_RELEASE_EVENT, key, CURRENT_TIME, *root, 0, 0, 0)?;
        }
        if let Some((modifiers, layout)) = changes.locks {
            set_locks(server, modifiers.into(), layout.into())?;
        }
        x11_keymap::take_back(server, &self.keyboards, &changes.lent)?;
        connection.delete_property(*root, self.name)?;
        Ok(())
    }
}

/// It also clears the latches, which the next key would have used up anyway.
fn set_locks(server: &Server, locked: ModMask, layout: Group) -> Result<()> {
    let (device, all) = (ID::USE_CORE_KBD.into(), ModMask::from(ALL_MODIFIERS));
    let connection = &server.connection;
    Ok(connection
        .xkb_latch_lock_state(device, all, locked, true, layout, all, false, 0)?
        .check()?)
}

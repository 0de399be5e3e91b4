//! Changing many keys of an X11 keyboard with one request.
//!
//! Every client reloads the key map at each change, which takes a window manager a tenth of a second.

use std::collections::BTreeMap;

use desktop_session::Result;
use desktop_session::x11::Server;
use x11rb::connection::{Connection as _, RequestConnection as _};
use x11rb::protocol::xkb::{GetMapRequest, KeySymMap, MapPart, SetMapAux, SetMapRequest};
use x11rb::protocol::xproto::ConnectionExt as _;

/// The index of the standard key type in which Shift picks the second symbol.
const TWO_LEVEL: u8 = 1;

/// By key.
type Symbols = BTreeMap<u8, [u32; 2]>;

/// Gives the keyboard that the connection has after `switch` the layout of the one that it has now.
pub(super) fn copy(server: &Server, switch: impl FnOnce() -> Result<()>) -> Result<()> {
    let connection = &server.connection;
    let (first, last) = (connection.setup().min_keycode, connection.setup().max_keycode);
    let read = || -> Result<_> {
        let keys = connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let modifiers = connection.get_modifier_mapping()?.reply()?.keycodes;
        Ok((keys.keysyms_per_keycode, keys.keysyms, modifiers))
    };
    let wanted = read()?;
    switch()?;
    if read()? != wanted {
        let (width, symbols, modifiers) = wanted;
        connection.change_keyboard_mapping(last - first + 1, first, width, &symbols)?;
        connection.set_modifier_mapping(&modifiers)?.reply()?;
    }
    Ok(())
}

/// Gives each of these keys a symbol without Shift, and one with it.
pub(super) fn lend(server: &Server, keyboards: &[u16], keys: &Symbols) -> Result<()> {
    let edit = |key: &mut KeySymMap, symbols: [u32; 2]| {
        let (kt_index, syms) = ([TWO_LEVEL, 0, 0, 0], symbols.to_vec());
        *key = KeySymMap { kt_index, group_info: 1, width: 2, syms };
    };
    keyboards.iter().try_for_each(|&keyboard| change(server, keyboard, keys, edit))
}

/// Empties the keys that still have these symbols. The person may have loaded a layout since.
pub(super) fn take_back(server: &Server, keyboards: &[u16], keys: &Symbols) -> Result<()> {
    let edit = |key: &mut KeySymMap, symbols: [u32; 2]| {
        if key.syms == symbols {
            *key = KeySymMap::default();
        }
    };
    keyboards.iter().try_for_each(|&keyboard| change(server, keyboard, keys, edit))
}

/// A request covers a run of keys, so those in between are sent back as they are.
fn change(
    server: &Server,
    device_spec: u16,
    keys: &Symbols,
    edit: impl Fn(&mut KeySymMap, [u32; 2]),
) -> Result<()> {
    let Some((&first, &last)) = keys.keys().next().zip(keys.keys().next_back()) else {
        return Ok(());
    };
    let connection = &server.connection;
    let (first_key_sym, n_key_syms) = (first, (last - first).saturating_add(1));
    let partial = MapPart::KEY_SYMS;
    let get =
        GetMapRequest { device_spec, partial, first_key_sym, n_key_syms, ..Default::default() };
    let map = connection.send_trait_request_with_reply(get)?.reply()?;
    let mut run = map.map.syms_rtrn.unwrap_or_default();
    for (code, key) in (first..=last).zip(&mut run) {
        keys.get(&code).inspect(|&&symbols| edit(key, symbols));
    }
    let set = SetMapRequest {
        device_spec,
        min_key_code: map.min_key_code,
        max_key_code: map.max_key_code,
        first_key_sym,
        n_key_syms,
        total_syms: run.iter().map(|key| key.syms.len() as u16).sum(),
        values: std::borrow::Cow::Owned(SetMapAux::new().syms(run)),
        flags: Default::default(),
        first_type: 0,
        n_types: 0,
        first_key_action: 0,
        n_key_actions: 0,
        total_actions: 0,
        first_key_behavior: 0,
        n_key_behaviors: 0,
        total_key_behaviors: 0,
        first_key_explicit: 0,
        n_key_explicit: 0,
        total_key_explicit: 0,
        first_mod_map_key: 0,
        n_mod_map_keys: 0,
        total_mod_map_keys: 0,
        first_v_mod_map_key: 0,
        n_v_mod_map_keys: 0,
        total_v_mod_map_keys: 0,
        virtual_mods: Default::default(),
    };
    Ok(connection.send_trait_request_without_reply(set)?.check()?)
}

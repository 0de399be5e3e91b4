//! Telling an app which modifiers go with the engine's keys.
//!
//! Some toolkits read them from the key's event. Others follow the state of the first keyboard, and
//! would type our letters with the person's Shift and layout.

use desktop_session::Result;
use desktop_session::x11::Server;
use x11rb::connection::RequestConnection as _;
use x11rb::protocol::xkb::{self, ConnectionExt as _, StateNotifyEvent, StatePart};
use x11rb::protocol::xproto::{ConnectionExt as _, EventMask, Window};

use crate::platform::linux::input::x11_devices::Devices;

/// Tells a window's app, and no other, that the first keyboard is in the state of `keyboard`.
pub(crate) fn tell_modifiers(server: &Server, window: Window, keyboard: u16) -> Result<()> {
    let connection = &server.connection;
    let Some(extension) = connection.extension_information(xkb::X11_EXTENSION_NAME)? else {
        return Ok(());
    };
    let state = connection.xkb_get_state(keyboard)?.reply()?;
    let news = StateNotifyEvent {
        response_type: extension.first_event,
        xkb_type: xkb::STATE_NOTIFY_EVENT,
        device_id: Devices::PERSONS.keyboard as u8,
        mods: state.mods,
        base_mods: state.base_mods,
        latched_mods: state.latched_mods,
        locked_mods: state.locked_mods,
        group: state.group,
        base_group: state.base_group,
        latched_group: state.latched_group,
        locked_group: state.locked_group,
        changed: StatePart::MODIFIER_STATE | StatePart::GROUP_STATE,
        ..StateNotifyEvent::default()
    };
    Ok(connection.send_event(false, window, EventMask::NO_EVENT, news).map(drop)?)
}

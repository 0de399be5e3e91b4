//! The screen savers on the session's D-Bus, which all answer `GetActive`.

use std::{cell::OnceCell, time::Duration};

use zbus::Connection;

use super::{LOCKED, Witness};
use crate::{
    Result, Session,
    bus::{Bus, DAEMON, GNOME_SHIELD, Object, call},
};

const FREEDESKTOP: &str = "org.freedesktop.ScreenSaver";
const SAVERS: [Object<'_>; 7] = [
    // KDE's and light-locker. Some serve only one of the two paths.
    (FREEDESKTOP, "/org/freedesktop/ScreenSaver", FREEDESKTOP),
    (FREEDESKTOP, "/ScreenSaver", FREEDESKTOP),
    GNOME_SHIELD,
    ("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"),
    ("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver", "org.cinnamon.ScreenSaver"),
    ("org.mate.ScreenSaver", "/org/mate/ScreenSaver", "org.mate.ScreenSaver"),
    ("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver", "org.xfce.ScreenSaver"),
];

#[derive(Debug)]
struct Savers {
    bus: Bus,
    /// An Xvfb often inherits the bus of the desktop on which it was started, whose lock is not its own.
    is_hosts_bus: OnceCell<bool>,
}

pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Option<Box<dyn Witness>>> {
    let Some(address) = session.bus_address() else { return Ok(None) };
    let bus = Bus::connect(address, "the screen saver", timeout)?;
    Ok(Some(Box::new(Savers { bus, is_hosts_bus: OnceCell::new() })))
}

impl Witness for Savers {
    fn ask(&self, session: &Session) -> Result<Option<&'static str>> {
        // What follows a comma is the bus's id, which may be left out.
        let socket = |it: &Session| Some(it.bus_address()?.split(',').next()?.to_owned());
        let is_hosts_bus = || session.host().is_some_and(|host| socket(&host) == socket(session));
        let is_active = self.bus.run(is_any_active)?;
        Ok((is_active && !self.is_hosts_bus.get_or_init(is_hosts_bus)).then_some(LOCKED))
    }
}

async fn is_any_active(bus: Connection) -> zbus::Result<bool> {
    // A call to one that is only installed would start it.
    let running: Vec<String> = call(&bus, DAEMON, "ListNames", &()).await?;
    for saver in SAVERS.into_iter().filter(|saver| running.iter().any(|name| name == saver.0)) {
        // Some take a name only to be told of videos, and have no such method.
        if call(&bus, saver, "GetActive", &()).await.unwrap_or(false) {
            return Ok(true);
        }
    }
    Ok(false)
}

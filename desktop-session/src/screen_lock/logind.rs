//! The `LockedHint` that a desktop or a locker sets on its login session.

use std::{cell::OnceCell, collections::HashMap, time::Duration};

use zbus::{
    Connection,
    zvariant::{OwnedObjectPath, OwnedValue},
};

use super::{LOCKED, Witness};
use crate::{
    Result, Session,
    bus::{Bus, DAEMON, Object, call},
};

const LOGIND: &str = "org.freedesktop.login1";
const MANAGER: Object<'_> = (LOGIND, "/org/freedesktop/login1", "org.freedesktop.login1.Manager");

#[derive(Debug)]
struct Logind {
    bus: Bus,
    has_host: OnceCell<bool>,
}

/// One of the user's sessions. Ours says nothing: a program may run in SSH's, or in none.
struct Login {
    /// `x11`, `wayland`, or `tty` for a desktop that was started from a console.
    kind: String,
    /// Its X display. Not every display manager tells logind.
    display: String,
    is_locked: bool,
}

pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Option<Box<dyn Witness>>> {
    let Some(address) = session.system_bus_address() else { return Ok(None) };
    let bus = Bus::connect(address, "logind", timeout)?;
    Ok(Some(Box::new(Logind { bus, has_host: OnceCell::new() })))
}

impl Witness for Logind {
    fn ask(&self, session: &Session) -> Result<Option<&'static str>> {
        let logins = self.bus.run(logins)?;
        let display = session.x11_display().and_then(|display| display.to_str());
        let has_host = || *self.has_host.get_or_init(|| session.host().is_some());
        Ok(is_locked(&logins, display, has_host).then_some(LOCKED))
    }
}

async fn logins(bus: Connection) -> zbus::Result<Vec<Login>> {
    // A call to it would try to start it.
    if !call::<bool>(&bus, DAEMON, "NameHasOwner", &LOGIND).await? {
        return Ok(Vec::new());
    }
    let listed: Vec<(String, u32, String, String, OwnedObjectPath)> =
        call(&bus, MANAGER, "ListSessions", &()).await?;
    let (user, mut logins) = (rustix::process::geteuid().as_raw(), Vec::new());
    for (.., path) in listed.iter().filter(|(_, owner, ..)| *owner == user) {
        let object = (LOGIND, path.as_str(), "org.freedesktop.DBus.Properties");
        let all = call(&bus, object, "GetAll", &"org.freedesktop.login1.Session").await;
        // It may have ended since it was listed.
        let all: HashMap<String, OwnedValue> = all.unwrap_or_default();
        let text =
            |name: &str| all.get(name).and_then(|it| <&str>::try_from(it).ok()).unwrap_or("");
        if text("State") != "closing" {
            logins.push(Login {
                kind: text("Type").to_owned(),
                display: text("Display").to_owned(),
                is_locked: all.get("LockedHint").is_some_and(|it| bool::try_from(it) == Ok(true)),
            });
        }
    }
    Ok(logins)
}

/// Whether the login of the desktop with this X11 `display`, or else on Wayland, is locked. If no login
/// names the desktop, any counts that is not known to be another's.
fn is_locked(logins: &[Login], display: Option<&str>, has_host: impl Fn() -> bool) -> bool {
    let server = |display: &str| display.split('.').next().map(str::to_owned);
    let own = logins.iter().filter(|login| server(&login.display) == display.and_then(server));
    if let Some(is_locked) = own.map(|login| login.is_locked).max() {
        return is_locked;
    }
    let may_be_own = |login: &Login| match display {
        Some(_) => login.kind != "wayland" && login.display.is_empty(),
        None => login.kind != "x11",
    };
    logins.iter().any(|login| login.is_locked && may_be_own(login)) && !has_host()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_counts_unless_it_is_another_desktops() {
        let (ssh, wayland) = (("tty", "", false), None);
        for (logins, display, has_host, expected) in [
            (&[ssh, ("x11", ":0", true)][..], Some(":0.0"), true, true),
            (&[ssh, ("x11", "", true)], Some(":1"), false, true),
            (&[ssh, ("tty", "", true)], Some(":0"), false, true),
            (&[ssh, ("wayland", ":0", true)], wayland, false, true),
            (&[("tty", "", true)], wayland, false, true),
            (&[("x11", "", true), ("x11", ":10", false)], Some(":10"), false, false),
            (&[("x11", ":0", true)], Some(":99"), false, false),
            (&[("wayland", "", true)], Some(":99"), false, false),
            (&[("x11", "", true)], Some(":99"), true, false),
            (&[("x11", "", true)], wayland, false, false),
            (&[("wayland", "", true)], wayland, true, false),
        ] {
            let login = |&(kind, display, is_locked): &(&str, &str, bool)| Login {
                kind: kind.into(),
                display: display.into(),
                is_locked,
            };
            let all: Vec<_> = logins.iter().map(login).collect();
            assert_eq!(is_locked(&all, display, || has_host), expected, "{display:?}: {logins:?}");
        }
    }
}

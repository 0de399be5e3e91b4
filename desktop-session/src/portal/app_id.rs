//! The id by which the portal knows us. A token works only under the id that it was given to.
//!
//! By itself the portal takes the id of the editor or the terminal that started this process. From
//! version 1.20 on, a caller may name itself instead, after a desktop entry that is installed.

use std::{collections::HashMap, fs, io, time::Duration};

use tokio::time::sleep;
use zbus::{Connection, zvariant::Value};

use super::Access;
use crate::bus::{Object, call};

const REGISTRY: Object<'_> = (
    "org.freedesktop.portal.Desktop",
    "/org/freedesktop/portal/desktop",
    "org.freedesktop.host.portal.Registry",
);
/// A running portal learns of a new entry by watching its folder, which takes a moment.
const ATTEMPTS_AFTER_INSTALL: u32 = 30;
const PAUSE: Duration = Duration::from_millis(100);

pub(super) fn own(access: Access) -> &'static str {
    match access {
        Access::Screens => "org.aipm.pir",
        Access::Input => "org.aipm.aipm",
    }
}

/// The entry starts nothing and is in no menu. Dialogs take the name from it.
pub(super) fn install_entry(access: Access) -> io::Result<()> {
    let (id, home) = (own(access), crate::data_home().ok_or(io::ErrorKind::NotFound)?);
    let (folder, name) = (home.join("applications"), id.trim_start_matches("org.aipm."));
    let entry =
        format!("[Desktop Entry]\nType=Application\nName={name}\nExec=true\nNoDisplay=true\n");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("{id}.desktop")), entry)
}

/// Whether the portal took our own id. This must be the connection's first call to it.
pub(super) async fn register(bus: &Connection, access: Access, is_entry_new: bool) -> bool {
    let arguments = (own(access), HashMap::<&str, Value<'_>>::new());
    let mut attempts = if is_entry_new { ATTEMPTS_AFTER_INSTALL } else { 2 };
    // A portal that is just ending gives no reply. Under another id, its heir would ask the person again.
    let may_pass =
        |error: &str| error.ends_with(".NoReply") || is_entry_new && error.ends_with(".Failed");
    loop {
        attempts -= 1;
        match call::<()>(bus, REGISTRY, "Register", &arguments).await {
            Err(zbus::Error::MethodError(name, ..)) if may_pass(&name) && attempts > 0 => {
                sleep(PAUSE).await;
            }
            reply => return reply.is_ok(),
        }
    }
}

/// Stands for the id that the portal works out by itself, from this process's systemd unit.
pub(super) fn inherited() -> String {
    app_in(&fs::read_to_string("/proc/self/cgroup").unwrap_or_default()).to_owned()
}

/// The unit's name without the part that differs at each start. It is empty outside an app's unit.
fn app_in(cgroups: &str) -> &str {
    let app_of = |unit| match str::rsplit_once(unit, '.')? {
        (name, "scope") => Some(name.rsplit_once('-')?.0),
        (name, "service") => name.split('@').next(),
        _ => None,
    };
    let units = cgroups.split(['/', '\n']).filter(|unit| unit.starts_with("app-"));
    units.filter_map(app_of).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_is_the_same_at_each_start() {
        for (unit, app) in [
            ("app-gnome-code-4711.scope", "app-gnome-code"),
            ("app-org.kde.konsole@0a1b.service", "app-org.kde.konsole"),
            ("app-org.kde.konsole-12.scope/tab(34).scope", "app-org.kde.konsole"),
            ("app-org.gnome.Terminal.slice/vte-spawn-5f.scope", ""),
        ] {
            let cgroups = format!("0::/user.slice/user@1000.service/app.slice/{unit}\n");
            assert_eq!(app_in(&cgroups), app);
        }
    }
}

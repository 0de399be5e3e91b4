//! The owners of the windows that Mutter takes for its own.
//!
//! Nautilus and GNOME's portal get their Wayland connections from the shell, over the session bus.
//! Mutter then knows no other process for their windows than itself.

use std::collections::HashMap;

use crate::{
    Result,
    bus::{Bus, DAEMON, call, if_served},
    windows::stack::{Role, Stack},
};

/// Gives each such window to the process that holds its app's name on the bus, or else to none.
///
/// The app chooses that name, but a sandbox keeps its apps from getting such a connection.
pub(super) fn name_owners(stack: &mut Stack, shell: u32, bus: &Bus) -> Result<()> {
    let mut owners = HashMap::new();
    for surface in
        stack.surfaces.iter_mut().filter(|it| it.pid == Some(shell) && it.role != Role::Shell)
    {
        if let Some(app) = surface.app_id.clone().filter(|app| !owners.contains_key(app)) {
            owners.insert(app.clone(), owner(&app, bus)?);
        }
        surface.pid = surface.app_id.as_ref().and_then(|app| owners[app]);
    }
    Ok(())
}

fn owner(app_id: &str, bus: &Bus) -> Result<Option<u32>> {
    let name = match app_id {
        "xdg-desktop-portal-gnome" => "org.freedesktop.impl.portal.desktop.gnome",
        name => name,
    };
    let Ok(name) = zbus::names::WellKnownName::try_from(name.to_owned()) else { return Ok(None) };
    bus.run(|bus| async move {
        if_served(call(&bus, DAEMON, "GetConnectionUnixProcessID", &name).await)
    })
}

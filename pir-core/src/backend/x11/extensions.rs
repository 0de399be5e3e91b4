use desktop_session::x11::Connection;
use x11rb::{
    connection::RequestConnection,
    protocol::{
        damage::{self, ConnectionExt as _},
        randr::{self, ConnectionExt as _},
        shm::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, Window},
    },
};

use super::error::RequestError;
use crate::{Error, ErrorKind, Result};

/// What the server offers beyond the core protocol.
pub(super) struct Extensions {
    pub(super) shm: bool,
    pub(super) damage: bool,
    pub(super) monitors: bool,
    pub(super) xwayland: bool,
}

impl Extensions {
    pub(super) fn negotiate(connection: &Connection, root: Window) -> Result<Self, RequestError> {
        let has = |name| connection.extension_information(name).map(|found| found.is_some());
        // Descriptors cannot be passed to a remote display.
        let is_local = rustix::net::getsockname(connection.stream())
            .is_ok_and(|name| name.address_family() == rustix::net::AddressFamily::UNIX);
        let shm = is_local && has(shm::X11_EXTENSION_NAME)? && {
            let version = connection.shm_query_version()?.reply()?;
            (version.major_version, version.minor_version) >= (1, 2)
        };
        let damage = has(damage::X11_EXTENSION_NAME)?
            && connection.damage_query_version(1, 1)?.reply().is_ok();
        let monitors = has(randr::X11_EXTENSION_NAME)? && {
            let version = connection.randr_query_version(1, 5)?.reply()?;
            (version.major_version, version.minor_version) >= (1, 5)
        };
        let mut xwayland = has("XWAYLAND")?;
        if monitors {
            // Before it had its extension, Xwayland was known by the names of its outputs.
            for monitor in connection.randr_get_monitors(root, false)?.reply()?.monitors {
                let name = connection.get_atom_name(monitor.name)?.reply()?.name;
                xwayland |= name.starts_with(b"XWAYLAND");
            }
        }
        Ok(Self { shm, damage, monitors, xwayland })
    }

    pub(super) fn refuse_xwayland(&self) -> Result<()> {
        if !self.xwayland {
            return Ok(());
        }
        let message = "DISPLAY names Xwayland, whose root window does not show the desktop";
        Err(Error::new(ErrorKind::Unsupported, message)
            .with_next_action("Pass WAYLAND_DISPLAY and XDG_RUNTIME_DIR, or set PIR_CAPTURE_CMD."))
    }
}

//! Adding a pair of master devices to an X server, and making sure that it goes away again.

use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use desktop_session::x11::Server;
use desktop_session::{Result, Session};
use x11rb::connection::{Connection as _, RequestConnection as _};
use x11rb::protocol::xinput::{
    self, ChangeMode, ConnectionExt as _, Device, DeviceType, HierarchyChange, HierarchyChangeData,
    HierarchyChangeDataAddMaster, HierarchyChangeDataRemoveMaster, XIChangeHierarchyRequest,
};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::wrapper::GrabServer;
use x11rb::{CURRENT_TIME, NONE};

use crate::platform::linux::errors::DISPLAY_TIMEOUT;

/// The server adds ` pointer` and ` keyboard` to it.
const NAME: &str = "aipm";
/// The selection that an engine owns while it has a pair. The server takes it from one that is gone.
const CLAIM: &str = "_AIPM_OWN_INPUT";

/// The ids of a master pointer and its keyboard.
#[derive(Clone, Copy, Debug)]
pub(in crate::platform::linux::input) struct Devices {
    pub(in crate::platform::linux::input) pointer: u16,
    pub(in crate::platform::linux::input) keyboard: u16,
}

impl Devices {
    /// The pair that every X server starts with.
    pub(in crate::platform::linux::input) const PERSONS: Self = Self { pointer: 2, keyboard: 3 };
}

#[derive(Debug)]
pub(super) struct Pair {
    pub(super) devices: Devices,
    /// Removes the pair if this process is killed.
    watchdog: Option<Child>,
}

impl Pair {
    /// `None` if another engine has one: each would take the other's windows for the person's.
    pub(super) fn add(server: &Server, session: &Session) -> Result<Option<Self>> {
        let (connection, claim) = (&server.connection, server.atom(CLAIM)?);
        if !remove_abandoned(server)? {
            return Ok(None);
        }
        let grab = GrabServer::grab(connection)?;
        if connection.get_selection_owner(claim)?.reply()?.owner != NONE {
            return Ok(None);
        }
        connection.set_selection_owner(server.root, claim, CURRENT_TIME)?;
        let add = HierarchyChangeDataAddMaster { send_core: true, enable: true, name: NAME.into() };
        let len = 2 + NAME.len().div_ceil(4) as u16;
        let change = HierarchyChange { len, data: HierarchyChangeData::AddMaster(add) };
        connection.xinput_xi_change_hierarchy(&[change])?.check()?;
        let added = find(server)?.pop();
        drop(grab);
        connection.flush()?;
        Ok(added.map(|devices| Self { devices, watchdog: start_watchdog(session, devices) }))
    }

    pub(super) fn remove(&mut self, server: &Server) -> Result<()> {
        if let Some(mut watchdog) = self.watchdog.take() {
            _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
        server.connection.xinput_xi_change_hierarchy(&[removal(self.devices)])?;
        Ok(server
            .connection
            .set_selection_owner(NONE, server.atom(CLAIM)?, CURRENT_TIME)?
            .check()?)
    }
}

/// Removes the pair of an engine that was killed, and says whether the server can have such pairs.
pub(in crate::platform::linux::input) fn remove_abandoned(server: &Server) -> Result<bool> {
    let (connection, claim) = (&server.connection, server.atom(CLAIM)?);
    if connection.extension_information(xinput::X11_EXTENSION_NAME)?.is_none() {
        return Ok(false);
    }
    let version = connection.xinput_xi_query_version(2, 2)?.reply()?;
    if (version.major_version, version.minor_version) < (2, 2) {
        return Ok(false);
    }
    let grab = GrabServer::grab(connection)?;
    if connection.get_selection_owner(claim)?.reply()?.owner == NONE {
        for devices in find(server)? {
            connection.xinput_xi_change_hierarchy(&[removal(devices)])?;
        }
    }
    drop(grab);
    Ok(connection.flush().map(|()| true)?)
}

fn find(server: &Server) -> Result<Vec<Devices>> {
    let masters = server.connection.xinput_xi_query_device(Device::ALL_MASTER)?.reply()?.infos;
    let name = format!("{NAME} pointer").into_bytes();
    let ours =
        masters.iter().filter(|it| it.type_ == DeviceType::MASTER_POINTER && it.name == name);
    Ok(ours.map(|it| Devices { pointer: it.deviceid, keyboard: it.attachment }).collect())
}

fn removal(devices: Devices) -> HierarchyChange {
    let remove = HierarchyChangeDataRemoveMaster {
        deviceid: devices.pointer,
        // A device that was plugged in meanwhile may have been attached to the pair.
        return_mode: ChangeMode::ATTACH,
        return_pointer: Devices::PERSONS.pointer,
        return_keyboard: Devices::PERSONS.keyboard,
    };
    HierarchyChange { len: 3, data: HierarchyChangeData::RemoveMaster(remove) }
}

/// A window manager that is left with a dead engine's keyboard no longer moves the person's focus.
/// So a shell waits for this process to end, and then writes the removal to a connection of its own.
fn start_watchdog(session: &Session, devices: Devices) -> Option<Child> {
    // The server drops the requests of a client that has hung up, hence the sleep.
    const SCRIPT: &str = r#"read _; printf "$1"; sleep 1"#;
    let connection = Server::connect(session, DISPLAY_TIMEOUT).ok()?.connection;
    let extension = connection.extension_information(xinput::X11_EXTENSION_NAME).ok()??;
    let request = XIChangeHierarchyRequest { changes: vec![removal(devices)].into() };
    let bytes = request.serialize(extension.major_opcode).0.concat();
    let escaped: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
    let socket = connection.stream().as_fd().try_clone_to_owned().ok()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, "aipm-watchdog", &escaped]).current_dir("/").process_group(0);
    shell.stdin(Stdio::piped()).stdout(socket).stderr(Stdio::null()).spawn().ok()
}

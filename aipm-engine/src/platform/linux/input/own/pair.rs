//! A second pair of master devices on an X server, and an engine's claim on it.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use desktop_session::x11::Server;
use desktop_session::{Result, Session};
use x11rb::connection::{Connection as _, RequestConnection as _};
use x11rb::protocol::xinput::{
    self, ChangeMode, ConnectionExt as _, Device, DeviceType, HierarchyChange, HierarchyChangeData,
    HierarchyChangeDataAddMaster, HierarchyChangeDataRemoveMaster, XISetClientPointerRequest,
};
use x11rb::protocol::xproto::{ConnectionExt as _, Window};
use x11rb::wrapper::GrabServer;
use x11rb::{CURRENT_TIME, NONE};

use crate::platform::linux::errors::DISPLAY_TIMEOUT;
use crate::platform::linux::input::x11_devices::Devices;

/// The server adds ` pointer` and ` keyboard` to it.
const NAME: &str = "aipm";
/// The selection that an engine owns while it uses the pair. The server takes it from one that is gone.
const CLAIM: &str = "_AIPM_OWN_INPUT";

/// It ends with the connection that it was made on.
#[derive(Debug)]
pub(super) struct Claim {
    pub(super) devices: Devices,
    watchdog: Option<Watchdog>,
}

impl Claim {
    /// Adds the pair unless it is there. `None` if another engine has it: each would take the
    /// other's windows for the person's.
    pub(super) fn make(server: &Server, session: &Session) -> Result<Option<Self>> {
        let connection = &server.connection;
        let grab = GrabServer::grab(connection)?;
        if !is_free(server)? {
            return Ok(None);
        }
        connection.set_selection_owner(server.root, server.atom(CLAIM)?, CURRENT_TIME)?;
        if find(server)?.is_none() {
            let add =
                HierarchyChangeDataAddMaster { send_core: true, enable: true, name: NAME.into() };
            let len = 2 + NAME.len().div_ceil(4) as u16;
            let change = HierarchyChange { len, data: HierarchyChangeData::AddMaster(add) };
            connection.xinput_xi_change_hierarchy(&[change])?.check()?;
        }
        let devices = find(server)?;
        drop(grab);
        connection.flush()?;
        Ok(devices.map(|devices| Self { devices, watchdog: Watchdog::start(session) }))
    }

    /// Has a window's program given the first pair again, should this process be killed.
    pub(super) fn insure(&mut self, window: Window) {
        self.watchdog.iter_mut().for_each(|watchdog| watchdog.add(window));
    }

    pub(super) fn give_up(&mut self, server: &Server) -> Result<()> {
        self.watchdog = None;
        Ok(server
            .connection
            .set_selection_owner(NONE, server.atom(CLAIM)?, CURRENT_TIME)?
            .check()?)
    }
}

/// The pair, if it is there and no engine has it.
pub(super) fn abandoned(server: &Server) -> Result<Option<Devices>> {
    if is_free(server)? { find(server) } else { Ok(None) }
}

pub(super) fn remove(server: &Server, devices: Devices) -> Result<()> {
    let remove = HierarchyChangeDataRemoveMaster {
        deviceid: devices.pointer,
        // A device that was plugged in meanwhile may have been attached to the pair.
        return_mode: ChangeMode::ATTACH,
        return_pointer: Devices::PERSONS.pointer,
        return_keyboard: Devices::PERSONS.keyboard,
    };
    let change = HierarchyChange { len: 3, data: HierarchyChangeData::RemoveMaster(remove) };
    Ok(server.connection.xinput_xi_change_hierarchy(&[change])?.check()?)
}

/// Whether the server can have such a pair, and no engine claims it.
fn is_free(server: &Server) -> Result<bool> {
    let connection = &server.connection;
    if connection.extension_information(xinput::X11_EXTENSION_NAME)?.is_none() {
        return Ok(false);
    }
    let version = connection.xinput_xi_query_version(2, 2)?.reply()?;
    Ok((version.major_version, version.minor_version) >= (2, 2)
        && connection.get_selection_owner(server.atom(CLAIM)?)?.reply()?.owner == NONE)
}

fn find(server: &Server) -> Result<Option<Devices>> {
    let masters = server.connection.xinput_xi_query_device(Device::ALL_MASTER)?.reply()?.infos;
    let name = format!("{NAME} pointer").into_bytes();
    let ours = masters.iter().find(|it| it.type_ == DeviceType::MASTER_POINTER && it.name == name);
    Ok(ours.map(|it| Devices { pointer: it.deviceid, keyboard: it.attachment }))
}

/// A window manager that is left with a dead engine's keyboard no longer moves the person's focus.
/// So a shell gathers requests until this process ends, and writes them to a connection of its own.
#[derive(Debug)]
struct Watchdog {
    shell: Child,
    opcode: u8,
}

impl Watchdog {
    fn start(session: &Session) -> Option<Self> {
        // The server drops the requests of a client that has hung up, hence the sleep.
        const SCRIPT: &str = r#"while read -r one; do all=$all$one; done; printf "$all"; sleep 1"#;
        let connection = Server::connect(session, DISPLAY_TIMEOUT).ok()?.connection;
        let opcode =
            connection.extension_information(xinput::X11_EXTENSION_NAME).ok()??.major_opcode;
        let socket = connection.stream().as_fd().try_clone_to_owned().ok()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "aipm-watchdog"]).env_remove("all").current_dir("/");
        shell.process_group(0).stdin(Stdio::piped()).stdout(socket).stderr(Stdio::null());
        Some(Self { shell: shell.spawn().ok()?, opcode })
    }

    fn add(&mut self, window: Window) {
        let request = XISetClientPointerRequest { window, deviceid: Devices::PERSONS.pointer };
        let bytes = request.serialize(self.opcode).0.concat();
        let escaped: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
        self.shell.stdin.iter_mut().for_each(|input| _ = writeln!(input, "{escaped}"));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        _ = self.shell.kill().and_then(|()| self.shell.wait());
    }
}

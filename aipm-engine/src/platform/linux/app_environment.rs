//! The variables that an app gets from the desktop's menu.
//!
//! This process has an MCP client's instead: few of the desktop's, and the client's API keys.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::{env, fs};

use desktop_session::Session;
use desktop_session::atspi::pid_of;
use rustix::process::geteuid;
use tokio::net::UnixStream;
use zbus::Connection;
use zbus::zvariant::OwnedValue;

use super::errors::{DISPLAY_TIMEOUT, with_display_timeout};
use super::session_bus;
use crate::util::blocking;

/// How the names begin that are meant for one process, and would mislead the next.
const PER_PROCESS: &str = "DESKTOP_AUTOSTART_ID DESKTOP_STARTUP_ID GIO_LAUNCHED_ INVOCATION_ID \
    JOURNAL_STREAM LISTEN_ MANAGERPID MEMORY_PRESSURE_ NOTIFY_SOCKET SYSTEMD_EXEC_PID WATCHDOG_ \
    WAYLAND_SOCKET XDG_ACTIVATION_TOKEN";
/// Of this process's own variables, those that hold no secret.
const HARMLESS: &str = "HOME LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY \
    LC_NUMERIC LC_PAPER LC_TIME LOGNAME PATH SHELL TMPDIR TZ USER XDG_CACHE_HOME XDG_CONFIG_DIRS \
    XDG_CONFIG_HOME XDG_CURRENT_DESKTOP XDG_DATA_DIRS XDG_DATA_HOME XDG_SESSION_TYPE XDG_STATE_HOME";

pub(super) type Environment = BTreeMap<OsString, OsString>;

pub(super) async fn of(session: &Arc<Session>) -> Environment {
    let (mut environment, (manager, bus_pid)) =
        tokio::join!(of_window_manager(session), async { ask_bus(session).await.unzip() });
    // A compositor tells systemd what it sets after its own start.
    fill(&mut environment, manager.flatten().unwrap_or_default());
    // A compositor that may raise its priority keeps its variables from us.
    if !is_usable(&environment) {
        fill(&mut environment, of_process(bus_pid.flatten()).await);
    }
    if !is_usable(&environment) {
        let own = HARMLESS.split_whitespace().filter_map(|it| Some((it.into(), env::var_os(it)?)));
        fill(&mut environment, own);
    }
    environment.retain(|name, _| {
        !PER_PROCESS.split_whitespace().any(|start| name.as_bytes().starts_with(start.as_bytes()))
    });
    environment
}

fn is_usable(environment: &Environment) -> bool {
    environment.contains_key(OsStr::new("PATH"))
}

fn fill(environment: &mut Environment, more: impl IntoIterator<Item = (OsString, OsString)>) {
    for (name, value) in more {
        environment.entry(name).or_insert(value);
    }
}

async fn of_window_manager(session: &Arc<Session>) -> Environment {
    let pid = match session.wayland_socket() {
        Some(socket) => {
            let peer = UnixStream::connect(socket).await.and_then(|it| it.peer_cred());
            peer.ok().and_then(|it| it.pid()).map(i32::unsigned_abs)
        }
        None => {
            let session = session.clone();
            with_display_timeout(move || Ok(x11_window_manager(&session))).await.ok().flatten()
        }
    };
    of_process(pid).await
}

fn x11_window_manager(session: &Session) -> Option<u32> {
    let server = desktop_session::x11::Server::connect(session, DISPLAY_TIMEOUT).ok()?;
    let check = server.atom("_NET_SUPPORTING_WM_CHECK").ok()?;
    server.request_owner(*server.property(server.root, check).ok()??.first()?)()
}

/// What the user's systemd manager gives its services, and the pid of the bus itself.
async fn ask_bus(session: &Session) -> Option<(Option<Environment>, Option<u32>)> {
    let both = |bus| async move {
        Some(tokio::join!(of_systemd(&bus), pid_of(&bus, "org.freedesktop.DBus")))
    };
    session_bus::ask(session, both).await
}

async fn of_systemd(bus: &Connection) -> Option<Environment> {
    let (service, path) = (Some("org.freedesktop.systemd1"), "/org/freedesktop/systemd1");
    let property = ("org.freedesktop.systemd1.Manager", "Environment");
    let properties = Some("org.freedesktop.DBus.Properties");
    let reply = bus.call_method(service, path, properties, "Get", &property).await.ok()?;
    let lines = Vec::<String>::try_from(reply.body().deserialize::<OwnedValue>().ok()?).ok()?;
    Some(lines.iter().filter_map(|line| variable(line.as_bytes())).collect())
}

/// Nothing for another user's process, whose variables could make an app run that user's code.
async fn of_process(pid: Option<u32>) -> Environment {
    let read = move || {
        let file = format!("/proc/{}/environ", pid?);
        fs::metadata(&file).ok().filter(|it| it.uid() == geteuid().as_raw())?;
        Some(fs::read(file).ok()?.split(|&byte| byte == 0).filter_map(variable).collect())
    };
    blocking(move || Ok(read())).await.ok().flatten().unwrap_or_default()
}

fn variable(line: &[u8]) -> Option<(OsString, OsString)> {
    let equals = line.iter().position(|&byte| byte == b'=').filter(|&at| at > 0)?;
    Some((OsStr::from_bytes(&line[..equals]).into(), OsStr::from_bytes(&line[equals + 1..]).into()))
}

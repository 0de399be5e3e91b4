//! On macOS, finds the process that holds the socket, and then that process's user.

use std::io;
use std::net::SocketAddrV4;

use listeners::{Listener, Protocol, SocketState};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

pub(super) fn socket_owner(
    local: SocketAddrV4,
    remote: Option<SocketAddrV4>,
) -> io::Result<Option<u32>> {
    // The list has no remote addresses. The local one is enough, because macOS does not let a user
    // bind an address that another user's socket has.
    let is_it = |socket: &Listener| {
        let (ip, listens) =
            (socket.socket.ip().to_canonical(), socket.state == SocketState::Listen);
        socket.protocol == Protocol::TCP
            && listens == remote.is_none()
            && socket.socket.port() == local.port()
            && (ip == *local.ip() || listens && ip.is_unspecified())
    };
    let sockets = listeners::get_all().map_err(|error| io::Error::other(error.to_string()))?;
    Ok(sockets.into_iter().filter(is_it).find_map(|socket| user_of(socket.process.pid)))
}

fn user_of(pid: u32) -> Option<u32> {
    let (pid, mut system) = (Pid::from_u32(pid), System::new().ok()?);
    let only_user = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_user);
    system.process(pid)?.effective_user_id().map(|uid| **uid)
}

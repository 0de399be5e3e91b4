//! Linux records the user in each socket.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};

use netlink_packet_core::{NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
use netlink_packet_sock_diag::{AF_INET, IPPROTO_TCP, SockDiagMessage};
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

/// The remote address of a listener.
const UNCONNECTED: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0);

pub(super) fn socket_owner(
    local: SocketAddrV4,
    remote: Option<SocketAddrV4>,
) -> io::Result<Option<u32>> {
    // A kernel without its `tcp_diag` module also says "no such socket".
    match by_sock_diag(local, remote) {
        Ok(Some(uid)) => Ok(Some(uid)),
        Ok(None) | Err(_) => by_proc(local, remote),
    }
}

/// One exact lookup, which takes microseconds where `/proc/net/tcp` walks every socket.
fn by_sock_diag(local: SocketAddrV4, remote: Option<SocketAddrV4>) -> io::Result<Option<u32>> {
    let remote = remote.unwrap_or(UNCONNECTED);
    let query = SockDiagMessage::InetRequest(InetRequest {
        family: AF_INET,
        protocol: IPPROTO_TCP,
        extensions: ExtensionFlags::empty(),
        states: StateFlags::all(),
        socket_id: SocketId {
            source_address: (*local.ip()).into(),
            source_port: local.port(),
            destination_address: (*remote.ip()).into(),
            destination_port: remote.port(),
            interface_id: 0,
            cookie: [0xff; 8], // matches any socket
        },
    });
    let mut request = NetlinkMessage::new(NetlinkHeader::default(), query.into());
    request.header.flags = NLM_F_REQUEST;
    request.finalize();
    let mut buffer = [0; 512];
    request.serialize(&mut buffer);

    let (family, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    let kernel = net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol)?;
    net::send(&kernel, &buffer[..request.buffer_len()], SendFlags::empty())?;
    let (length, _) = net::recv(&kernel, &mut buffer, RecvFlags::DONTWAIT)?;

    let reply = NetlinkMessage::deserialize(&buffer[..length]).map_err(io::Error::other)?;
    let NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found)) = reply.payload else {
        return Ok(None);
    };
    // A closed socket has no inode, and a lookup of a connection that is gone can land on a listener.
    let socket = found.header;
    let is_it = socket.inode != 0 && socket.socket_id.destination_port == remote.port();
    Ok(is_it.then_some(socket.uid))
}

fn by_proc(local: SocketAddrV4, remote: Option<SocketAddrV4>) -> io::Result<Option<u32>> {
    let remote = remote.unwrap_or(UNCONNECTED);
    let covers = |listed: SocketAddr, wanted: SocketAddrV4| {
        let ip = listed.ip().to_canonical();
        listed.port() == wanted.port() && (ip.is_unspecified() || ip == *wanted.ip())
    };
    let ipv4 = procfs::net::tcp().map_err(io::Error::other)?;
    let found = ipv4.into_iter().chain(procfs::net::tcp6().unwrap_or_default()).find(|socket| {
        socket.inode != 0
            && covers(socket.local_address, local)
            && covers(socket.remote_address, remote)
    });
    Ok(found.map(|socket| socket.uid))
}

#[cfg(test)]
mod tests {
    use super::super::tests::assert_finds_only_the_socket_asked_for;

    #[test]
    fn each_lookup_is_right_alone() {
        assert_finds_only_the_socket_asked_for(super::by_sock_diag);
        assert_finds_only_the_socket_asked_for(super::by_proc);
    }
}

//! Asks Linux which user a TCP socket belongs to.

use std::io;
use std::net::{Ipv4Addr, SocketAddrV4};

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

/// The uid that owns this machine's TCP socket at `local` which is connected to `remote`, or which
/// listens there when `remote` is `None`. `Ok(None)` when no process holds such a socket.
///
/// # Errors
///
/// When the kernel answers neither through `sock_diag` nor through `/proc/net`.
pub fn socket_owner(local: SocketAddrV4, remote: Option<SocketAddrV4>) -> io::Result<Option<u32>> {
    let remote = remote.unwrap_or(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));
    // A kernel without its TCP diagnosis module also says "no such socket".
    match by_sock_diag(local, remote) {
        Ok(Some(uid)) => Ok(Some(uid)),
        Ok(None) | Err(_) => by_proc(local, remote),
    }
}

/// One exact lookup, which takes microseconds where `/proc/net/tcp` walks every socket.
fn by_sock_diag(local: SocketAddrV4, remote: SocketAddrV4) -> io::Result<Option<u32>> {
    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const NLM_F_REQUEST: u16 = 1;
    const AF_INET: u8 = 2;
    const IPPROTO_TCP: u8 = 6;
    let address = |end: SocketAddrV4| [&end.ip().octets()[..], &[0; 12]].concat();

    // `nlmsghdr`, then `inet_diag_req_v2`, as in sock_diag(7).
    let request = [
        &72u32.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &NLM_F_REQUEST.to_ne_bytes(),
        &[0; 8], // sequence and port id
        &[AF_INET, IPPROTO_TCP, 0, 0],
        &[0xff; 4], // any state
        &local.port().to_be_bytes(),
        &remote.port().to_be_bytes(),
        &address(local),
        &address(remote),
        &[0; 4],    // any interface
        &[0xff; 8], // no cookie
    ]
    .concat();
    let protocol = Some(netlink::SOCK_DIAG);
    let kernel = net::socket_with(
        AddressFamily::NETLINK,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC,
        protocol,
    )?;
    net::send(&kernel, &request, SendFlags::empty())?;

    let mut reply = [0; 512];
    let (length, _) = net::recv(&kernel, &mut reply, RecvFlags::DONTWAIT)?;
    let word =
        |at: usize| reply[..length].get(at..)?.first_chunk().copied().map(u32::from_ne_bytes);
    // `nlmsghdr`, then `inet_diag_msg`, which ends with the uid and the inode.
    let found = reply[4..6] == SOCK_DIAG_BY_FAMILY.to_ne_bytes();
    match (word(80), word(84)) {
        // A lookup of a connection that is gone can land on a listener.
        (Some(uid), Some(inode)) if found => {
            Ok((inode != 0 && reply[22..24] == remote.port().to_be_bytes()).then_some(uid))
        }
        _ => Err(Errno::NOENT.into()),
    }
}

fn by_proc(local: SocketAddrV4, remote: SocketAddrV4) -> io::Result<Option<u32>> {
    let is = |column: &str, end: SocketAddrV4| {
        let (address, port) = column.split_once(':').unwrap_or_default();
        let ip = format!("{:08X}", u32::from_ne_bytes(end.ip().octets()));
        let anywhere = address.bytes().all(|digit| digit == b'0');
        port == format!("{:04X}", end.port()) && (anywhere || address.ends_with(&ip))
    };
    let tables = std::fs::read_to_string("/proc/net/tcp")?
        + &std::fs::read_to_string("/proc/net/tcp6").unwrap_or_default();
    Ok(tables.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, from, to, _, _, _, _, uid, _, inode, ..]
            if inode != "0" && is(from, local) && is(to, remote) =>
        {
            uid.parse().ok()
        }
        _ => None,
    }))
}

#[cfg(test)]
mod tests {
    use std::net::{SocketAddr, TcpListener, TcpStream};

    use super::*;

    #[test]
    fn both_lookups_find_our_listener_and_our_connection() {
        let v4 = |address| match address {
            SocketAddr::V4(address) => address,
            SocketAddr::V6(_) => unreachable!(),
        };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = v4(listener.local_addr().unwrap());
        let stream = TcpStream::connect(server).unwrap();
        let client = v4(stream.local_addr().unwrap());
        let nowhere = SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0);
        let me = Some(rustix::process::geteuid().as_raw());

        assert_eq!(socket_owner(server, None).unwrap(), me);
        assert_eq!(socket_owner(client, Some(server)).unwrap(), me);
        assert_eq!(by_proc(server, nowhere).unwrap(), me);
        assert_eq!(by_proc(client, server).unwrap(), me);
        assert_eq!(socket_owner(client, None).unwrap(), None);
    }
}

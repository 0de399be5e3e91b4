//! The connections between `aipm run` and the engine, which only this user may use. They are on
//! loopback, and a file in the data folder holds the port.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use crate::platform::shared::runs::Socket;
use crate::platform::win32::user::{create_private_folder, owns_socket};

pub(super) fn bind(at: &Path) -> io::Result<TcpListener> {
    create_private_folder(at.parent().unwrap_or(at))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let draft = at.with_extension("new");
    fs::write(&draft, listener.local_addr()?.port().to_string())?;
    fs::rename(draft, at).map(|()| listener)
}

/// The file outlives a process that was killed, and anyone can then take its port.
pub(super) fn listener_in(file: &Path) -> io::Result<SocketAddr> {
    let port = fs::read_to_string(file)?.parse().map_err(io::Error::other)?;
    let address = SocketAddrV4::new(Ipv4Addr::LOCALHOST, port).into();
    owns_socket(address, None).then_some(address).ok_or(io::ErrorKind::ConnectionRefused.into())
}

pub(super) fn check_peer(local: SocketAddr, peer: SocketAddr) -> io::Result<()> {
    owns_socket(peer, Some(local)).then_some(()).ok_or(io::ErrorKind::PermissionDenied.into())
}

impl Socket for TcpStream {
    fn listen(at: &Path) -> io::Result<impl Iterator<Item = Self> + Send + use<>> {
        let listener = bind(at)?;
        let accept = move || -> io::Result<Self> {
            let (stream, peer) = listener.accept()?;
            check_peer(stream.local_addr()?, peer)?;
            stream.set_nodelay(true).map(|()| stream)
        };
        Ok(std::iter::repeat_with(accept).flatten())
    }

    fn connect(to: &Path, limit: Duration) -> io::Result<Self> {
        let stream = TcpStream::connect_timeout(&listener_in(to)?, limit)?;
        stream.set_read_timeout(Some(limit))?;
        stream.set_write_timeout(Some(limit))?;
        stream.set_nodelay(true).map(|()| stream)
    }
}

//! The sockets between `aipm run` and the engine, which only this user may use.

use std::fs::DirBuilder;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use rustix::net::sockopt::socket_peercred;

use crate::platform::shared::runs::Socket;

pub(super) fn bind(at: &Path) -> io::Result<UnixListener> {
    DirBuilder::new().recursive(true).mode(0o700).create(at.parent().unwrap_or(at))?;
    UnixListener::bind(at)
}

pub(super) fn of_this_user<S: AsFd>(stream: S) -> io::Result<S> {
    match socket_peercred(&stream)?.uid == rustix::process::geteuid() {
        true => Ok(stream),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

impl Socket for UnixStream {
    fn listen(at: &Path) -> io::Result<impl Iterator<Item = Self> + Send + use<>> {
        let listener = bind(at)?;
        Ok(std::iter::repeat_with(move || of_this_user(listener.accept()?.0)).flatten())
    }

    fn connect(to: &Path, limit: Duration) -> io::Result<Self> {
        let stream = of_this_user(UnixStream::connect(to)?)?;
        stream.set_read_timeout(Some(limit))?;
        stream.set_write_timeout(Some(limit))?;
        Ok(stream)
    }
}

//! Runs one of the desktop's own programs, with a time limit.

use std::{
    io::{self, Read},
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Command, Stdio},
    time::Duration,
};

const MAX_REPLY_BYTES: u64 = 16 << 20;

/// What `command` prints. It is killed if it is silent for `timeout`.
pub(crate) fn output(mut command: Command, timeout: Duration) -> io::Result<String> {
    // A socket, unlike a pipe, can have a read timeout.
    let (reader, writer) = UnixStream::pair()?;
    command.stdin(Stdio::null()).stdout(OwnedFd::from(writer)).stderr(Stdio::null());
    let mut child = command.spawn()?;
    // The command holds a copy of the writing end, which would keep the reader from its end.
    drop(command);
    let reply = read_reply(reader, timeout);
    let _ = child.kill();
    let _ = child.wait();
    reply
}

/// Reads `stream` to its end. A window's title need not be UTF-8, so the text is decoded lossily.
pub(crate) fn read_reply(stream: UnixStream, timeout: Duration) -> io::Result<String> {
    stream.set_read_timeout(Some(timeout))?;
    let mut reply = Vec::new();
    stream.take(MAX_REPLY_BYTES).read_to_end(&mut reply)?;
    Ok(String::from_utf8_lossy(&reply).into_owned())
}

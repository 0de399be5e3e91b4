//! Writes answers directly. Tokio's files would hand each write to another thread.

use std::{
    fs::File,
    io::{self, Write},
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{io::AsyncWrite, task::block_in_place};

/// The stream stays in blocking mode, which is a setting that it shares with other processes.
pub(crate) struct Output(pub(crate) File);

impl AsyncWrite for Output {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut file = &self.0;
        Poll::Ready(match writable_bytes(file) {
            // A client that does not read must not keep the server from hearing a signal.
            0 => block_in_place(|| file.write(bytes)),
            room => file.write(&bytes[..bytes.len().min(room)]),
        })
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// How many bytes can surely be written at once.
#[cfg(unix)]
fn writable_bytes(file: &File) -> usize {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let mut stream = [PollFd::new(file, PollFlags::OUT)];
    let _ = poll(&mut stream, Some(&Timespec::default()));
    if stream[0].revents().contains(PollFlags::OUT) { rustix::pipe::PIPE_BUF } else { 0 }
}

#[cfg(windows)]
fn writable_bytes(_: &File) -> usize {
    0
}

//! Learns that a program has written to its terminal, without seeing what.

use std::path::PathBuf;
use std::sync::OnceLock;

use aipm_client::Pid;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use tokio::net::unix::pipe::Receiver;

use super::process_tree::stat;

/// It needs nothing of the terminal's app, so the person's tmux gets no client and no pipe of ours.
#[derive(Debug)]
pub(super) struct OutputWatch {
    first: Pid,
    events: OnceLock<Option<Receiver>>,
}

impl OutputWatch {
    /// For the terminal of this process.
    pub(super) fn new(first: Pid) -> Self {
        Self { first, events: OnceLock::new() }
    }

    pub(super) fn listen(&self) {
        self.events.get_or_init(|| {
            let device = PathBuf::from(format!("/dev/pts/{}", stat(self.first)?.tty_nr().1));
            let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            inotify::add_watch(&events, device, WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE)
                .ok()?;
            // It is read as a pipe is.
            Receiver::from_owned_fd_unchecked(events).ok()
        });
    }

    /// A write through `/dev/tty`, and the echo of a key, go unnoticed.
    pub(super) async fn written(&self) {
        let Some(Some(events)) = self.events.get() else { return std::future::pending().await };
        while events.readable().await.is_ok() && events.try_read(&mut [0; 4096]).is_err() {}
    }
}

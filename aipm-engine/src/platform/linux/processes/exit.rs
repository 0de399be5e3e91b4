//! Waiting for a process to end.

use aipm_client::Pid;
use rustix::process::{self, PidfdFlags};
use tokio::net::unix::pipe::Receiver;

use crate::platform::processes::EXIT_POLL;

pub(super) async fn exit_of(pid: Pid) {
    if by_pidfd(pid).await.is_none() {
        tokio::time::sleep(EXIT_POLL).await;
    }
}

async fn by_pidfd(pid: Pid) -> Option<()> {
    let pid = process::Pid::from_raw(pid.0.try_into().ok()?)?;
    let handle = match process::pidfd_open(pid, PidfdFlags::empty()) {
        Err(rustix::io::Errno::SRCH) => return Some(()),
        opened => opened.ok()?,
    };
    // It turns readable like a pipe, and tokio has no safe way to poll just any descriptor.
    Receiver::from_owned_fd_unchecked(handle).ok()?.readable().await.ok()
}

//! Waiting for a process to end.

use aipm_client::Pid;

pub(super) async fn exit_of(pid: Pid) {
    if by_pidfd(pid).await.is_none() {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
}

#[cfg(target_os = "linux")]
async fn by_pidfd(pid: Pid) -> Option<()> {
    use rustix::process::{self, PidfdFlags};
    use tokio::net::unix::pipe::Receiver;

    let pid = process::Pid::from_raw(pid.0.try_into().ok()?)?;
    let handle = match process::pidfd_open(pid, PidfdFlags::empty()) {
        Err(rustix::io::Errno::SRCH) => return Some(()),
        opened => opened.ok()?,
    };
    // It turns readable like a pipe, and tokio has no safe way to poll just any descriptor.
    Receiver::from_owned_fd_unchecked(handle).ok()?.readable().await.ok()
}

#[cfg(not(target_os = "linux"))]
async fn by_pidfd(_: Pid) -> Option<()> {
    None
}

use std::{io, os::fd::AsFd, os::fd::OwnedFd};

use super::backend::OnChange;

/// A thread that reads a window system's events. Dropping this ends it.
pub(super) struct EventThread(OwnedFd);

impl EventThread {
    /// `next` blocks on `source` until there is a change, and returns false when the connection is
    /// lost. `on_change` is called after each, so that a waiting caller learns of the loss too.
    pub(super) fn spawn<S: AsFd + Send + 'static>(
        mut source: S,
        on_change: OnChange,
        mut next: impl FnMut(&mut S) -> bool + Send + 'static,
    ) -> io::Result<Self> {
        let socket = source.as_fd().try_clone_to_owned()?;
        std::thread::Builder::new().name("window-events".into()).spawn(move || {
            while next(&mut source) {
                on_change();
            }
            on_change();
        })?;
        Ok(Self(socket))
    }
}

impl Drop for EventThread {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.0, rustix::net::Shutdown::Both);
    }
}

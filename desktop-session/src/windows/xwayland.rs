//! The X11 windows of a Wayland desktop.

use std::{fs, sync::Mutex, time::Duration};

use super::x11::X11;
use crate::{Error, ErrorKind, Result, Session, Window, lock};

/// It connects at first use, since a connection may start the server.
pub(super) struct Xwayland {
    session: Session,
    timeout: Duration,
    x11: Mutex<Option<X11>>,
}

impl Xwayland {
    pub(super) fn new(session: &Session, timeout: Duration) -> Self {
        Self { session: session.clone(), timeout, x11: None.into() }
    }

    /// Whether the compositor has started it. Unlike a question, this does not.
    pub(super) fn is_running(&self) -> bool {
        let Some(pid) = self.session.compositor_pid() else { return false };
        let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"));
        let name = |child| fs::read_to_string(format!("/proc/{child}/comm")).unwrap_or_default();
        children.unwrap_or_default().split_whitespace().any(|child| name(child) == "Xwayland\n")
    }

    pub(super) fn ask<T>(&self, question: impl Fn(&X11) -> Result<T>) -> Result<T> {
        let mut x11 = lock(&self.x11);
        match x11.as_ref().map(&question) {
            // The server ends when it is idle, and starts again for the next client.
            Some(Err(error)) if error.kind() == ErrorKind::NoDesktop => {}
            Some(answer) => return answer,
            None => {}
        }
        let missing = || Error::new(ErrorKind::Unsupported, "this desktop has no Xwayland");
        let session = self.session.xwayland().ok_or_else(missing)?;
        question(x11.insert(X11::connect(&session, self.timeout)?))
    }
}

/// The process of these windows, if they all have the same.
pub(super) fn common_pid<'a>(mut windows: impl Iterator<Item = &'a Window>) -> Option<u32> {
    let pid = windows.next()?.pid;
    pid.filter(|_| windows.all(|it| it.pid == pid))
}

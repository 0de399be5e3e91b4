//! The X11 windows of a Wayland desktop.

use std::{sync::Mutex, time::Duration};

use super::x11::X11;
use crate::{Error, ErrorKind, Result, Session, lock};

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

//! A keyboard and a pointer of the engine's own on X11, with which it works in one app while the
//! person works in another.
//!
//! They are a second pair of XInput 2 master devices, with a focus of their own. Window managers and
//! most apps know of one pair only, which the rest of this folder makes up for.

mod modifiers;
mod pair;
mod pointer;
mod removal;
mod screen;
mod shield;

use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::thread;

use aipm_client::Result;
use desktop_session::Session;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub(super) use self::modifiers::tell_modifiers;
pub(super) use self::pointer::OwnPointer;
use self::removal::remove_if_quiet;
pub(super) use self::removal::remove_when_quiet;
use self::shield::{Shield, Watch};
use super::xtest::Xtest;
use crate::platform::Shielded;
use crate::platform::linux::errors::desktop_error;
use crate::util::lock;

/// How often the shield's time limits are checked.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 250_000_000 };

/// Empty once the devices are out of use.
type Shared = Arc<Mutex<Option<Own>>>;

#[derive(Debug)]
struct Own {
    shield: Shield,
    device: Arc<Mutex<Xtest>>,
}

/// The devices are in use from the first action in an app that the person is not in, until they have been
/// idle for a while or the person enters that app. Its calls block.
#[derive(Debug, Default)]
pub(super) struct OwnInput {
    shared: Mutex<Shared>,
    /// Where they were last used.
    session: Mutex<Option<Session>>,
}

impl OwnInput {
    /// See [`Input::shield`](crate::platform::input::Input::shield).
    pub(super) fn shield(&self, session: &Session, what: Shielded) -> Result<bool> {
        let mut shared = lock(&self.shared);
        if let Some(own) = &mut *lock(&shared)
            && own.shield.cover(what).is_ok_and(|watch| watch == Watch::GoesOn)
        {
            return Ok(true);
        }
        *lock(&shared) = None;
        let Some(mut shield) = Shield::raise(session, what).map_err(desktop_error)? else {
            return Ok(false);
        };
        *lock(&self.session) = Some(session.clone());
        let goes_on = shield.cover(what).map_err(desktop_error)? == Watch::GoesOn;
        let device = Arc::new(Mutex::new(Xtest::open_own(session, shield.devices())?));
        let events = shield.server().connection.stream().as_fd().try_clone_to_owned();
        *shared = Arc::new(Mutex::new(goes_on.then_some(Own { shield, device })));
        let (watched, session) = (shared.clone(), session.clone());
        let watcher = thread::Builder::new().name("aipm-shield".into());
        let started = events.and_then(|events| {
            watcher.spawn(move || {
                watch(&watched, events);
                remove_when_quiet(session);
            })
        });
        Ok(started.inspect_err(|_| *lock(&shared) = None).is_ok() && goes_on)
    }

    /// The devices, with their keyboard in a window of an app that is shielded.
    pub(super) fn enter(&self, window: u32) -> Result<Option<Arc<Mutex<Xtest>>>> {
        let shared = lock(&self.shared).clone();
        let mut own = lock(&shared);
        let Some(Own { shield, device }) = &mut *own else { return Ok(None) };
        Ok(shield.enter(window).map_err(desktop_error)?.then(|| device.clone()))
    }

    /// Leaves the desktop to the person's devices.
    pub(super) fn close(&self) {
        *lock(&lock(&self.shared)) = None;
    }
}

impl Drop for OwnInput {
    fn drop(&mut self) {
        self.close();
        lock(&self.session).iter().for_each(|session| _ = remove_if_quiet(session));
    }
}

fn watch(shared: &Shared, events: impl AsFd) {
    loop {
        _ = poll(&mut [PollFd::new(&events, PollFlags::IN)], Some(&TICK));
        let mut own = lock(shared);
        own.take_if(|own| !own.shield.catch_up().is_ok_and(|watch| watch == Watch::GoesOn));
        if own.is_none() {
            return;
        }
    }
}

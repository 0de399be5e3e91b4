//! Hearing from the X server that its windows have changed.

use std::collections::HashSet;
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};

use aipm_client::Result;
use rustix::event::{PollFd, PollFlags, poll};
use tokio::sync::watch;
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask};

use super::clients;
use crate::desktop::session::Session;
use crate::desktop::windows::EventThread;
use crate::desktop::x11::{Server, lost};
use crate::sync::lock;

#[derive(Debug)]
pub(super) struct Changes {
    listener: Arc<Mutex<Listener>>,
    _thread: EventThread,
}

#[derive(Debug)]
struct Listener {
    server: Server,
    followed: HashSet<u32>,
    count: u64,
    /// Signals what waits care about: the list, the focus and titles, but not moves.
    changed: watch::Sender<()>,
}

impl Changes {
    pub(super) fn follow(session: &Session, changed: watch::Sender<()>) -> Result<Self> {
        let server = Server::connect(session)?;
        let socket = || server.connection.stream().as_fd().try_clone_to_owned().map_err(lost);
        let (to_poll, to_close) = (socket()?, socket()?);
        let mut listener =
            Listener { server, followed: HashSet::new(), count: 0, changed: changed.clone() };
        // The root's children are the frames, which move and hide with their windows inside.
        listener.select(listener.server.root, EventMask::SUBSTRUCTURE_NOTIFY).map_err(lost)?;
        listener.follow_clients().and_then(|()| listener.take_events()).map_err(lost)?;

        let listener = Arc::new(Mutex::new(listener));
        let shared = listener.clone();
        let until_lost = move || loop {
            let _ = poll(&mut [PollFd::new(&to_poll, PollFlags::IN)], None);
            if lock(&shared).take_events().is_err() {
                return false;
            }
        };
        let thread = EventThread::spawn(to_close, changed, until_lost).map_err(lost)?;
        Ok(Self { listener, _thread: thread })
    }

    /// How many changes there have been up to this moment, those still on their way included.
    pub(super) fn count(&self) -> Result<u64> {
        let mut listener = lock(&self.listener);
        listener.round_trip().and_then(|()| listener.take_events()).map_err(lost)?;
        Ok(listener.count)
    }
}

impl Listener {
    fn take_events(&mut self) -> Result<(), ReplyError> {
        let atoms = self.server.atoms;
        let lists = [atoms._NET_CLIENT_LIST, atoms._NET_CLIENT_LIST_STACKING];
        let awaited = [atoms._NET_ACTIVE_WINDOW, atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()];
        let listed = [atoms._NET_WM_STATE, atoms._NET_WM_WINDOW_TYPE, atoms._GTK_FRAME_EXTENTS];
        while let Some(event) = self.server.connection.poll_for_event()? {
            match event {
                Event::PropertyNotify(it) if lists.contains(&it.atom) => {
                    self.follow_clients()?;
                    self.changed.send_replace(());
                }
                Event::PropertyNotify(it) if awaited.contains(&it.atom) => {
                    self.changed.send_replace(());
                }
                Event::PropertyNotify(it) if !listed.contains(&it.atom) => continue,
                // The server gives a closed window's id to the next one.
                Event::DestroyNotify(it) => _ = self.followed.remove(&it.window),
                _ => {}
            }
            self.count += 1;
        }
        Ok(())
    }

    fn follow_clients(&mut self) -> Result<(), ReplyError> {
        let now: HashSet<u32> = clients(&self.server)?.into_iter().flatten().collect();
        for &new in now.difference(&self.followed) {
            self.select(new, EventMask::STRUCTURE_NOTIFY)?;
        }
        self.followed = now;
        // So that no title set after the caller's next look goes unheard.
        self.round_trip()
    }

    fn select(&self, window: u32, events: EventMask) -> Result<(), ConnectionError> {
        let mask = ChangeWindowAttributesAux::new().event_mask(events | EventMask::PROPERTY_CHANGE);
        self.server.connection.change_window_attributes(window, &mask).map(drop)
    }

    /// The server sends events and replies in one stream, so all earlier events arrive first.
    fn round_trip(&self) -> Result<(), ReplyError> {
        self.server.connection.get_input_focus()?.reply().map(drop)
    }
}

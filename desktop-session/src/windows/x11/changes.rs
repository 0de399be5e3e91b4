//! Listens for changes to windows on a second connection, and keeps the last list until one comes.

use std::{
    collections::HashSet,
    os::fd::AsFd,
    sync::{Arc, Mutex},
};

use rustix::event::{PollFd, PollFlags, poll};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask},
    },
    wrapper::ConnectionExt as _,
};

use super::query::Screen;
use crate::{
    Error, ErrorKind, Result, Window, lock,
    windows::{backend::OnChange, events::EventThread},
};

pub(super) struct Changes {
    listener: Arc<Mutex<Listener>>,
    _thread: EventThread,
}

struct Listener {
    screen: Screen,
    /// The windows whose events are selected.
    followed: HashSet<u32>,
    /// The last list, if nothing in it has changed since.
    cache: Option<Vec<Window>>,
    /// Set after a failure, when events may have been missed.
    is_broken: bool,
    on_change: OnChange,
}

impl Changes {
    pub(super) fn listen(screen: Screen, on_change: OnChange) -> Result<Self> {
        let failed = |error| Error::connection("the X server", &error);
        let socket = screen.server.connection.stream().as_fd().try_clone_to_owned();
        let mut listener = Listener {
            screen,
            followed: HashSet::new(),
            cache: None,
            is_broken: false,
            on_change: on_change.clone(),
        };
        // The root's children are the frames, which move and hide with the windows inside them.
        listener.select(listener.screen.server.root, EventMask::SUBSTRUCTURE_NOTIFY)?;
        listener.follow_clients()?;
        listener.handle_events()?;

        let listener = Arc::new(Mutex::new(listener));
        let shared = listener.clone();
        // The listener reports each change itself, so this returns only when the connection is lost.
        let thread = EventThread::spawn(socket.map_err(failed)?, on_change, move |socket| {
            loop {
                let _ = poll(&mut [PollFd::new(socket, PollFlags::IN)], None);
                if lock(&shared).guarded(Listener::handle_events).is_err() {
                    return false;
                }
            }
        });
        Ok(Self { listener, _thread: thread.map_err(failed)? })
    }

    /// The last list if it is still right, and otherwise a new one from `list`, which must use
    /// another connection.
    pub(super) fn cached(&self, list: impl FnOnce() -> Result<Vec<Window>>) -> Result<Vec<Window>> {
        // While this is held no event is handled, so a change during `list` clears the cache after.
        let mut listener = lock(&self.listener);
        listener.guarded(|listener| {
            // The server sends events and replies in one stream, so all earlier events arrive first.
            listener.screen.server.connection.sync()?;
            listener.handle_events()
        })?;
        match &listener.cache {
            Some(windows) => Ok(windows.clone()),
            None => Ok(listener.cache.insert(list()?).clone()),
        }
    }
}

impl Listener {
    fn guarded(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.is_broken {
            let message = "the connection to the X server was lost";
            return Err(Error::new(ErrorKind::NoDesktop, message));
        }
        step(self).inspect_err(|_| self.is_broken = true)
    }

    /// Clears the cache on any change, and reports all but moves and changes of state.
    fn handle_events(&mut self) -> Result<()> {
        let atoms = self.screen.atoms;
        let lists = [atoms._NET_CLIENT_LIST, atoms._NET_CLIENT_LIST_STACKING];
        let reported = [atoms._NET_ACTIVE_WINDOW, atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()];
        let listed = [
            atoms.WM_STATE,
            atoms._NET_WM_STATE,
            atoms._NET_WM_WINDOW_TYPE,
            atoms._GTK_FRAME_EXTENTS,
        ];
        while let Some(event) = self.screen.server.connection.poll_for_event()? {
            match event {
                Event::PropertyNotify(it) if lists.contains(&it.atom) => {
                    self.follow_clients()?;
                    (self.on_change)();
                }
                Event::PropertyNotify(it) if reported.contains(&it.atom) => (self.on_change)(),
                Event::PropertyNotify(it) if !listed.contains(&it.atom) => continue,
                // The server gives a closed window's id to the next window.
                Event::DestroyNotify(it) => _ = self.followed.remove(&it.window),
                _ => {}
            }
            self.cache = None;
        }
        Ok(())
    }

    fn follow_clients(&mut self) -> Result<()> {
        let clients: HashSet<u32> = self.screen.clients()?.into_iter().flatten().collect();
        for &new in clients.difference(&self.followed) {
            self.select(new, EventMask::STRUCTURE_NOTIFY)?;
        }
        self.followed = clients;
        // The selections must be in effect before the caller lists again, or a title could be missed.
        Ok(self.screen.server.connection.sync()?)
    }

    fn select(&self, window: u32, events: EventMask) -> Result<()> {
        let mask = ChangeWindowAttributesAux::new().event_mask(events | EventMask::PROPERTY_CHANGE);
        self.screen.server.connection.change_window_attributes(window, &mask)?;
        Ok(())
    }
}

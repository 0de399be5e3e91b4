//! X11: MIT-SHM or `GetImage` for frames, DAMAGE to know when, and the window tree.

mod capture;
mod connect;
mod windows;

use std::{
    ffi::OsStr,
    io,
    os::fd::{AsFd, BorrowedFd},
    sync::Arc,
    time::{Duration, Instant},
};

use x11rb::{
    NONE,
    connection::Connection as _,
    errors::{ConnectionError, ReplyOrIdError},
    protocol::{
        Event,
        damage::{ConnectionExt as _, ReportLevel},
        xproto::{Rectangle, Window},
    },
};

use self::{
    capture::Camera,
    connect::{Address, Connection, Extensions},
};
use super::{
    Backend, Damage, Grid, Request, Watch,
    worker::{self, Display, Watcher, Worker},
};
use crate::{
    BoxFuture, Error, ErrorKind, Rect, Result, WindowId,
    window::{Placement, Stacked, WindowSource},
};

pub(crate) struct X11(Arc<Worker<Server>>);

impl X11 {
    pub(crate) fn new(display: &OsStr, key: Option<&OsStr>, patience: Duration) -> Result<Self> {
        let display = display.to_string_lossy().into_owned();
        Worker::spawn(Address { display, authority: key.map(Into::into), patience }).map(Self)
    }
}

impl Backend for X11 {
    fn name(&self) -> &str {
        "x11"
    }

    async fn capture(&self, request: Request) -> Result<Grid> {
        self.0.run(move |server, _| Ok(server.capture(request)?)).await
    }

    async fn watch(&self, area: Rect, damage: Damage) -> Result<Option<Watch>> {
        self.0.watch(area, damage).await
    }
}

impl WindowSource for X11 {
    fn stack(&self) -> BoxFuture<'_, Result<Vec<Stacked>>> {
        Box::pin(self.0.run(|server, _| Ok(server.stack()?)))
    }

    fn locate<'a>(&'a self, id: &'a WindowId) -> BoxFuture<'a, Result<Placement>> {
        let id = id.clone();
        Box::pin(self.0.run(move |server, _| server.locate(&id)))
    }

    fn inside(&self, picked: WindowId) -> BoxFuture<'_, Result<WindowId>> {
        Box::pin(self.0.run(move |server, _| server.inside(&picked)))
    }
}

struct Server {
    connection: Connection,
    root: Window,
    extensions: Extensions,
    camera: Camera,
    /// The subscription to drawing on the root window, while anybody watches.
    damage: Option<u32>,
}

impl Display for Server {
    type Address = Address;

    fn connect(address: &Address) -> Result<Self> {
        let (connection, screen) = address.connect()?;
        let root = connection.setup().roots[screen].root;
        let extensions = Extensions::negotiate(&connection, root)?;
        let camera = Camera::new(connection.setup(), screen, extensions.shm);
        Ok(Self { connection, root, extensions, camera, damage: None })
    }

    fn socket(&self) -> BorrowedFd<'_> {
        self.connection.stream().as_fd()
    }

    fn reports_damage(&self) -> bool {
        self.extensions.damage
    }

    fn tend(&mut self, watchers: &[Watcher]) -> Result<Option<Instant>> {
        self.follow_damage(watchers)?;
        Ok(self.camera.wipe_when_due())
    }
}

impl Server {
    fn follow_damage(&mut self, watchers: &[Watcher]) -> Result<(), Fault> {
        match (self.damage, watchers.is_empty()) {
            (None, true) => return Ok(()),
            (None, false) => self.subscribe()?,
            (Some(damage), true) => {
                self.connection.damage_destroy(damage)?;
                self.connection.flush()?;
                self.damage = None;
            }
            (Some(_), false) => {}
        }
        while let Some(event) = self.connection.poll_for_event()? {
            if let Event::DamageNotify(event) = event {
                let touched = watchers.iter().filter(|w| w.area.overlaps(to_rect(event.area)));
                touched.for_each(|watcher| watcher.damage.report());
            }
        }
        Ok(())
    }

    /// At this level the server reports each pixel once until the next capture, so a video that
    /// plays elsewhere on the screen costs nothing.
    fn subscribe(&mut self) -> Result<(), Fault> {
        let damage = self.connection.generate_id()?;
        self.connection.damage_create(damage, self.root, ReportLevel::DELTA_RECTANGLES)?.check()?;
        self.damage = Some(damage);
        // A new subscription reports the whole screen. The watchers have yet to capture it anyway.
        while self.connection.poll_for_event()?.is_some() {}
        Ok(())
    }

    fn forget_damage(&self) -> Result<(), Fault> {
        if let Some(damage) = self.damage {
            self.connection.damage_subtract(damage, NONE, NONE)?;
        }
        Ok(())
    }
}

fn to_rect(Rectangle { x, y, width, height }: Rectangle) -> Rect {
    Rect::new(x.into(), y.into(), width.into(), height.into())
}

/// Lets `?` carry both kinds of error, and keeps x11rb's types out of the public [`Error`].
enum Fault {
    Protocol(ReplyOrIdError),
    Ours(Error),
}

impl Fault {
    /// Whether the server refused a request, as it does for a window that has just closed.
    fn is_refusal(&self) -> bool {
        matches!(self, Self::Protocol(ReplyOrIdError::X11Error(_)))
    }
}

macro_rules! fault_from {
    ($($variant:ident($source:ty)),*) => {$(
        impl From<$source> for Fault {
            fn from(error: $source) -> Self {
                Self::$variant(error.into())
            }
        }
    )*};
}
fault_from!(
    Protocol(ConnectionError),
    Protocol(x11rb::errors::ReplyError),
    Protocol(ReplyOrIdError),
    Ours(Error)
);

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Ours(error) => error,
            Fault::Protocol(ReplyOrIdError::X11Error(error)) => {
                let (request, why) = (error.request_name.unwrap_or("a request"), error.error_kind);
                let message = format!("the X server refused {request}: {why:?}");
                Self::new(ErrorKind::CaptureFailed, message)
            }
            Fault::Protocol(ReplyOrIdError::ConnectionError(ConnectionError::IoError(error))) => {
                worker::lost("the X server", &error)
            }
            Fault::Protocol(other) => worker::lost("the X server", &io::Error::other(other)),
        }
    }
}

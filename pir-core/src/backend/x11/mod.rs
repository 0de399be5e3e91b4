//! X11: frames come from MIT-SHM or `GetImage`, and DAMAGE says when to take one.

mod capture;
mod error;
mod extensions;

use std::{
    os::fd::{AsFd, BorrowedFd},
    time::{Duration, Instant},
};

use desktop_session::{Session, x11};
use x11rb::{
    NONE,
    connection::Connection as _,
    protocol::{
        Event,
        damage::{ConnectionExt as _, ReportLevel},
        xproto::Rectangle,
    },
};

use self::{
    capture::{Capturer, Server},
    error::RequestError,
    extensions::Extensions,
};
use super::{
    Backend, Grid, Request,
    worker::{Display, Watcher, Worker},
};
use crate::{Error, Rect, Result};

pub(crate) fn spawn_x11(session: Session, timeout: Duration) -> Result<impl Backend> {
    Worker::<Server>::spawn((session, timeout))
}

impl Display for Server {
    const NAME: &'static str = "x11";
    type Address = (Session, Duration);

    fn connect((session, timeout): &Self::Address) -> Result<Self> {
        let x11::Server { connection, screen, root, .. } =
            x11::Server::connect(session, *timeout).map_err(Error::from_session)?;
        let extensions = Extensions::negotiate(&connection, root)?;
        let capturer = Capturer::new(connection.setup(), screen, extensions.shm);
        Ok(Self { connection, root, extensions, capturer, damage: None })
    }

    fn socket(&self) -> BorrowedFd<'_> {
        self.connection.stream().as_fd()
    }

    fn reports_damage(&self) -> bool {
        self.extensions.damage
    }

    fn capture(&mut self, request: Request, _: &[Watcher]) -> Result<Grid> {
        let grid = self.read_screen(request);
        self.capturer.wipe_soon();
        Ok(grid?)
    }

    fn process_events(&mut self, watchers: &[Watcher]) -> Result<Option<Instant>> {
        self.follow_damage(watchers)?;
        Ok(self.capturer.wipe_when_due())
    }
}

impl Server {
    fn follow_damage(&mut self, watchers: &[Watcher]) -> Result<(), RequestError> {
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
    fn subscribe(&mut self) -> Result<(), RequestError> {
        let damage = self.connection.generate_id()?;
        self.connection.damage_create(damage, self.root, ReportLevel::DELTA_RECTANGLES)?.check()?;
        self.damage = Some(damage);
        // A new subscription reports the whole screen. The watchers have yet to capture it anyway.
        while self.connection.poll_for_event()?.is_some() {}
        Ok(())
    }

    fn forget_damage(&self) -> Result<(), RequestError> {
        if let Some(damage) = self.damage {
            self.connection.damage_subtract(damage, NONE, NONE)?;
        }
        Ok(())
    }
}

fn to_rect(Rectangle { x, y, width, height }: Rectangle) -> Rect {
    Rect::new(x.into(), y.into(), width.into(), height.into())
}

//! Screen sharing and input through the desktop portals, which ask the person once.
//!
//! The answer is kept in a file that any number of programs may share.

mod app_id;
mod consent;
mod request;

use std::{
    fs::File,
    io,
    os::{fd::OwnedFd, unix::net::UnixStream},
    path::PathBuf,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use ashpd::{PortalError, desktop::ResponseError};

use self::consent::{Answer, ConsentFile};
use crate::{
    Error, ErrorKind, Result, Session, WindowSystemKind,
    bus::{Bus, is_locked},
};

const SERVER: &str = "the desktop portal";
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(10);

/// What the person is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Streams of the monitors that they choose, without the pointer.
    Screens,
    /// A keyboard and a pointer.
    Input,
}

/// One kind of access to one desktop. Its calls block.
#[derive(Clone, Debug)]
pub struct Portal {
    session: Session,
    access: Access,
    file: ConsentFile,
}

#[derive(Clone, Copy, PartialEq)]
enum Asking {
    IfNeeded,
    Again,
}

/// Access that is being given. Dropping it ends that, and the desktop's indicator goes off.
#[derive(Debug)]
pub struct Sharing {
    bus: Bus,
    monitors: Vec<Monitor>,
}

/// A shared monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Monitor {
    /// The id of its PipeWire node.
    pub node: u32,
    /// Its corner in the layout, which KDE does not give.
    pub position: Option<(i32, i32)>,
    /// Its size in the layout's units.
    pub size: Option<(i32, i32)>,
}

impl Portal {
    /// Keeps the person's answer in `file`, and a lock beside it. It touches nothing yet.
    pub fn new(session: &Session, access: Access, file: PathBuf) -> Self {
        Self { session: session.clone(), access, file: ConsentFile(file) }
    }

    /// Checks that the person has said yes before. They may have taken it back since.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::ConsentNeeded`] or [`ErrorKind::ConsentRefused`], or if the file is unusable.
    pub fn check_consent(&self) -> Result<()> {
        match self.file.read()? {
            Answer { refused: true, .. } => Err(self.refused()),
            Answer { token: None, .. } => Err(self.needed("")),
            _ => Ok(()),
        }
    }

    /// Starts sharing, and gives the socket of PipeWire or of libei's server with it.
    ///
    /// If the person has yet to be asked, this raises the desktop's dialog and waits for `wait`.
    /// The dialog then stays open, and the answer is kept for the next call.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::ConsentNeeded`], [`ErrorKind::ConsentRefused`], [`ErrorKind::Locked`], and
    /// others if the portal is missing or fails.
    pub fn open(&self, wait: Duration) -> Result<(Sharing, OwnedFd)> {
        self.open_with(wait, Asking::IfNeeded)
    }

    /// Raises the dialog whatever the last answer was, and keeps the new one. It also installs a
    /// hidden desktop entry, by which the answer holds whichever app has started the caller.
    ///
    /// # Errors
    ///
    /// As [`Self::open`], and if the person did not let the desktop remember their answer.
    pub fn ask_again(&self, wait: Duration) -> Result<()> {
        // Without it, each app that starts us asks once.
        let _ = app_id::install_entry(self.access);
        self.open_with(wait, Asking::Again)?;
        self.check_consent()
            .map_err(|_| self.needed(" for good: tick the dialog's box that remembers it"))
    }

    fn open_with(&self, wait: Duration, asking: Asking) -> Result<(Sharing, OwnedFd)> {
        let (started, unanswered) =
            (Instant::now(), || self.needed(": the desktop's dialog is open"));
        let lock = loop {
            match self.file.try_lock()? {
                Some(lock) => break lock,
                None if started.elapsed() < wait => thread::sleep(LOCK_POLL),
                None => return Err(unanswered()),
            }
        };
        let (portal, (done, outcome), (on_ask, has_asked)) =
            (self.clone(), mpsc::channel(), mpsc::channel());
        let start = move || _ = done.send(portal.start(lock, asking, on_ask));
        thread::Builder::new()
            .name("portal".into())
            .spawn(start)
            .map_err(|it| Error::connection(SERVER, &it))?;
        let outcome = outcome.recv_timeout(wait.saturating_sub(started.elapsed()).max(wait / 4));
        outcome.map_err(|_| match has_asked.try_recv() {
            Ok(()) => unanswered(),
            Err(_) => Error::connection(SERVER, &io::ErrorKind::TimedOut.into()),
        })?
    }

    fn start(
        &self,
        _lock: File,
        asking: Asking,
        on_ask: mpsc::Sender<()>,
    ) -> Result<(Sharing, OwnedFd)> {
        let stored = self.file.read()?;
        let known = if asking == Asking::Again { Answer::default() } else { stored.clone() };
        if known.refused {
            return Err(self.refused());
        }
        let mut sharing =
            Sharing { bus: Bus::of(&self.session, SERVER, CALL_TIMEOUT)?, monitors: Vec::new() };
        // A start that fails uses the token up, so what would make it fail is looked for first.
        sharing.check_unlocked()?;
        self.check_pipewire()?;

        // KDE offers the whole workspace as one choice. Its dialog for several cannot be answered
        // with a screen reader.
        let (access, several) =
            (self.access, WindowSystemKind::of(&self.session) != Some(WindowSystemKind::Kde));
        let register =
            |bus| async move { Ok(app_id::register(&bus, access, asking == Asking::Again).await) };
        let is_registered = !known.is_only_for_others_than(app_id::own(access))
            && sharing.bus.run_for(Duration::MAX, register)?;
        let app_id = if is_registered { app_id::own(access).into() } else { app_id::inherited() };
        let token = known.token_for(&app_id);
        let granted = sharing.bus.run_for(Duration::MAX, |bus| async move {
            let on_start = move || _ = on_ask.send(());
            Ok(match access {
                Access::Screens => request::screens(bus, token, several, on_start).await,
                Access::Input => request::input(bus, token, on_start).await,
            })
        })?;
        let (answer, socket) = match granted {
            Ok(request::Granted { token, streams, socket: Some(socket) }) => {
                let monitors = streams.iter().map(|it| Monitor {
                    node: it.pipe_wire_node_id(),
                    position: it.position(),
                    size: it.size(),
                });
                sharing.monitors = monitors.collect();
                (known.renewed(app_id, token), socket.map_err(|error| self.failed(error)))
            }
            Ok(_) | Err(ashpd::Error::Response(ResponseError::Cancelled)) => {
                (Answer { refused: true, ..Answer::default() }, Err(self.refused()))
            }
            Err(error) => return Err(self.failed(error)),
        };
        if answer != stored {
            self.file.write(answer)?;
        }
        Ok((sharing, socket?))
    }

    fn check_pipewire(&self) -> Result<()> {
        let socket = self.session.runtime_dir().map(|dir| dir.join("pipewire-0"));
        match socket.filter(|_| self.access == Access::Screens).map(UnixStream::connect) {
            Some(Err(cause)) => Err(Error::new(
                ErrorKind::Unsupported,
                format!("PipeWire is not running ({cause})"),
            )),
            _ => Ok(()),
        }
    }

    fn subject(&self) -> &'static str {
        match self.access {
            Access::Screens => "screen sharing",
            Access::Input => "remote control of the keyboard and the pointer",
        }
    }

    fn needed(&self, detail: &str) -> Error {
        let message = format!("the person has yet to allow {}{detail}", self.subject());
        Error::new(ErrorKind::ConsentNeeded, message)
    }

    fn refused(&self) -> Error {
        Error::new(ErrorKind::ConsentRefused, format!("the person refused {}", self.subject()))
    }

    fn failed(&self, error: ashpd::Error) -> Error {
        use ashpd::Error::{Portal, PortalNotFound, RequiresVersion};
        let is_missing = match &error {
            Portal(PortalError::ZBus(zbus::Error::MethodError(name, ..))) => {
                name.ends_with(".ServiceUnknown") || name.ends_with(".UnknownMethod")
            }
            error => matches!(error, PortalNotFound(_) | RequiresVersion(..)),
        };
        let subject = self.subject();
        if is_missing {
            Error::new(ErrorKind::Unsupported, format!("this desktop has no portal for {subject}"))
        } else {
            Error::new(ErrorKind::Refused, format!("{SERVER} did not start {subject}: {error}"))
        }
    }
}

impl Sharing {
    /// The monitors that the person chose. There are none for [`Access::Input`].
    pub fn monitors(&self) -> &[Monitor] {
        &self.monitors
    }

    /// Checks that the screen is not locked. KDE goes on sharing while it is.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Locked`], or if the desktop does not answer.
    pub fn check_unlocked(&self) -> Result<()> {
        match self.bus.run(|bus| async move { Ok(is_locked(&bus).await) })? {
            true => Err(Error::new(ErrorKind::Locked, "the screen is locked")),
            false => Ok(()),
        }
    }
}

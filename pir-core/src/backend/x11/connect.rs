use std::{
    io::{self, IoSlice},
    os::fd::{AsFd, BorrowedFd},
    path::PathBuf,
    time::Duration,
};

use nom::{Parser, combinator::iterator, multi::length_data, number::complete::be_u16};
use rustix::event::PollFlags;
use x11rb::{
    connection::RequestConnection,
    errors::ConnectError,
    protocol::{
        damage::{self, ConnectionExt as _},
        dpms,
        randr::{self, ConnectionExt as _},
        shm::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, Window},
    },
    reexports::x11rb_protocol::{parse_display::parse_display, xauth::Family},
    rust_connection::{DefaultStream, PollMode, RustConnection, Stream},
    utils::RawFdContainer,
};

use super::Fault;
use crate::{Error, ErrorKind, Result, backend::worker};

const COOKIE: &[u8] = b"MIT-MAGIC-COOKIE-1";

pub(super) type Connection = RustConnection<Impatient>;

pub(super) struct Address {
    pub(super) display: String,
    pub(super) authority: Option<PathBuf>,
    pub(super) patience: Duration,
}

impl Address {
    /// Returns the connection and the number of its screen.
    pub(super) fn connect(&self) -> Result<(Connection, usize)> {
        self.try_connect().map_err(|error| {
            let error = match error {
                ConnectError::IoError(error) => error,
                other => io::Error::other(other.to_string().trim()),
            };
            worker::lost(&format!("the X server at DISPLAY={}", self.display), &error)
        })
    }

    fn try_connect(&self) -> Result<(Connection, usize), ConnectError> {
        let display = parse_display(Some(&self.display))?;
        let screen = display.screen.into();
        let mut addresses = display.connect_instruction();
        let first = addresses.next().ok_or(ConnectError::UnknownError)?;
        // Only the first: the next would be TCP, which a display such as `:0` does not ask for.
        let (stream, (family, host)) = DefaultStream::connect(&first)?;

        // x11rb reads only this process's `XAUTHORITY`, and ours may have been found elsewhere.
        let file =
            self.authority.clone().or_else(|| Some(std::env::home_dir()?.join(".Xauthority")));
        let file = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let (name, data) = match cookie(&file, family, &host, display.display) {
            Some(data) => (COOKIE.to_vec(), data.to_vec()),
            None => Default::default(),
        };
        let stream = Impatient { stream, patience: self.patience };
        Ok((Connection::connect_to_stream_with_auth_info(stream, screen, name, data)?, screen))
    }
}

/// The key to a display, from the contents of an authority file.
fn cookie<'a>(file: &'a [u8], family: Family, host: &[u8], display: u16) -> Option<&'a [u8]> {
    let field = || length_data(be_u16::<_, ()>);
    let entry = (be_u16.map(Family::from), field(), field(), field(), field());
    iterator(file, entry).find_map(|(kind, address, number, name, data)| {
        let is_host = kind == Family::WILD || (kind == family && address == host);
        let is_display = number.is_empty() || number == display.to_string().as_bytes();
        (is_host && is_display && name == COOKIE).then_some(data)
    })
}

/// What the server offers beyond the core protocol.
pub(super) struct Extensions {
    pub(super) shm: bool,
    pub(super) damage: bool,
    pub(super) monitors: bool,
    pub(super) dpms: bool,
    pub(super) xwayland: bool,
}

impl Extensions {
    pub(super) fn negotiate(connection: &Connection, root: Window) -> Result<Self, Fault> {
        let has = |name| connection.extension_information(name).map(|found| found.is_some());
        // Descriptors cannot be passed to a remote display.
        let is_local = rustix::net::getsockname(connection.stream())
            .is_ok_and(|name| name.address_family() == rustix::net::AddressFamily::UNIX);
        let shm = is_local && has(shm::X11_EXTENSION_NAME)? && {
            let version = connection.shm_query_version()?.reply()?;
            (version.major_version, version.minor_version) >= (1, 2)
        };
        let damage = has(damage::X11_EXTENSION_NAME)?
            && connection.damage_query_version(1, 1)?.reply().is_ok();
        let monitors = has(randr::X11_EXTENSION_NAME)? && {
            let version = connection.randr_query_version(1, 5)?.reply()?;
            (version.major_version, version.minor_version) >= (1, 5)
        };
        let mut xwayland = has("XWAYLAND")?;
        if monitors {
            // Before it had its extension, Xwayland was known by the names of its outputs.
            for monitor in connection.randr_get_monitors(root, false)?.reply()?.monitors {
                let name = connection.get_atom_name(monitor.name)?.reply()?.name;
                xwayland |= name.starts_with(b"XWAYLAND");
            }
        }
        Ok(Self { shm, damage, monitors, dpms: has(dpms::X11_EXTENSION_NAME)?, xwayland })
    }

    pub(super) fn refuse_xwayland(&self) -> Result<()> {
        if !self.xwayland {
            return Ok(());
        }
        let message = "DISPLAY names Xwayland, whose root window does not show the desktop";
        Err(Error::new(ErrorKind::Unsupported, message)
            .with_next_action("Pass WAYLAND_DISPLAY and XDG_RUNTIME_DIR, or set PIR_CAPTURE_CMD."))
    }
}

/// A stream that gives up on a server that has stopped answering.
pub(super) struct Impatient {
    stream: DefaultStream,
    patience: Duration,
}

impl AsFd for Impatient {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}

impl Stream for Impatient {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        worker::ready(self.as_fd(), flags, self.patience)
    }

    fn read(&self, buffer: &mut [u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.read(buffer, fds)
    }

    fn write(&self, buffer: &[u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.write(buffer, fds)
    }

    fn write_vectored(
        &self,
        bufs: &[IoSlice<'_>],
        fds: &mut Vec<RawFdContainer>,
    ) -> io::Result<usize> {
        self.stream.write_vectored(bufs, fds)
    }
}

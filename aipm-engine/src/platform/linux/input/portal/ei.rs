//! A connection to the compositor's libei server, and the devices that it gives.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use aipm_client::Rect;
use reis::ei::{self, Event};
use reis::handshake::EiHandshaker;
use reis::{Interface, PendingRequestResult};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::time::{ClockId, clock_gettime};

const TIMEOUT: Duration = Duration::from_millis(2500);
const WANTED: [&str; 4] = ["ei_keyboard", "ei_pointer_absolute", "ei_button", "ei_scroll"];
const MAX_KEYMAP_BYTES: u32 = 4 << 20;

#[derive(Debug)]
pub(super) struct Connection {
    context: ei::Context,
    connection: ei::Connection,
    serial: u32,
    capabilities: u64,
    pending_syncs: u32,
    pub(super) devices: Vec<Device>,
    /// The text of a key map that has come since this was last taken.
    pub(super) new_keymap: Option<Vec<u8>>,
}

#[derive(Debug)]
pub(super) struct Device {
    device: ei::Device,
    interfaces: Vec<reis::Object>,
    /// Where its pointer can go.
    pub(super) regions: Vec<Rect>,
    is_ready: bool,
}

impl Device {
    pub(super) fn interface<T: Interface>(&self) -> Option<T> {
        self.interfaces.iter().filter(|_| self.is_ready).find_map(|it| it.clone().downcast())
    }
}

impl Connection {
    /// Returns once there is a keyboard and a pointer.
    pub(super) fn open(socket: OwnedFd) -> io::Result<Self> {
        let (context, deadline) = (ei::Context::new(socket.into())?, Instant::now() + TIMEOUT);
        let mut handshake = EiHandshaker::new("aipm", ei::handshake::ContextType::Sender);
        let agreed = loop {
            let event = next_event(&context, deadline)?;
            if let Some(agreed) = handshake.handle_event(event).map_err(io::Error::other)? {
                break agreed;
            }
        };
        let mut opened = Self {
            context,
            connection: agreed.connection,
            serial: agreed.serial,
            capabilities: 0,
            pending_syncs: 0,
            devices: Vec::new(),
            new_keymap: None,
        };
        opened.wait_until(|it| {
            it.first::<ei::Keyboard>().and(it.first::<ei::PointerAbsolute>()).is_some()
        })?;
        opened.sync().map(|()| opened)
    }

    /// The index of the first device with this interface.
    pub(super) fn first<T: Interface>(&self) -> Option<usize> {
        self.devices.iter().position(|device| device.interface::<T>().is_some())
    }

    /// Sends one event of a device. [`Self::sync`] delivers it.
    pub(super) fn send<T: Interface>(
        &self,
        device: Option<usize>,
        event: impl FnOnce(T),
    ) -> io::Result<()> {
        let withdrawn = || io::Error::other("the device was withdrawn");
        let device = device.and_then(|index| self.devices.get(index)).ok_or_else(withdrawn)?;
        event(device.interface().ok_or_else(withdrawn)?);
        let now = Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap_or_default();
        device.device.frame(self.serial, now.as_micros() as u64);
        Ok(())
    }

    /// Waits until the compositor has taken all that was sent.
    pub(super) fn sync(&mut self) -> io::Result<()> {
        self.connection.sync(1);
        self.pending_syncs += 1;
        self.wait_until(|it| it.pending_syncs == 0)
    }

    /// Takes in what has come, without waiting.
    pub(super) fn catch_up(&mut self) -> io::Result<()> {
        loop {
            match next_event(&self.context, Instant::now()) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => return Ok(()),
                event => self.handle(event?)?,
            }
        }
    }

    fn wait_until(&mut self, is_met: impl Fn(&Self) -> bool) -> io::Result<()> {
        let deadline = Instant::now() + TIMEOUT;
        while !is_met(self) {
            self.handle(next_event(&self.context, deadline)?)?;
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Connection(_, ei::connection::Event::Disconnected { .. }) => {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            Event::Connection(_, ei::connection::Event::Ping { ping }) => ping.done(0),
            Event::Callback(..) => self.pending_syncs = self.pending_syncs.saturating_sub(1),
            Event::Seat(_, ei::seat::Event::Capability { mask, interface })
                if WANTED.contains(&&*interface) =>
            {
                self.capabilities |= mask;
            }
            Event::Seat(seat, ei::seat::Event::Done) => seat.bind(self.capabilities),
            Event::Seat(_, ei::seat::Event::Device { device }) => {
                self.devices.push(Device {
                    device,
                    interfaces: Vec::new(),
                    regions: Vec::new(),
                    is_ready: false,
                });
            }
            Event::Device(device, event) => self.handle_device(&device, event),
            Event::Keyboard(_, ei::keyboard::Event::Keymap { size, keymap, .. }) => {
                let mut text = vec![0; size.min(MAX_KEYMAP_BYTES) as usize];
                File::from(keymap).read_exact_at(&mut text, 0)?;
                self.new_keymap = Some(text);
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_device(&mut self, proxy: &ei::Device, event: ei::device::Event) {
        use ei::device::Event::*;
        let Some(device) = self.devices.iter_mut().find(|it| it.device == *proxy) else { return };
        match event {
            Interface { object } => device.interfaces.push(object),
            Region { offset_x, offset_y, width: w, hight: h, .. } => {
                let (x, y) = (offset_x.cast_signed(), offset_y.cast_signed());
                device.regions.push(Rect { x, y, w, h });
            }
            Done if proxy.version() >= 3 => proxy.ready(),
            Resumed { serial } => {
                (self.serial, device.is_ready) = (serial, true);
                proxy.start_emulating(serial, serial);
            }
            Paused { serial } | Destroyed { serial } => {
                (self.serial, device.is_ready) = (serial, false)
            }
            _ => {}
        }
    }
}

fn next_event(context: &ei::Context, deadline: Instant) -> io::Result<Event> {
    loop {
        match context.pending_event() {
            Some(PendingRequestResult::Request(event)) => return Ok(event),
            Some(PendingRequestResult::ParseError(error)) => return Err(io::Error::other(error)),
            Some(PendingRequestResult::InvalidObject(_)) => continue,
            None => context.flush()?,
        }
        let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
        let ready = || poll(&mut [PollFd::new(context, PollFlags::IN)], left.as_ref());
        if rustix::io::retry_on_intr(ready)? == 0 {
            return Err(io::ErrorKind::TimedOut.into());
        }
        context.read()?;
    }
}

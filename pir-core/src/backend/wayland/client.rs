//! The connection to the compositor, and what it has said about its outputs.

use std::{
    collections::BTreeMap,
    io,
    os::{
        fd::{AsFd, BorrowedFd},
        unix::net::UnixStream,
    },
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum,
    backend::WaylandError,
    delegate_dispatch, delegate_noop,
    protocol::{
        wl_buffer::WlBuffer,
        wl_callback::WlCallback,
        wl_output::{self, WlOutput},
        wl_registry::{self, WlRegistry},
        wl_shm::WlShm,
        wl_shm_pool::WlShmPool,
    },
};
use wayland_protocols::xdg::xdg_output::zv1::client::{
    zxdg_output_manager_v1::ZxdgOutputManagerV1,
    zxdg_output_v1::{self, ZxdgOutputV1},
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::{
    image_copy,
    layout::Output,
    progress::{Progress, orientation},
};
use crate::{Error, ErrorKind, Result};

#[derive(Clone)]
pub(super) struct Address {
    pub(super) socket: PathBuf,
    pub(super) timeout: Duration,
}

pub(super) struct Client {
    connection: Connection,
    queue: EventQueue<State>,
    state: State,
    timeout: Duration,
}

#[derive(Default)]
pub(super) struct State {
    shm: Option<WlShm>,
    screencopy: Option<ZwlrScreencopyManagerV1>,
    sources: Option<image_copy::Sources>,
    image_copy: Option<image_copy::Manager>,
    layout: Option<ZxdgOutputManagerV1>,
    #[cfg(feature = "portal")]
    power: Option<power::Manager>,
    outputs: BTreeMap<u32, BoundOutput>,
    outputs_changed: bool,
    is_hyprland: bool,
    pending_syncs: u32,
}

/// The protocol by which outputs are copied.
pub(super) enum Copier<'a> {
    /// It is preferred, since it can copy a part of an output.
    Screencopy(&'a ZwlrScreencopyManagerV1),
    ImageCopy(&'a image_copy::Sources, &'a image_copy::Manager),
}

struct BoundOutput {
    proxy: WlOutput,
    /// While it is watched through `ext-image-copy-capture`, the session that gathers its damage.
    watch: Option<Arc<image_copy::Session>>,
    logical: Option<ZxdgOutputV1>,
    output: Output,
    connector: Option<String>,
    #[cfg_attr(not(feature = "portal"), expect(dead_code, reason = "only a stream needs it"))]
    is_off: bool,
}

impl Client {
    pub(super) fn connect(address: &Address) -> Result<Self> {
        let Address { socket, timeout } = address;
        let unreachable =
            |error| connection_error(&format!("the compositor at {}", socket.display()), &error);
        let stream = UnixStream::connect(socket).map_err(unreachable)?;
        let connection =
            Connection::from_socket(stream).map_err(|e| unreachable(io::Error::other(e)))?;
        let queue = connection.new_event_queue();
        connection.display().get_registry(&queue.handle(), ());
        let mut client = Self { connection, queue, state: State::default(), timeout: *timeout };
        client.round_trip().map_err(unreachable)?;
        client.refresh()?;
        Ok(client)
    }

    /// What copying from an output takes.
    pub(super) fn copier(&self) -> Result<(&WlShm, Copier<'_>)> {
        let State { shm, screencopy, sources, image_copy, layout, .. } = &self.state;
        let standard = || Some(Copier::ImageCopy(sources.as_ref()?, image_copy.as_ref()?));
        let copier = screencopy.as_ref().map(Copier::Screencopy).or_else(standard);
        shm.as_ref().zip(copier).filter(|_| layout.is_some()).ok_or_else(|| {
            let message = "this Wayland compositor does not offer wlr-screencopy or \
                           ext-image-copy-capture, so capture needs PIR_CAPTURE_CMD or pir-core's \
                           `portal` feature";
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// The session that gathers an output's damage. `new` becomes it if there is none that runs.
    pub(super) fn watch_session(
        &mut self,
        output: Output,
        new: impl FnOnce() -> image_copy::Session,
    ) -> Option<Arc<image_copy::Session>> {
        let kept = &mut self.state.outputs.get_mut(&output.name)?.watch;
        kept.take_if(|session| session.is_stopped());
        Some(kept.get_or_insert_with(|| Arc::new(new())).clone())
    }

    pub(super) fn end_watch_sessions(&mut self, is_unwatched: impl Fn(Output) -> bool) {
        for bound in self.state.outputs.values_mut().filter(|bound| is_unwatched(bound.output)) {
            bound.watch = None;
        }
    }

    /// The name of its connector, such as `DP-1`.
    #[cfg(feature = "portal")]
    pub(super) fn connector(&self, output: Output) -> Option<&str> {
        self.state.outputs.get(&output.name)?.connector.as_deref()
    }

    /// Whether KWin says that it is in power saving, in which its stream merely falls silent.
    #[cfg(feature = "portal")]
    pub(super) fn is_off(&self, output: Output) -> bool {
        self.state.outputs.get(&output.name).is_some_and(|bound| bound.is_off)
    }

    pub(super) fn socket(&self) -> BorrowedFd<'_> {
        self.connection.as_fd()
    }

    pub(super) fn handle(&self) -> QueueHandle<State> {
        self.queue.handle()
    }

    pub(super) fn is_hyprland(&self) -> bool {
        self.state.is_hyprland
    }

    pub(super) fn outputs(&self) -> Vec<Output> {
        self.state.outputs.values().map(|bound| bound.output).filter(Output::is_placed).collect()
    }

    pub(super) fn proxy(&self, output: Output) -> Option<&WlOutput> {
        Some(&self.state.outputs.get(&output.name)?.proxy)
    }

    /// Whether an output has come, gone or changed since this was last asked.
    pub(super) fn take_outputs_changed(&mut self) -> bool {
        std::mem::take(&mut self.state.outputs_changed)
    }

    /// Brings the outputs up to date.
    pub(super) fn refresh(&mut self) -> Result<()> {
        self.sync()?;
        let (handle, mut asked) = (self.handle(), false);
        for (&name, bound) in &mut self.state.outputs {
            if let (None, Some(layout)) = (&bound.logical, &self.state.layout) {
                bound.logical = Some(layout.get_xdg_output(&bound.proxy, &handle, name));
                #[cfg(feature = "portal")]
                self.state.power.as_ref().map(|power| power.get(&bound.proxy, &handle, name));
                asked = true;
            }
        }
        if asked { self.sync() } else { Ok(()) }
    }

    /// Waits until the compositor has handled everything that was sent.
    pub(super) fn sync(&mut self) -> Result<()> {
        self.round_trip().map_err(lost)
    }

    pub(super) fn wait_until(&mut self, done: impl Fn() -> bool) -> Result<()> {
        self.dispatch_until(|_| done()).map_err(lost)
    }

    /// Sends what is queued and takes in what has come, without waiting.
    pub(super) fn exchange(&mut self) -> Result<()> {
        self.dispatch().map_err(lost)
    }

    pub(super) fn flush(&self) -> Result<()> {
        would_block_is_fine(self.queue.flush()).map_err(lost)
    }

    /// The library's own has no time limit.
    fn round_trip(&mut self) -> io::Result<()> {
        self.connection.display().sync(&self.handle(), ());
        self.state.pending_syncs += 1;
        self.dispatch_until(|state| state.pending_syncs == 0)
    }

    fn dispatch_until(&mut self, done: impl Fn(&State) -> bool) -> io::Result<()> {
        let started = Instant::now();
        loop {
            self.dispatch()?;
            if done(&self.state) {
                return Ok(());
            }
            let left = Timespec::try_from(self.timeout.saturating_sub(started.elapsed())).ok();
            let readable = || poll(&mut [PollFd::new(&self.queue, PollFlags::IN)], left.as_ref());
            if rustix::io::retry_on_intr(readable)? == 0 {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }

    fn dispatch(&mut self) -> io::Result<()> {
        would_block_is_fine(self.queue.flush())?;
        if let Some(reader) = self.queue.prepare_read() {
            would_block_is_fine(reader.read().map(drop))?;
        }
        self.queue.dispatch_pending(&mut self.state).map(drop).map_err(io::Error::other)
    }
}

fn lost(error: io::Error) -> Error {
    connection_error("the compositor", &error)
}

fn connection_error(server: &str, cause: &io::Error) -> Error {
    Error::from_session(desktop_session::Error::connection(server, cause))
}

fn would_block_is_fine(result: Result<(), WaylandError>) -> io::Result<()> {
    match result {
        Err(WaylandError::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(()),
        result => result.map_err(io::Error::other),
    }
}

impl State {
    fn update(&mut self, name: u32, change: impl FnOnce(&mut Output)) {
        if let Some(BoundOutput { output, .. }) = self.outputs.get_mut(&name) {
            let before = *output;
            change(output);
            self.outputs_changed |= before != *output;
        }
    }
}

impl Dispatch<WlRegistry, ()> for State {
    fn event(
        state: &mut Self,
        registry: &WlRegistry,
        event: wl_registry::Event,
        (): &(),
        _: &Connection,
        handle: &QueueHandle<Self>,
    ) {
        match event {
            wl_registry::Event::Global { name, interface, version } => match &*interface {
                "wl_shm" => state.shm = Some(registry.bind(name, 1, handle, ())),
                "zwlr_screencopy_manager_v1" => {
                    state.screencopy = Some(registry.bind(name, version.min(2), handle, ()));
                }
                "ext_output_image_capture_source_manager_v1" => {
                    state.sources = Some(registry.bind(name, 1, handle, ()));
                }
                "ext_image_copy_capture_manager_v1" => {
                    state.image_copy = Some(registry.bind(name, 1, handle, ()));
                }
                "zxdg_output_manager_v1" => {
                    state.layout = Some(registry.bind(name, version.min(2), handle, ()));
                }
                #[cfg(feature = "portal")]
                "org_kde_kwin_dpms_manager" => {
                    state.power = Some(registry.bind(name, 1, handle, ()))
                }
                "wl_output" => {
                    let proxy = registry.bind(name, version.min(3), handle, name);
                    let output = Output::unplaced(name);
                    let bound = BoundOutput {
                        proxy,
                        watch: None,
                        logical: None,
                        output,
                        connector: None,
                        is_off: false,
                    };
                    state.outputs.insert(name, bound);
                    state.outputs_changed = true;
                }
                other => state.is_hyprland |= other.starts_with("hyprland_"),
            },
            wl_registry::Event::GlobalRemove { name } => {
                if let Some(BoundOutput { proxy, logical, .. }) = state.outputs.remove(&name) {
                    logical.inspect(ZxdgOutputV1::destroy);
                    if proxy.version() >= 3 {
                        proxy.release();
                    }
                    state.outputs_changed = true;
                }
            }
            _ => {}
        }
    }
}

impl Dispatch<WlOutput, u32> for State {
    fn event(
        state: &mut Self,
        _: &WlOutput,
        event: wl_output::Event,
        &name: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        state.update(name, |output| match event {
            wl_output::Event::Geometry { transform: WEnum::Value(transform), .. } => {
                output.orientation = orientation(transform);
            }
            wl_output::Event::Mode { flags: WEnum::Value(flags), width, height, .. }
                if flags.contains(wl_output::Mode::Current) =>
            {
                output.mode = (width.unsigned_abs(), height.unsigned_abs());
            }
            _ => {}
        });
    }
}

impl Dispatch<ZxdgOutputV1, u32> for State {
    fn event(
        state: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        &name: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let (zxdg_output_v1::Event::Name { name: connector }, Some(bound)) =
            (&event, state.outputs.get_mut(&name))
        {
            bound.connector = Some(connector.clone());
        }
        state.update(name, |Output { rect, .. }| match event {
            zxdg_output_v1::Event::LogicalPosition { x, y } => (rect.x, rect.y) = (x, y),
            zxdg_output_v1::Event::LogicalSize { width, height } => {
                (rect.w, rect.h) = (width.unsigned_abs(), height.unsigned_abs());
            }
            _ => {}
        });
    }
}

impl Dispatch<WlCallback, ()> for State {
    fn event(
        state: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        state.pending_syncs = state.pending_syncs.saturating_sub(1);
    }
}

delegate_noop!(State: ignore WlShm);
delegate_noop!(State: ignore WlBuffer);
delegate_noop!(State: WlShmPool);
delegate_noop!(State: ZxdgOutputManagerV1);
delegate_noop!(State: ZwlrScreencopyManagerV1);
delegate_noop!(State: image_copy::Sources);
delegate_noop!(State: image_copy::Source);
delegate_noop!(State: image_copy::Manager);
delegate_dispatch!(State: [image_copy::SessionProxy: Arc<Mutex<image_copy::Buffers>>] => image_copy::Session);
delegate_dispatch!(State: [image_copy::Frame: Arc<Mutex<Progress>>] => image_copy::Session);

#[cfg(feature = "portal")]
mod power {
    use wayland_client::{Connection, Dispatch, QueueHandle, delegate_noop};
    use wayland_protocols_plasma::dpms::client::org_kde_kwin_dpms::{Event, Mode, OrgKdeKwinDpms};
    pub(super) use wayland_protocols_plasma::dpms::client::org_kde_kwin_dpms_manager::OrgKdeKwinDpmsManager as Manager;

    delegate_noop!(super::State: Manager);

    impl Dispatch<OrgKdeKwinDpms, u32> for super::State {
        fn event(
            state: &mut Self,
            _: &OrgKdeKwinDpms,
            event: Event,
            name: &u32,
            _: &Connection,
            _: &QueueHandle<Self>,
        ) {
            if let (Event::Mode { mode }, Some(bound)) = (event, state.outputs.get_mut(name)) {
                bound.is_off = mode != Mode::On as u32;
            }
        }
    }
}

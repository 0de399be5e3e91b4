//! Other compositors say when the seat has been idle for a given time, and when that ends. With a
//! time shorter than the gap between two keys, each end is a use.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use aipm_client::Result;
use desktop_session::Session;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_callback::WlCallback, wl_registry::WlRegistry, wl_seat::WlSeat};
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{
    self as notification, ExtIdleNotificationV1,
};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle::OrgKdeKwinIdle;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle_timeout::{
    self as timeout, OrgKdeKwinIdleTimeout,
};

use super::LastUse;
use crate::platform::linux::errors::{DISPLAY_TIMEOUT, no_desktop};
use crate::util::lock;

const IDLE_MS: u32 = 20;
/// Nothing is known of the time before, so the first answer waits until it has listened this long.
const FIRST_LOOK: Duration = Duration::from_millis(400);
/// How far behind the present an unbroken use is put, so that it is never put too late.
const LAG: Duration = Duration::from_millis(150);
/// A seat that is not idle for this long is kept awake by a video, and its uses go untold.
const MAX_UNBROKEN: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct IdleEvents {
    connection: Connection,
    socket: UnixStream,
    queue: QueueHandle<Listener>,
    heard: Arc<Mutex<Heard>>,
    since: Instant,
}

#[derive(Clone, Copy, Debug, Default)]
struct Heard {
    used: Option<Instant>,
    /// Whether the seat has not been idle since.
    is_in_use: bool,
}

#[derive(Debug)]
struct Listener(Arc<Mutex<Heard>>);

impl IdleEvents {
    pub(super) fn listen(session: &Session) -> Option<Self> {
        let socket = UnixStream::connect(session.wayland_socket()?).ok()?;
        let connection = Connection::from_socket(socket.try_clone().ok()?).ok()?;
        let (globals, mut events) = registry_queue_init(&connection).ok()?;
        let queue = events.handle();
        let seat: WlSeat = globals.bind(&queue, 1..=1, ()).ok()?;
        match globals.bind::<ExtIdleNotifierV1, _, _>(&queue, 1..=2, ()) {
            Ok(new) if new.version() > 1 => {
                _ = new.get_input_idle_notification(IDLE_MS, &seat, &queue, ())
            }
            Ok(old) => _ = old.get_idle_notification(IDLE_MS, &seat, &queue, ()),
            Err(_) => {
                let oldest: OrgKdeKwinIdle = globals.bind(&queue, 1..=1, ()).ok()?;
                oldest.get_idle_timeout(&seat, IDLE_MS, &queue, ());
            }
        }
        let heard = Arc::<Mutex<Heard>>::default();
        let mut listener = Listener(heard.clone());
        let listen = move || while events.blocking_dispatch(&mut listener).is_ok() {};
        thread::Builder::new().name("aipm-idle".into()).spawn(listen).ok()?;
        Some(Self { connection, socket, queue, heard, since: Instant::now() })
    }
}

impl LastUse for IdleEvents {
    fn ask(&self) -> Result<Option<Instant>> {
        thread::sleep(FIRST_LOOK.saturating_sub(self.since.elapsed()));
        // After a round trip, the listener has heard of all that came before this call.
        let (asked, (done, is_done)) = (Instant::now(), channel());
        self.connection.display().sync(&self.queue, done);
        self.connection.flush().map_err(no_desktop)?;
        is_done.recv_timeout(DISPLAY_TIMEOUT).map_err(no_desktop)?;
        let Heard { used, is_in_use } = *lock(&self.heard);
        let goes_on = is_in_use && used.is_some_and(|began| began.elapsed() < MAX_UNBROKEN);
        Ok(used.max(asked.checked_sub(LAG).filter(|_| goes_on)))
    }
}

impl Drop for IdleEvents {
    /// This ends the listener's thread.
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Listener {
    fn hear(&self, is_in_use: bool) {
        let mut heard = lock(&self.0);
        *heard = Heard { used: is_in_use.then(Instant::now).or(heard.used), is_in_use };
    }
}

macro_rules! on_event {
    ($($object:ty, $data:ty: $handle:expr;)*) => {$(
        impl Dispatch<$object, $data> for Listener {
            fn event(
                listener: &mut Self,
                _: &$object,
                event: <$object as Proxy>::Event,
                data: &$data,
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                let handle: fn(&Self, <$object as Proxy>::Event, &$data) = $handle;
                handle(listener, event, data);
            }
        }
    )*};
}

on_event! {
    ExtIdleNotificationV1, (): |it, event, ()| it.hear(matches!(event, notification::Event::Resumed));
    OrgKdeKwinIdleTimeout, (): |it, event, ()| it.hear(matches!(event, timeout::Event::Resumed));
    WlCallback, Sender<()>: |_, _, done| _ = done.send(());
    WlRegistry, GlobalListContents: |_, _, _| ();
}
delegate_noop!(Listener: ignore WlSeat);
delegate_noop!(Listener: ExtIdleNotifierV1);
delegate_noop!(Listener: OrgKdeKwinIdle);

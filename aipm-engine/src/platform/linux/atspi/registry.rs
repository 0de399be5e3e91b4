//! Which apps are on the accessibility bus.

use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Pid, Remedy, Result};
use async_trait::async_trait;
use desktop_session::atspi::{LAUNCHER, Reference, address, pid_of, roots_keeping};
use tokio::sync::{Mutex, OnceCell};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::instrument;
use zbus::Connection;
use zbus::zvariant::Value;

use super::app::AtspiApp;
use super::bus::{self, CALL_TIMEOUT, bus_unreachable, in_time, tell_service};
use super::events::{self, Registration};
use super::peer::Peer;
use super::protocol::{PROPERTIES, object_at};
use super::{at_login, toolkits};
use crate::model::NodeId;
use crate::platform::accessibility::{Accessibility, AccessibleApp};
use crate::platform::linux::desktop::Desktop;
use crate::platform::linux::processes::{mapped_files, owner};
use crate::platform::{Owner, Window};
use crate::util::lock;

#[derive(Debug)]
pub(in crate::platform) struct Atspi {
    desktop: Arc<Desktop>,
    bus: Mutex<Option<Arc<Bus>>>,
}

#[derive(Debug)]
struct Bus {
    connection: Connection,
    session_bus: Option<Connection>,
    on_x11: bool,
    registration: Arc<Registration>,
    last_listed: std::sync::Mutex<Vec<Reference>>,
    follows_windows: OnceCell<()>,
    _window_events: JoinSet<()>,
}

impl Atspi {
    pub(in crate::platform::linux) fn new(desktop: Arc<Desktop>) -> Self {
        Self { desktop, bus: Mutex::default() }
    }

    /// Connects on first use, and again after the bus was lost.
    async fn bus(&self) -> Result<Arc<Bus>> {
        let mut current = self.bus.lock().await;
        if let Some(bus) = current.as_ref().filter(|bus| !bus.connection.is_closed()) {
            return Ok(bus.clone());
        }
        let desktop = self.desktop.connection().await?;
        let session_bus = match desktop.session.bus_address() {
            Some(address) => bus::connect(&address).await,
            None => Err(bus_unreachable("there is no session bus")),
        };
        let address = match desktop.session.accessibility_bus_address() {
            Some(address) => address.to_owned(),
            None => in_time(address(&session_bus.clone()?)).await?,
        };
        let connection = bus::connect(&address).await?;
        let changed = self.desktop.changed.clone();
        let bus = Bus {
            _window_events: events::forward_window_events(&connection, changed).await?,
            registration: Arc::new(Registration::new(connection.clone())),
            connection,
            session_bus: session_bus.ok(),
            on_x11: desktop.session.x11_display().is_some(),
            last_listed: Default::default(),
            follows_windows: OnceCell::new(),
        };
        Ok(current.insert(Arc::new(bus)).clone())
    }
}

#[async_trait]
impl Accessibility for Atspi {
    async fn name(&self) -> Result<&'static str> {
        self.bus().await.map(|_| "AT-SPI")
    }

    /// Chromium and Qt join the bus only if `IsEnabled` was set when they started. Its neighbour
    /// `ScreenReaderEnabled` would start Orca. It is set each time, since it falls when the last
    /// listener leaves.
    async fn enable(&self) -> Result<()> {
        let bus = self.bus().await?;
        let Some(session_bus) = &bus.session_bus else { return Ok(()) };
        let enabled = ("org.a11y.Status", "IsEnabled", Value::from(true));
        let _ = tell_service(session_bus, LAUNCHER, PROPERTIES, "Set", &enabled).await;
        Ok(())
    }

    async fn is_off_at_login(&self) -> bool {
        match self.bus().await.ok().and_then(|bus| bus.session_bus.clone()) {
            Some(session_bus) => at_login::is_forgotten(&session_bus).await,
            None => false,
        }
    }

    fn turn_on_at_login(&self) -> Result<()> {
        at_login::keep_on()
    }

    async fn follow_windows(&self) -> Result<()> {
        let bus = self.bus().await?;
        let register = || events::register_for_window_events(&bus.connection);
        bus.follows_windows.get_or_try_init(register).await.copied()
    }

    #[instrument(level = "debug", name = "list_apps", skip_all)]
    async fn roots(&self) -> Result<Vec<NodeId>> {
        let bus = self.bus().await?;
        let known = lock(&bus.last_listed).clone();
        let listed = in_time(roots_keeping(&bus.connection, &known)).await?;
        lock(&bus.last_listed).clone_from(&listed);
        Ok(listed.iter().filter_map(|(bus, path)| object_at(bus, path)).collect())
    }

    async fn app(&self, root: &NodeId) -> Result<Option<Arc<dyn AccessibleApp>>> {
        let Bus { connection, on_x11, registration, .. } = &*self.bus().await?;
        let pid = timeout(CALL_TIMEOUT, pid_of(connection, &root.provider)).await.ok().flatten();
        Ok(pid.and_then(|pid| owner(Pid(pid))).map(|owner| {
            let peer = Peer::new(connection.clone(), root.clone(), owner, *on_x11);
            Arc::new(AtspiApp::new(peer, registration.clone())) as _
        }))
    }

    fn needs_restart(&self, owner: &Owner) -> bool {
        mapped_files(owner.pid).iter().any(|file| toolkits::joins_only_at_start(file))
    }

    fn inaccessible(&self, window: &Window) -> Error {
        let app = window.app().unwrap_or("its unknown owner");
        let message = format!("{app:?} exposes nothing of this window to accessibility");
        let error = Error::new(ErrorKind::NoAccessibility, message);
        match window.owner.as_ref().filter(|owner| owner.is_sandboxed) {
            Some(flatpak) => error.with_next_action(toolkits::advice_for_flatpak(&flatpak.app)),
            None => error.with_remedy(Remedy::ListWindows, toolkits::ADVICE_IF_INACCESSIBLE),
        }
    }
}

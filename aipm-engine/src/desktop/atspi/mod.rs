//! Accessibility through AT-SPI. `docs/aipm/desktops.md` lists what each toolkit does its own way.

mod actions;
mod app;
mod bulk;
mod census;
mod chromium;
mod events;
mod frames;
mod geometry;
mod indexes;
mod labels;
mod layout;
mod objects;
mod pairing;
mod raw;
mod roles;
mod surface;
mod text;
mod values;
mod walk;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Pid, Result};
use futures_util::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio::time::timeout;
use zbus::zvariant::{DynamicType, OwnedObjectPath, Type, Value};
use zbus::{Connection, connection::Builder};

use self::app::App;
pub(crate) use self::events::Activity;
pub(crate) use self::surface::{Surface, Target};
pub(crate) use self::walk::Snapshot;
use super::processes::Owner;
use super::session::Session;
use crate::ids::Counter;
use crate::sync::lock;

/// How long anything on the bus may take to answer, so that a hung app is reported within 3 s.
const PATIENCE: Duration = Duration::from_millis(2500);

const REGISTRY: &str = "org.a11y.atspi.Registry";
const ROOT: &str = "/org/a11y/atspi/accessible/root";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const LAUNCHER: (&str, &str) = ("org.a11y.Bus", "/org/a11y/bus");
const DAEMON: (&str, &str) = ("org.freedesktop.DBus", "/org/freedesktop/DBus");

/// The accessibility bus, and what is known of the apps on it.
#[derive(Debug)]
pub(super) struct Bus {
    connection: Connection,
    session_bus: Option<Connection>,
    apps: Mutex<HashMap<String, Arc<App>>>,
    registration: Arc<events::Registration>,
    ids: Arc<Counter>,
    announced: tokio::sync::OnceCell<()>,
    follows_windows: tokio::sync::OnceCell<()>,
    _window_events: events::Task,
}

impl Bus {
    pub(super) async fn connect(
        session: &Session,
        ids: Arc<Counter>,
        changed: watch::Sender<()>,
    ) -> Result<Arc<Self>> {
        let open = async |address: &str| {
            let connecting = Builder::address(address).map_err(unreachable)?.build();
            timeout(PATIENCE, connecting).await.map_err(unreachable)?.map_err(unreachable)
        };
        let session_bus = match session.bus_address() {
            Some(address) => open(&address).await,
            None => Err(unreachable("there is no session bus")),
        };
        let address = match session.get("AT_SPI_BUS_ADDRESS") {
            Some(address) => address.to_owned(),
            None => ask(&session_bus.clone()?, LAUNCHER, LAUNCHER.0, "GetAddress", &()).await?,
        };
        let connection = open(&address).await?;
        Ok(Arc::new(Self {
            _window_events: events::follow_windows(&connection, changed).await?,
            registration: Arc::new(events::Registration::new(connection.clone())),
            connection,
            session_bus: session_bus.ok(),
            apps: Mutex::default(),
            announced: tokio::sync::OnceCell::new(),
            follows_windows: tokio::sync::OnceCell::new(),
            ids,
        }))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.connection.is_closed()
    }

    /// The apps on the bus. Only the registry and the bus itself are asked, never an app.
    async fn apps(&self) -> Result<Vec<Arc<App>>> {
        let listed: Vec<(String, OwnedObjectPath)> =
            ask(&self.connection, (REGISTRY, ROOT), raw::ACCESSIBLE, "GetChildren", &()).await?;
        let apps = join_all(listed.into_iter().map(async |(name, root)| {
            if let Some(known) = lock(&self.apps).get(&name) {
                return Some(known.clone());
            }
            let pid =
                ask(&self.connection, DAEMON, DAEMON.0, "GetConnectionUnixProcessID", &name).await;
            let owner = Owner::of(Pid(pid.ok()?))?;
            let app = App::new(
                self.connection.clone(),
                raw::Object::new(&name, &root)?,
                owner,
                self.ids.clone(),
            );
            Some(lock(&self.apps).entry(name).or_insert(Arc::new(app)).clone())
        }));
        let apps: Vec<_> = apps.await.into_iter().flatten().collect();
        lock(&self.apps)
            .retain(|_, known| apps.iter().any(|app| Arc::ptr_eq(app, known)) || known.is_alive());
        Ok(apps)
    }

    /// Chromium and Qt join the bus only if this was set when they started.
    /// Its neighbour `ScreenReaderEnabled` would start Orca.
    async fn announce(&self) {
        if let Some(bus) = &self.session_bus {
            let enabled = ("org.a11y.Status", "IsEnabled", Value::from(true));
            let _: Result<()> = ask(bus, LAUNCHER, PROPERTIES, "Set", &enabled).await;
        }
    }
}

/// Calls one of the bus's own services.
async fn ask<T: DeserializeOwned + Type>(
    connection: &Connection,
    (service, path): (&str, &str),
    interface: &str,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> Result<T> {
    let call = connection.call_method(Some(service), path, Some(interface), method, body);
    let reply = timeout(PATIENCE, call).await.map_err(unreachable)?.map_err(unreachable)?;
    reply.body().deserialize().map_err(unreachable)
}

fn unreachable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoAccessibility, format!("cannot reach the accessibility bus: {cause}"))
        .with_next_action(
            "Ask the person to install at-spi2-core and to pass DBUS_SESSION_BUS_ADDRESS to this \
             server; `aipm doctor` checks both.",
        )
}

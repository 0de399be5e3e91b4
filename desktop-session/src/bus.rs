//! Blocking calls on a D-Bus.

use std::{io, sync::mpsc, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use tokio::{runtime::Handle, sync::oneshot};
use zbus::{
    Connection,
    zvariant::{DynamicType, Type},
};

use crate::{Error, Result, Session};

/// A service's name on the bus, an object's path, and one of that object's interfaces.
pub(crate) type Object<'a> = (&'a str, &'a str, &'a str);

/// A connection that runs on a thread of its own, so that it works in any runtime and in none.
#[derive(Debug)]
pub(crate) struct Bus {
    pub(crate) connection: Connection,
    timeout: Duration,
    runtime: Handle,
    /// What errors call the other end.
    server: &'static str,
    /// Dropping it ends the thread and its tasks.
    _running: oneshot::Sender<()>,
}

impl Bus {
    /// The session's own bus.
    pub(crate) fn of(session: &Session, server: &'static str, timeout: Duration) -> Result<Self> {
        let missing = || io::Error::other("DBUS_SESSION_BUS_ADDRESS is not set");
        let address = session.bus_address().ok_or_else(|| Error::connection(server, &missing()))?;
        Self::connect(address, server, timeout)
    }

    pub(crate) fn connect(
        address: String,
        server: &'static str,
        timeout: Duration,
    ) -> Result<Self> {
        let (runtime, _running) =
            start_thread().map_err(|cause| Error::connection(server, &cause))?;
        let connect = async move { zbus::connection::Builder::address(&*address)?.build().await };
        let connection = wait_for(connect, &runtime, server, timeout)?;
        Ok(Self { connection, timeout, runtime, server, _running })
    }

    /// Waits for `work`, but no longer than the time limit.
    pub(crate) fn run<T: Send + 'static, F>(&self, work: impl FnOnce(Connection) -> F) -> Result<T>
    where
        F: Future<Output = zbus::Result<T>> + Send + 'static,
    {
        self.run_for(self.timeout, work)
    }

    pub(crate) fn run_for<T: Send + 'static, F>(
        &self,
        limit: Duration,
        work: impl FnOnce(Connection) -> F,
    ) -> Result<T>
    where
        F: Future<Output = zbus::Result<T>> + Send + 'static,
    {
        wait_for(work(self.connection.clone()), &self.runtime, self.server, limit)
    }
}

fn start_thread() -> io::Result<(Handle, oneshot::Sender<()>)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (handle, (running, dropped)) = (runtime.handle().clone(), oneshot::channel());
    let thread = std::thread::Builder::new().name("session-bus".into());
    thread.spawn(move || runtime.block_on(dropped))?;
    Ok((handle, running))
}

fn wait_for<T: Send + 'static>(
    work: impl Future<Output = zbus::Result<T>> + Send + 'static,
    runtime: &Handle,
    server: &str,
    limit: Duration,
) -> Result<T> {
    let (done, outcome) = mpsc::channel();
    let task = runtime.spawn(async move { _ = done.send(work.await) });
    let outcome = outcome.recv_timeout(limit);
    task.abort();
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => io::Error::other(error),
        Err(_) => io::ErrorKind::TimedOut.into(),
    };
    Err(Error::connection(server, &cause))
}

pub(crate) const GNOME_SHIELD: Object<'_> =
    ("org.gnome.Shell.ScreenShield", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver");

/// Whether the screen is locked or blanked, as GNOME Shell or KWin itself says.
pub(crate) async fn is_locked(connection: &Connection) -> bool {
    const KDE: Object<'_> = ("org.kde.KWin", "/ScreenSaver", "org.freedesktop.ScreenSaver");
    let ask = async |shield| call(connection, shield, "GetActive", &()).await.unwrap_or(false);
    let (gnome, kde) = tokio::join!(ask(GNOME_SHIELD), ask(KDE));
    gnome || kde
}

pub(crate) async fn call<T: DeserializeOwned + Type>(
    connection: &Connection,
    (service, path, interface): Object<'_>,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> zbus::Result<T> {
    let reply = connection.call_method(Some(service), path, Some(interface), method, body).await?;
    reply.body().deserialize()
}

pub(crate) const DAEMON: Object<'_> =
    ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");

/// `None` in place of the error that says that nothing on the bus has the name that was called.
pub(crate) fn if_served<T>(reply: zbus::Result<T>) -> zbus::Result<Option<T>> {
    match reply {
        Err(zbus::Error::MethodError(name, ..))
            if name.ends_with(".ServiceUnknown") || name.ends_with(".NameHasNoOwner") =>
        {
            Ok(None)
        }
        reply => reply.map(Some),
    }
}

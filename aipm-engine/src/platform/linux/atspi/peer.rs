//! Calls to one app, and what their failures mean.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Pid, Remedy, Result};
use desktop_session::atspi::{Question, ROLE};
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use zbus::address::{Address, Transport, transport::UnixSocket};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};
use zbus::{Connection, Message, connection::Builder};

use super::bus::CALL_TIMEOUT;
use super::protocol::{ACCESSIBLE, APPLICATION, PROPERTIES, Reference, TABLE, sheet_place};
use super::quirks::Quirks;
use super::shell::Shell;
use crate::model::{CellPlace, NodeId};
use crate::platform::Owner;
use crate::platform::linux::processes::{in_sandbox, owner};
use crate::util::{blocking, lock};

const WRONG_TYPE: &str = "its reply has the wrong type";

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) bus: Connection,
    pub(super) root: NodeId,
    pub(super) owner: Owner,
    pub(super) on_x11: bool,
    quirks: OnceLock<Quirks>,
    socket: OnceLock<Option<PathBuf>>,
    /// The app's own socket, which spares each call two hops through the bus daemon.
    direct: Mutex<Option<Connection>>,
    /// The connection that the last click had to itself.
    pub(super) spare: Mutex<Option<Connection>>,
}

impl Peer {
    pub(super) fn new(bus: Connection, root: NodeId, owner: Owner, on_x11: bool) -> Self {
        let (quirks, socket, direct, spare) = Default::default();
        Self { bus, root, owner, on_x11, quirks, socket, direct, spare }
    }

    /// The default ones, until the app's toolkit is known.
    pub(super) fn quirks(&self) -> Quirks {
        self.quirks.get().copied().unwrap_or_default()
    }

    pub(super) fn shell(&self) -> Option<Shell> {
        Shell::of(&self.owner)
    }

    pub(super) fn learn_quirks(&self, quirks: Quirks) {
        _ = self.quirks.set(quirks);
    }

    pub(super) fn knows_socket(&self) -> bool {
        self.socket.get().is_some()
    }

    /// Opens the app's own socket, if it has one that is not open yet.
    pub(super) async fn connect_directly(&self) -> Result<()> {
        if !self.knows_socket() {
            let address =
                self.call::<String>(&self.root, APPLICATION, "GetApplicationBusAddress", &()).await;
            let path = optional(address)?.and_then(|address| socket_path(&address));
            let _ = self.socket.set(match path {
                Some(path) if self.owner.is_sandboxed => {
                    blocking(move || Ok(in_sandbox(&path))).await?
                }
                path => path,
            });
        }
        if lock(&self.direct).is_none() {
            let opened = self.open_direct().await?;
            *lock(&self.direct) = opened;
        }
        Ok(())
    }

    /// A direct connection on which nothing else runs. GTK 3 never frees what it sets up for one, and
    /// slows down with each, so the spare is used again unless a modal dialog still blocks it.
    pub(super) async fn unshared_connection(&self) -> Result<Option<Connection>> {
        const PROBE_TIMEOUT: Duration = Duration::from_millis(20);
        let Some(spare) = lock(&self.spare).take() else { return self.open_direct().await };
        let probe = ROLE.ask(&spare, &self.root.provider, &self.root.path);
        match timeout(PROBE_TIMEOUT, probe).await {
            Ok(Ok(_)) => Ok(Some(spare)),
            _ => self.open_direct().await,
        }
    }

    async fn open_direct(&self) -> Result<Option<Connection>> {
        let Some(path) = self.socket.get().and_then(Option::as_ref) else {
            return Ok(None);
        };
        let open = async {
            let stream = tokio::net::UnixStream::connect(path).await.ok()?;
            // The app named the socket, so it counts only if the app is at the other end.
            let peer = Pid(stream.peer_cred().ok()?.pid()?.unsigned_abs());
            (peer == self.owner.pid || self.owner.is_same_app(&owner(peer)?)).then_some(())?;
            Builder::unix_stream(stream).p2p().build().await.ok()
        };
        timeout(CALL_TIMEOUT, open).await.map_err(|_| self.hung())
    }

    /// Returns once the app has handled, and we have received, all that it had on the bus before.
    pub(super) async fn ping(&self) -> Result<()> {
        let reply =
            self.send_on(&self.bus, &self.root, ACCESSIBLE, "GetRole", &(), CALL_TIMEOUT).await;
        optional(reply).map(drop)
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &NodeId,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        decode(method, &self.send(object, interface, method, body, CALL_TIMEOUT).await?)
    }

    pub(super) async fn ask<Answer>(
        &self,
        object: &NodeId,
        question: Question<impl Serialize + Type, Answer>,
    ) -> Result<Answer> {
        let Question { interface, method, body, read, .. } = question;
        let reply = self.send(object, interface, method, &body, CALL_TIMEOUT).await?;
        read(&reply).map_err(|_| failed(method, WRONG_TYPE))
    }

    /// One property at a time: `GetAll` crashes Qt 5 apps. `None` as for [`optional`].
    pub(super) async fn property<T: TryFrom<OwnedValue>>(
        &self,
        object: &NodeId,
        interface: &str,
        name: &str,
    ) -> Result<Option<T>> {
        let value = self.call::<OwnedValue>(object, PROPERTIES, "Get", &(interface, name)).await;
        Ok(optional(value)?.and_then(|value| value.try_into().ok()))
    }

    pub(super) async fn send(
        &self,
        object: &NodeId,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
        time_limit: Duration,
    ) -> Result<Message> {
        let direct = lock(&self.direct).clone().filter(|_| object.provider == self.root.provider);
        let connection = direct.as_ref().unwrap_or(&self.bus);
        self.send_on(connection, object, interface, method, body, time_limit).await
    }

    pub(super) async fn send_on(
        &self,
        connection: &Connection,
        object: &NodeId,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
        time_limit: Duration,
    ) -> Result<Message> {
        let cell = match sheet_place(object) {
            Some((table, place)) => Some(self.cell_path(table, place).await?),
            None => None,
        };
        let path = cell.as_ref().map_or(&*object.path, |path| path.as_str());
        let call =
            connection.call_method(Some(&*object.provider), path, Some(interface), method, body);
        let error = match timeout(time_limit, call).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(zbus::Error::MethodError(name, _, reply))) => {
                let is_from_bus =
                    reply.header().sender().is_some_and(|it| it == "org.freedesktop.DBus");
                if is_from_bus && name.ends_with(".AccessDenied") {
                    return Err(self.denied());
                }
                let name = name.rsplit('.').next().unwrap_or_default();
                let left = matches!(name, "ServiceUnknown" | "NameHasNoOwner" | "NoReply");
                if !left || object.provider != self.root.provider {
                    // The app's own words are left out: they could hold anything.
                    return Err(failed(method, name));
                }
                self.exited()
            }
            Ok(Err(zbus::Error::InputOutput(_))) => self.exited(),
            Ok(Err(_)) => return Err(failed(method, "the call could not be made")),
            Err(_) => self.hung(),
        };
        // A message may have been half written.
        *lock(&self.direct) = None;
        Err(error)
    }

    /// Boxed, since the call comes back to [`send_on`](Self::send_on).
    fn cell_path(&self, table: NodeId, place: CellPlace) -> BoxFuture<'_, Result<OwnedObjectPath>> {
        Box::pin(async move {
            let place = (place.0 as i32, place.1 as i32);
            Ok(self.call::<Reference>(&table, TABLE, "GetAccessibleAt", &place).await?.1)
        })
    }

    fn hung(&self) -> Error {
        Error::new(ErrorKind::AppTimeout, format!("{:?} does not answer", self.owner.app))
    }

    /// A snap takes calls only from a process that AppArmor does not label, as it does VS Code's children.
    fn denied(&self) -> Error {
        let message =
            format!("the system's security policy keeps this engine from {:?}", self.owner.app);
        Error::new(ErrorKind::NoAccessibility, message).with_next_action(
            "Restarting the app does not help. Ask the person to close their MCP clients, to run \
             `systemd-run --user aipm serve`, and to open them again.",
        )
    }

    fn exited(&self) -> Error {
        Error::new(ErrorKind::AppExited, format!("{:?} exited during the call", self.owner.app))
    }
}

/// `None` when one object refused or is gone, and an error only when the whole app failed.
pub(super) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Accessibility => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn decode<T: DeserializeOwned + Type>(method: &str, reply: &Message) -> Result<T> {
    reply.body().deserialize().map_err(|_| failed(method, WRONG_TYPE))
}

fn failed(call: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Accessibility, format!("the app refused {call}: {cause}"))
        .with_remedy(Remedy::Find, "See the window as it is now.")
}

fn socket_path(address: &str) -> Option<PathBuf> {
    let address = address.parse::<Address>().ok()?;
    let Transport::Unix(unix) = address.transport() else { return None };
    let UnixSocket::File(path) = unix.path() else { return None };
    Some(path.clone())
}

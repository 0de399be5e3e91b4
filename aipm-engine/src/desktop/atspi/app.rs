//! Calls to one app, and what their failures mean.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use futures_util::future::try_join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use zbus::address::{Address, Transport, transport::UnixSocket};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};
use zbus::{Connection, Message, connection::Builder};

use super::raw::{ACCESSIBLE, APPLICATION, Object, Toolkit};
use super::{PATIENCE, PROPERTIES, chromium, events, frames, indexes};
use crate::desktop::processes::{self, Owner};
use crate::ids::Counter;
use crate::sync::lock;

pub(super) type Reference = (String, OwnedObjectPath);

/// How many objects are asked about at once.
pub(super) const IN_FLIGHT: usize = 64;

#[derive(Debug)]
pub(super) struct App {
    pub(super) bus: Connection,
    pub(super) root: Object,
    pub(super) owner: Owner,
    profile: OnceLock<Profile>,
    /// The app's own socket, which spares each call two hops through the bus daemon.
    direct: Mutex<Option<Connection>>,
    /// The connection that the last click had to itself.
    pub(super) spare: Mutex<Option<Connection>>,
    pub(super) indexes: Mutex<indexes::Indexes>,
    pub(super) frames: Mutex<frames::Frames>,
    pub(super) listener: tokio::sync::Mutex<Option<events::Listener>>,
    pub(super) chromium: Mutex<chromium::Memory>,
}

#[derive(Debug)]
struct Profile {
    toolkit: Toolkit,
    socket: Option<std::path::PathBuf>,
}

impl App {
    pub(super) fn new(bus: Connection, root: Object, owner: Owner, ids: Arc<Counter>) -> Self {
        let (profile, direct, spare, listener, chromium) = Default::default();
        let indexes = Mutex::new(indexes::Indexes::new(ids.clone()));
        let frames = Mutex::new(frames::Frames::new(ids));
        Self { bus, root, owner, profile, direct, spare, indexes, frames, listener, chromium }
    }

    /// Learns the toolkit and opens the direct socket, unless that is done.
    pub(super) async fn prepare(&self) -> Result<()> {
        if self.profile.get().is_none() {
            let name = self.property::<String>(&self.root, APPLICATION, "ToolkitName").await;
            let toolkit = Toolkit::named(&optional(name)?.unwrap_or_default());
            if toolkit == Toolkit::Chromium {
                self.wake_chromium().await?;
            }
            let address =
                self.call::<String>(&self.root, APPLICATION, "GetApplicationBusAddress", &()).await;
            let socket = optional(address)?.and_then(|address| socket_path(&address));
            self.profile.get_or_init(|| Profile { toolkit, socket });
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
        const TIME_TO_SHOW_FREE: Duration = Duration::from_millis(20);
        let Some(spare) = lock(&self.spare).take() else { return self.open_direct().await };
        let Object { bus, path } = &self.root;
        let probe = spare.call_method(Some(&**bus), &**path, Some(ACCESSIBLE), "GetRole", &());
        match timeout(TIME_TO_SHOW_FREE, probe).await {
            Ok(Ok(_)) => Ok(Some(spare)),
            _ => self.open_direct().await,
        }
    }

    async fn open_direct(&self) -> Result<Option<Connection>> {
        let Some(path) = self.profile.get().and_then(|it| it.socket.as_ref()) else {
            return Ok(None);
        };
        let open = async {
            let stream = tokio::net::UnixStream::connect(path).await.ok()?;
            // The app named the socket, so it counts only if the app is at the other end.
            let peer = stream.peer_cred().ok()?.pid()?;
            (peer.unsigned_abs() == self.owner.pid.0).then_some(())?;
            Builder::unix_stream(stream).p2p().build().await.ok()
        };
        timeout(PATIENCE, open).await.map_err(|_| self.hung())
    }

    pub(super) fn toolkit(&self) -> Toolkit {
        self.profile.get().map_or(Toolkit::Other, |profile| profile.toolkit)
    }

    pub(super) fn is_alive(&self) -> bool {
        processes::among(&[self.owner.pid]).is_ok_and(|found| !found.is_empty())
    }

    /// Returns once the app has handled, and we have received, all that it had on the bus before.
    pub(super) async fn ping(&self) -> Result<()> {
        let reply = self.send_on(&self.bus, &self.root, ACCESSIBLE, "GetRole", &(), PATIENCE).await;
        optional(reply).map(drop)
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        decode(method, &self.send(object, interface, method, body, PATIENCE).await?)
    }

    /// One property at a time: `GetAll` crashes Qt 5 apps.
    pub(super) async fn property<T: TryFrom<OwnedValue>>(
        &self,
        object: &Object,
        interface: &str,
        name: &str,
    ) -> Result<T> {
        let value: OwnedValue = self.call(object, PROPERTIES, "Get", &(interface, name)).await?;
        value.try_into().map_err(|_| failed(name, "it has the wrong type"))
    }

    pub(super) async fn send(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
        patience: Duration,
    ) -> Result<Message> {
        let direct = lock(&self.direct).clone().filter(|_| object.bus == self.root.bus);
        self.send_on(
            direct.as_ref().unwrap_or(&self.bus),
            object,
            interface,
            method,
            body,
            patience,
        )
        .await
    }

    pub(super) async fn send_on(
        &self,
        connection: &Connection,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
        patience: Duration,
    ) -> Result<Message> {
        let call = connection.call_method(
            Some(&*object.bus),
            &*object.path,
            Some(interface),
            method,
            body,
        );
        let error = match timeout(patience, call).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(zbus::Error::MethodError(name, ..))) => {
                let name = name.rsplit('.').next().unwrap_or_default();
                let left = matches!(name, "ServiceUnknown" | "NameHasNoOwner" | "NoReply");
                if !left || object.bus != self.root.bus {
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

    fn hung(&self) -> Error {
        Error::new(ErrorKind::AppTimeout, format!("{:?} does not answer", self.owner.app))
    }

    fn exited(&self) -> Error {
        Error::new(ErrorKind::AppExited, format!("{:?} exited during the call", self.owner.app))
    }
}

/// Asks about every item, many at a time, and keeps their order.
pub(super) async fn pipelined<'a, T, R, F>(
    items: &'a [T],
    ask: impl Fn(&'a T) -> F,
) -> Result<Vec<R>>
where
    F: Future<Output = Result<R>>,
{
    let mut answers = Vec::with_capacity(items.len());
    for batch in items.chunks(IN_FLIGHT) {
        let mut asked = Vec::with_capacity(batch.len());
        for item in batch {
            asked.push(ask(item));
        }
        answers.extend(try_join_all(asked).await?);
    }
    Ok(answers)
}

/// `None` when one object refused or is gone, and an error only when the whole app failed.
pub(super) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Accessibility => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn decode<T: DeserializeOwned + Type>(method: &str, reply: &Message) -> Result<T> {
    reply.body().deserialize().map_err(|_| failed(method, "its reply has the wrong type"))
}

fn failed(call: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Accessibility, format!("the app refused {call}: {cause}"))
        .with_next_action("Call ui_find to see the window as it is now.")
}

fn socket_path(address: &str) -> Option<std::path::PathBuf> {
    match address.parse::<Address>().ok()?.transport() {
        Transport::Unix(unix) => match unix.path() {
            UnixSocket::File(path) => Some(path.clone()),
            _ => None,
        },
        _ => None,
    }
}

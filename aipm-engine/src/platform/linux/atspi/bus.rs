//! The accessibility bus, and its own services.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use zbus::zvariant::{DynamicType, Type};
use zbus::{Connection, connection::Builder};

/// How long anything on the bus may take to answer, so that a hung app is reported within 3 s.
pub(super) const CALL_TIMEOUT: Duration = Duration::from_millis(2500);

pub(super) const REGISTRY: &str = "org.a11y.atspi.Registry";

pub(super) async fn connect(address: &str) -> Result<Connection> {
    let connecting = Builder::address(address).map_err(bus_unreachable)?.build();
    timeout(CALL_TIMEOUT, connecting).await.map_err(bus_unreachable)?.map_err(bus_unreachable)
}

pub(super) async fn call_service<T: DeserializeOwned + Type>(
    connection: &Connection,
    (service, path): (&str, &str),
    interface: &str,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> Result<T> {
    let call = connection.call_method(Some(service), path, Some(interface), method, body);
    let reply = timeout(CALL_TIMEOUT, call).await.map_err(bus_unreachable)?;
    reply.and_then(|reply| reply.body().deserialize()).map_err(bus_unreachable)
}

pub(super) fn bus_unreachable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoAccessibility, format!("cannot reach the accessibility bus: {cause}"))
        .with_next_action(
            "Ask the person to install at-spi2-core and to pass DBUS_SESSION_BUS_ADDRESS to this \
             server; `aipm doctor` checks both.",
        )
}

//! The accessibility bus, and its own services.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use serde::Serialize;
use tokio::time::timeout;
use zbus::zvariant::DynamicType;
use zbus::{Connection, connection::Builder};

/// How long anything on the bus may take to answer, so that a hung app is reported within 3 s.
pub(super) const CALL_TIMEOUT: Duration = Duration::from_millis(2500);

pub(super) async fn in_time<T>(call: impl Future<Output = zbus::Result<T>>) -> Result<T> {
    timeout(CALL_TIMEOUT, call).await.map_err(bus_unreachable)?.map_err(bus_unreachable)
}

pub(super) async fn connect(address: &str) -> Result<Connection> {
    in_time(Builder::address(address).map_err(bus_unreachable)?.build()).await
}

/// Tells one of the bus's own services to do something.
pub(super) async fn tell_service(
    connection: &Connection,
    (service, path): (&str, &str),
    interface: &str,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> Result<()> {
    let call = connection.call_method(Some(service), path, Some(interface), method, body);
    in_time(call).await.map(drop)
}

pub(super) fn bus_unreachable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoAccessibility, format!("cannot reach the accessibility bus: {cause}"))
        .with_next_action(
            "Ask the person to install at-spi2-core and to pass DBUS_SESSION_BUS_ADDRESS to this \
             server; `aipm doctor` checks both.",
        )
}

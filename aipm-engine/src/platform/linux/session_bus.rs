//! A short talk with the desktop's services, on a connection of its own.

use desktop_session::Session;
use tokio::time::timeout;
use zbus::Connection;
use zbus::connection::Builder;

use super::errors::DISPLAY_TIMEOUT;

/// `None` if there is no bus, or no answer in time.
pub(super) async fn ask<T, Answer: Future<Output = Option<T>>>(
    session: &Session,
    question: impl FnOnce(Connection) -> Answer,
) -> Option<T> {
    let talk = async {
        question(Builder::address(&*session.bus_address()?).ok()?.build().await.ok()?).await
    };
    timeout(DISPLAY_TIMEOUT, talk).await.ok()?
}

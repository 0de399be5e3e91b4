//! The clipboard: a selection on X11, and the data-control protocol of wlroots.

mod formats;
mod wlroots;
mod x11;

use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;
use tokio::time::timeout;
use tracing::instrument;

use super::desktop::Desktop;
use super::errors::DISPLAY_TIMEOUT;
use crate::platform::clipboard::{Clipboard, OfferCheck};
use crate::platform::permit::Permit;
use crate::util::sync::blocking;

#[derive(Debug)]
pub(super) struct DesktopClipboard(pub(super) Arc<Desktop>);

#[async_trait]
impl Clipboard for DesktopClipboard {
    #[instrument(level = "debug", name = "read_clipboard", skip_all)]
    async fn read(&self, _permit: &Permit, check: OfferCheck) -> Result<Option<String>> {
        let session = self.0.connection().await?.session;
        let bytes = with_timeout(move || match session.x11_display() {
            Some(_) => x11::read(&session, &check),
            None => wlroots::read(&session, &check),
        });
        Ok(bytes.await?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    #[instrument(level = "debug", name = "write_clipboard", skip_all)]
    async fn write(&self, _permit: &Permit, text: String) -> Result<()> {
        let session = self.0.connection().await?.session;
        with_timeout(move || match session.x11_display() {
            Some(_) => x11::write(&session, text),
            None => wlroots::write(&session, text),
        })
        .await
    }
}

async fn with_timeout<T: Send + 'static>(
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    timeout(DISPLAY_TIMEOUT, blocking(call)).await.unwrap_or_else(|_| {
        let message = "the display server, or the app that holds the clipboard, does not answer";
        Err(Error::new(ErrorKind::AppTimeout, message))
    })
}

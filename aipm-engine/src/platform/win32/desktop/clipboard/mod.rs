//! The clipboard's text.

mod loan;
mod open;

use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;
use tracing::instrument;

use self::loan::Loan;
use self::open::Open;
use super::com_thread::once;
use crate::platform::Permit;
use crate::platform::clipboard::{Clipboard, ClipboardLoan, OfferCheck};

#[derive(Debug)]
pub(in crate::platform) struct SystemClipboard;

#[async_trait]
impl Clipboard for SystemClipboard {
    #[instrument(level = "debug", name = "read_clipboard", skip_all)]
    async fn read(&self, _permit: &Permit, check: OfferCheck) -> Result<Option<String>> {
        once(move || {
            let clipboard = Open::new()?;
            if clipboard.has_text() {
                check(&clipboard.offer())?;
            }
            clipboard.text()
        })
        .await
    }

    #[instrument(level = "debug", name = "write_clipboard", skip_all)]
    async fn write(&self, _permit: &Permit, text: String) -> Result<()> {
        check_has_no_nul(&text)?;
        once(move || Open::new()?.write_text(&text)).await
    }

    async fn lend(&self, _permit: &Permit, text: String) -> Result<Box<dyn ClipboardLoan>> {
        check_has_no_nul(&text)?;
        Ok(Box::new(once(move || Loan::take(&text)).await?))
    }
}

fn check_has_no_nul(text: &str) -> Result<()> {
    match text.contains('\0') {
        true => Err(Error::new(ErrorKind::InvalidParams, "the text holds a NUL character")),
        false => Ok(()),
    }
}

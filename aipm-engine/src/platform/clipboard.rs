//! The clipboard, as far as it holds text.

use std::fmt::Debug;

use aipm_client::{Pid, Result};
use async_trait::async_trait;

use super::{Owner, Permit};

/// What is known of the clipboard's contents without reading them.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipboardOffer {
    pub(crate) owner: Option<Owner>,
    /// Whether it is marked as a password.
    pub(crate) is_secret: bool,
    /// Whether an engine wrote it.
    pub(crate) is_ours: bool,
}

/// Decides whether an offer may be read. It may block.
pub(crate) type OfferCheck = Box<dyn Fn(&ClipboardOffer) -> Result<()> + Send>;

#[async_trait]
pub(crate) trait Clipboard: Debug + Send + Sync {
    /// The text, if there is any and `check` passes. Of a very long one, its start.
    async fn read(&self, permit: &Permit, check: OfferCheck) -> Result<Option<String>>;

    /// Offers the text, marked so that clipboard managers keep no copy of it.
    async fn write(&self, permit: &Permit, text: String) -> Result<()>;

    /// Offers the text until the result is dropped, and then puts back what was there. It fails if
    /// that could not be done.
    async fn lend(&self, permit: &Permit, text: String) -> Result<Box<dyn ClipboardLoan>>;

    /// Whether the contents live in this process, and so would end with it.
    fn is_held(&self) -> bool {
        false
    }

    /// Offers from this process the very contents that an engine which is about to end holds.
    async fn take_over(&self) -> Result<()> {
        Ok(())
    }
}

/// The clipboard, while the person's contents are set aside.
#[async_trait]
pub(crate) trait ClipboardLoan: Send + Sync {
    /// The text that an app has copied since, if it has. The person's contents still come back.
    async fn take_copy_of(&self, _app: Option<Pid>) -> Result<Option<String>> {
        Ok(None)
    }
}

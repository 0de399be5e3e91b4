//! The clipboard in memory.

use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;

use super::desktop::Memory;
use crate::platform::Permit;
use crate::platform::clipboard::{Clipboard, ClipboardLoan, ClipboardOffer, OfferCheck};

#[async_trait]
impl Clipboard for Memory {
    async fn read(&self, _: &Permit, check: OfferCheck) -> Result<Option<String>> {
        let held = self.world().clipboard.clone();
        held.map(|(offer, text)| check(&offer).map(|()| text)).transpose()
    }

    async fn write(&self, _: &Permit, text: String) -> Result<()> {
        let mut world = self.world();
        if !world.ignores_actions {
            let offer = ClipboardOffer { owner: None, is_secret: true, is_ours: true };
            world.clipboard = Some((offer, text));
        }
        Ok(())
    }

    async fn lend(&self, _: &Permit, _: String) -> Result<Box<dyn ClipboardLoan>> {
        Err(Error::new(ErrorKind::Unsupported, "the clipboard in memory cannot be borrowed"))
    }
}

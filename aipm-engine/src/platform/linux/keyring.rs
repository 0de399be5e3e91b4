//! The Secret Service, which GNOME Keyring, KWallet and KeePassXC offer.

use std::collections::HashMap;

use aipm_client::Result;
use async_trait::async_trait;
use desktop_session::Session;
use secret_service::{EncryptionType, Item, SecretService};
use zbus::connection::Builder;

use crate::platform::keyring::{Keyring, SERVICE, Unlock, keyring_failed};
use crate::util::blocking;

const NAME: &str = "username";

pub(super) struct SessionKeyring(SecretService<'static>);

impl SessionKeyring {
    /// The one of this process's own session, also where the engine works on a private desktop.
    pub(super) async fn open() -> Result<Self> {
        let own = Session::from_env();
        // An MCP client may have stripped the variables.
        let look_up = move || Ok(own.bus_address().or_else(|| own.discover().ok()?.bus_address()));
        let address = blocking(look_up).await?.ok_or_else(|| keyring_failed("no session bus"))?;
        let bus = Builder::address(&*address).map_err(keyring_failed)?.build().await;
        let service =
            SecretService::connect_with_existing(EncryptionType::Dh, bus.map_err(keyring_failed)?);
        service.await.map(Self).map_err(keyring_failed)
    }

    async fn item(&self, name: &str, unlock: Unlock) -> Result<Option<Item<'_>>> {
        let found = self.0.search_items(attributes(name)).await.map_err(keyring_failed)?;
        match (found.unlocked.into_iter().next(), found.locked.into_iter().next()) {
            (None, Some(_)) if unlock == Unlock::Never => Err(keyring_failed("it is locked")),
            (None, Some(item)) => item.unlock().await.map(|()| Some(item)).map_err(keyring_failed),
            (item, _) => Ok(item),
        }
    }
}

#[async_trait]
impl Keyring for SessionKeyring {
    async fn get(&self, name: &str, unlock: Unlock) -> Result<Option<Vec<u8>>> {
        let Some(item) = self.item(name, unlock).await? else { return Ok(None) };
        item.get_secret().await.map(Some).map_err(keyring_failed)
    }

    async fn set(&self, name: &str, contents: &[u8]) -> Result<()> {
        let store = async {
            let collection = match self.0.get_default_collection().await {
                Err(secret_service::Error::NoResult) => {
                    self.0.create_collection("Default", "default").await?
                }
                found => found?,
            };
            collection.unlock().await?;
            let label = format!("{SERVICE}: {name}");
            collection.create_item(&label, attributes(name), contents, true, "text/plain").await?;
            Ok::<_, secret_service::Error>(())
        };
        store.await.map_err(keyring_failed)
    }

    async fn remove(&self, name: &str) -> Result<bool> {
        let Some(item) = self.item(name, Unlock::Ask).await? else { return Ok(false) };
        item.delete().await.map(|()| true).map_err(keyring_failed)
    }

    async fn names(&self) -> Result<Vec<String>> {
        let list = async {
            let found = self.0.search_items([("service", SERVICE)].into()).await?;
            // A locked one may give only digests of its attributes.
            if !found.locked.is_empty() {
                self.0.unlock_all(&Vec::from_iter(&found.locked)).await?;
            }
            let mut names = Vec::new();
            for item in found.unlocked.iter().chain(&found.locked) {
                names.extend(item.get_attributes().await?.remove(NAME));
            }
            Ok::<_, secret_service::Error>(names)
        };
        list.await.map_err(keyring_failed)
    }
}

fn attributes(name: &str) -> HashMap<&str, &str> {
    [("service", SERVICE), (NAME, name)].into()
}

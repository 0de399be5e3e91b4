//! The Credential Manager, which is never locked.

use std::sync::Arc;

use aipm_client::Result;
use async_trait::async_trait;
use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error};
use windows_native_keyring_store::Store;

use crate::platform::keyring::{Keyring, SERVICE, Unlock, keyring_failed};

pub(super) struct Credentials(Arc<Store>);

impl Credentials {
    pub(super) fn open() -> Result<Self> {
        Store::new().map(Self).map_err(keyring_failed)
    }

    /// `None` if there is no such entry.
    fn with<T>(
        &self,
        name: &str,
        work: impl FnOnce(Entry) -> Result<T, Error>,
    ) -> Result<Option<T>> {
        match self.0.build(SERVICE, name, None).and_then(work) {
            Err(Error::NoEntry) => Ok(None),
            outcome => outcome.map(Some).map_err(keyring_failed),
        }
    }
}

#[async_trait]
impl Keyring for Credentials {
    async fn get(&self, name: &str, _: Unlock) -> Result<Option<Vec<u8>>> {
        self.with(name, |entry| entry.get_secret())
    }

    async fn set(&self, name: &str, contents: &[u8]) -> Result<()> {
        self.with(name, |entry| entry.set_secret(contents)).map(drop)
    }

    async fn remove(&self, name: &str) -> Result<bool> {
        Ok(self.with(name, |entry| entry.delete_credential())?.is_some())
    }

    async fn names(&self) -> Result<Vec<String>> {
        let all = self.0.search(&Default::default()).map_err(keyring_failed)?;
        let ours = all.iter().filter_map(Entry::get_specifiers).filter(|(it, _)| it == SERVICE);
        Ok(ours.map(|(_, name)| name).collect())
    }
}

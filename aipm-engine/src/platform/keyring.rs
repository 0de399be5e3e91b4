//! The system's store of passwords.

use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;

/// What marks an entry as ours.
pub(super) const SERVICE: &str = "aipm";

/// Whether the person may be asked to unlock the keyring.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unlock {
    Ask,
    Never,
}

/// Our entries in it, by name.
#[async_trait]
pub(crate) trait Keyring: Send + Sync {
    async fn get(&self, name: &str, unlock: Unlock) -> Result<Option<Vec<u8>>>;

    async fn set(&self, name: &str, contents: &[u8]) -> Result<()>;

    /// Whether there was one.
    async fn remove(&self, name: &str) -> Result<bool>;

    async fn names(&self) -> Result<Vec<String>>;
}

pub(super) fn keyring_failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Storage, format!("cannot use the system's keyring: {cause}"))
        .with_next_action("Ask the person to start and unlock a keyring, such as GNOME Keyring.")
}

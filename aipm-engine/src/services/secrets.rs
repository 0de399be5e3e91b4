//! Secrets in the system's keyring. No route stores one or gives one out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use crate::model::{Secret, SecretMasks};
use crate::platform::{Keyring, Os, Services, Unlock};
use crate::store::{plain_name, used_secrets};
use crate::util::blocking;

const VERSION: u32 = 1;
/// For the person to unlock the keyring, within the time of an action.
const UNLOCK_TIMEOUT: Duration = Duration::from_secs(30);
const RECALL_TIMEOUT: Duration = Duration::from_secs(2);
const RECALL_INTERVAL: Duration = Duration::from_secs(10);

/// The app and the sites are in the keyring too, so that changing them takes knowing the value.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    app: String,
    sites: Vec<String>,
    value: String,
}

/// Puts a secret in the system's keyring, from where an agent can
/// [enter](aipm_client::api::Act#structfield.secret) it by its name.
///
/// # Errors
///
/// [`ErrorKind::InvalidParams`] if the name is taken or is not made of letters, digits, `-` and `_`.
/// [`ErrorKind::Storage`] if there is no keyring, or it stays locked.
///
/// # Example
///
/// ```no_run
/// # async fn run(password: String) -> aipm_client::Result<()> {
/// let secret = aipm_engine::Secret::new("firefox", password)?.site("https://example.org")?;
/// aipm_engine::add_secret("shop", secret).await?;
/// # Ok(()) }
/// ```
pub async fn add_secret(name: &str, secret: Secret) -> Result<()> {
    let (name, keyring) = (plain_name("secret", name)?, Os::keyring().await?);
    if keyring.get(&name, Unlock::Ask).await?.is_some() {
        return Err(Error::new(
            ErrorKind::InvalidParams,
            format!("there is a secret `{name}` already"),
        )
        .with_next_action(format!("To replace it, first run `aipm secret remove {name}`.")));
    }
    let Secret { app, sites, value } = secret;
    let stored = Stored { version: VERSION, app, sites, value };
    keyring.set(&name, &serde_json::to_vec(&stored).unwrap_or_default()).await
}

/// Takes a secret out of the keyring.
///
/// # Errors
///
/// As [`add_secret`], and [`ErrorKind::InvalidParams`] if there is none of that name.
pub async fn remove_secret(name: &str) -> Result<()> {
    let (name, keyring) = (plain_name("secret", name)?, Os::keyring().await?);
    if keyring.remove(&name).await? { Ok(()) } else { Err(unknown(&*keyring, &name).await) }
}

/// The secrets in the keyring, by name. They do not give out their values.
///
/// # Errors
///
/// As [`add_secret`].
pub async fn list_secrets() -> Result<BTreeMap<String, Secret>> {
    let (keyring, mut all) = (Os::keyring().await?, BTreeMap::new());
    for name in keyring.names().await? {
        all.extend(load(&*keyring, &name, Unlock::Ask).await?.map(|secret| (name, secret)));
    }
    Ok(all)
}

async fn load(keyring: &dyn Keyring, name: &str, unlock: Unlock) -> Result<Option<Secret>> {
    let Some(json) = keyring.get(name, unlock).await? else { return Ok(None) };
    match serde_json::from_slice(&json) {
        Ok(Stored { version: VERSION, app, sites, value }) => {
            Ok(Some(Secret { app, sites, value }))
        }
        _ => Err(Error::new(
            ErrorKind::Storage,
            format!("this aipm cannot read the secret `{name}`"),
        )
        .with_next_action("Ask the person to upgrade aipm, or to remove it and add it again.")),
    }
}

async fn unknown(keyring: &dyn Keyring, name: &str) -> Error {
    let names = keyring.names().await.unwrap_or_default().join(", ");
    Error::new(ErrorKind::InvalidParams, format!("there is no secret `{name}`, only [{names}]"))
        .with_next_action("Ask the person to run `aipm secret add NAME --app APP --site ORIGIN`.")
}

/// The secrets that this engine, or an earlier one on its folder, has taken out.
#[derive(Debug)]
pub(crate) struct UsedSecrets {
    data_dir: PathBuf,
    pub(crate) masks: Arc<SecretMasks>,
    /// When to try again to get the earlier ones. `None` once they are all masked.
    next_recall: Mutex<Option<Instant>>,
}

impl UsedSecrets {
    pub(super) fn new(data_dir: &Path, masks: Arc<SecretMasks>) -> Self {
        Self { data_dir: data_dir.into(), masks, next_recall: Mutex::new(Some(Instant::now())) }
    }

    /// It is masked from then on.
    pub(super) async fn take_out(&self, name: &str) -> Result<Secret> {
        let name = plain_name("secret", name)?;
        let take = async {
            let keyring = Os::keyring().await?;
            match load(&*keyring, &name, Unlock::Ask).await? {
                Some(secret) => Ok(secret),
                None => Err(unknown(&*keyring, &name).await),
            }
        };
        let secret = timeout(UNLOCK_TIMEOUT, take).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Storage, "the keyring was not unlocked in time")
                .with_next_action("Ask the person to unlock it."))
        })?;
        self.masks.add(&secret)?;
        let data_dir = self.data_dir.clone();
        blocking(move || used_secrets::add(&data_dir, name)).await.map(|()| secret)
    }

    /// Comes before every request, since a page may still show what the last engine entered.
    pub(crate) async fn recall(&self) {
        let mut next = self.next_recall.lock().await;
        if next.is_some_and(|due| due <= Instant::now()) {
            let recalled =
                timeout(RECALL_TIMEOUT, self.mask_all(used_secrets::names(&self.data_dir)));
            *next =
                (!matches!(recalled.await, Ok(Ok(())))).then(|| Instant::now() + RECALL_INTERVAL);
        }
    }

    async fn mask_all(&self, names: BTreeSet<String>) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let (keyring, mut outcome) = (Os::keyring().await?, Ok(()));
        for name in names {
            let secret = load(&*keyring, &name, Unlock::Never).await;
            outcome =
                outcome.and(secret.and_then(|it| it.iter().try_for_each(|it| self.masks.add(it))));
        }
        outcome
    }
}

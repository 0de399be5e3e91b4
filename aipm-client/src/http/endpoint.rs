//! Finds the engine's URL, and caches it.

use std::env;
use std::fmt::Debug;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use reqwest::Url;

use super::listener;
use crate::api::{Index, OnProgress};
use crate::{Error, ErrorKind, Method, Result, local};

/// Another way to find the engine, such as starting one. `aipm-engine` has one that embeds it.
pub trait Locator: Debug + Send + Sync + 'static {
    /// The engine's base URL. It is asked for before the first call and after a lost engine.
    fn locate(&self) -> Pin<Box<dyn Future<Output = Result<String>> + Send + '_>>;

    /// Whether it is used even if `AIPM_API` names an engine, as one for a private desktop is.
    fn is_exclusive(&self) -> bool {
        false
    }

    /// Answers a request without a socket, if the engine at its URL runs in this process.
    #[doc(hidden)]
    fn call_directly(&self, _call: &DirectCall<'_>) -> Option<DirectReply> {
        None
    }
}

/// What would otherwise go out over HTTP.
#[doc(hidden)]
#[derive(Debug)]
#[non_exhaustive]
pub struct DirectCall<'a> {
    pub url: &'a str,
    pub method: Method,
    pub target: &'a str,
    pub body: Option<&'a str>,
    pub user_agent: &'a str,
    pub on_progress: Option<&'a OnProgress>,
}

/// The status and the body, or `None` if the engine stopped first. Dropping it ends the call.
#[doc(hidden)]
pub type DirectReply = Pin<Box<dyn Future<Output = Option<(u16, Vec<u8>)>> + Send>>;

#[derive(Debug)]
pub(super) enum Source {
    Given { url: String, by: &'static str },
    Locator(Arc<dyn Locator>),
    DataFolder,
}

#[derive(Debug)]
pub(super) struct Endpoint {
    source: Source,
    current: Mutex<Option<Arc<Engine>>>,
}

/// What is known of the engine that was last found.
#[derive(Debug)]
pub(super) struct Engine {
    pub(super) url: String,
    capabilities: OnceLock<Vec<String>>,
    /// Whether it was looked up, and is at the vendor's address.
    may_be_vendors: bool,
}

impl Engine {
    /// Whether it lists this capability. Its index is read only the first time.
    pub(super) async fn lists(
        &self,
        name: &str,
        index: impl Future<Output = Result<Index>>,
    ) -> Result<bool> {
        if self.capabilities.get().is_none() {
            _ = self.capabilities.set(index.await?.capabilities);
        }
        Ok(self.capabilities.get().into_iter().flatten().any(|listed| listed == name))
    }
}

impl Endpoint {
    pub(super) fn new(source: Source) -> Self {
        Self { source, current: Mutex::default() }
    }

    pub(super) async fn engine(&self) -> Result<Arc<Engine>> {
        // The person may pause or hide at any time.
        let is_allowed =
            |engine: &Arc<Engine>| !engine.may_be_vendors || local::allows_vendors_engine();
        let known = self.current().clone();
        let engine = match known.filter(is_allowed) {
            Some(engine) => engine,
            None => {
                let url = self.look_up().await?;
                let may_be_vendors =
                    self.is_discovered() && local::vendors_url().as_ref() == Some(&url);
                Arc::new(Engine { url, capabilities: OnceLock::new(), may_be_vendors })
            }
        };
        *self.current() = Some(engine.clone());
        Ok(engine)
    }

    pub(super) fn call_directly(&self, call: &DirectCall<'_>) -> Option<DirectReply> {
        let Source::Locator(locator) = &self.source else { return None };
        locator.call_directly(call)
    }

    /// Comes before each request over a socket.
    pub(super) fn check_listener(&self, engine: &Engine) -> Result<()> {
        if self.is_discovered() {
            listener::check_owner(&engine.url).inspect_err(|_| self.forget())?;
        }
        Ok(())
    }

    pub(super) fn forget(&self) {
        *self.current() = None;
    }

    /// Whether the URL is looked up and not given, so that a new lookup may find another engine.
    pub(super) fn is_discovered(&self) -> bool {
        !matches!(self.source, Source::Given { .. })
    }

    pub(super) fn refused(&self, cause: String) -> Error {
        let start = if cfg!(windows) {
            "Ask the person to run `aipm serve`, or to start AIProcessManager.exe from the Start menu"
        } else {
            "Ask the person to run `aipm serve`"
        };
        Error::new(ErrorKind::ConnectionRefused, cause).with_next_action(match self.source {
            Source::Given { by, .. } => format!("{start}, or to correct or remove {by}."),
            _ => format!("{start}."),
        })
    }

    async fn look_up(&self) -> Result<String> {
        let (url, by) = match &self.source {
            Source::Given { url, by } => (url.clone(), *by),
            Source::Locator(locator) => (locator.locate().await?, local::ENDPOINT_FILE),
            Source::DataFolder => (self.published()?, local::ENDPOINT_FILE),
        };
        let url = url.trim().trim_end_matches('/');
        let is_base = |url: Url| url.scheme() == "http" && url.query().or(url.fragment()).is_none();
        if !Url::parse(url).is_ok_and(is_base) {
            let message = format!("{by} holds {url:?}, which is not a plain http:// URL");
            return Err(Error::new(ErrorKind::InvalidParams, message).with_next_action(format!(
                "Ask the person to remove {by} or to make it like http://127.0.0.1:9147."
            )));
        }
        Ok(url.to_owned())
    }

    fn published(&self) -> Result<String> {
        let in_folder = |dir: Option<PathBuf>| local::published_endpoint(&dir?);
        if let Some(name) = env::var_os("AIPM_DESKTOP").filter(|name| !name.is_empty()) {
            let name = name.to_string_lossy();
            let own = local::engine_dir().map(|dir| local::desktop_dir(&dir, name.trim()));
            return in_folder(own).ok_or_else(|| {
                self.refused(format!(
                    "no engine runs on the desktop that AIPM_DESKTOP names, {name:?}"
                ))
            });
        }
        if local::vendors_url().is_some() && !local::allows_vendors_engine() {
            return in_folder(local::engine_dir()).ok_or_else(|| {
                let cause =
                    "no open engine runs, and the vendor's would not obey the person's settings";
                Error::new(ErrorKind::ConnectionRefused, cause)
                    .with_next_action("Ask the person to run `aipm serve`.")
            });
        }
        let first = match (in_folder(local::data_dir()), local::chosen_data_dir()) {
            (Some(url), _) => url,
            (None, Some(dir)) => {
                return Err(self.refused(format!("no engine runs on {}", dir.display())));
            }
            (None, None) => local::default_url(),
        };
        // The vendor's engine comes first, while it listens.
        #[cfg(windows)]
        if let Some(open) = in_folder(local::engine_dir()).filter(|_| listener::is_vacant(&first)) {
            return Ok(open);
        }
        Ok(first)
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Engine>>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

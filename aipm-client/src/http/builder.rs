use std::env;
use std::sync::Arc;
use std::time::Duration;

use super::endpoint::{Endpoint, Source};
use super::{Client, Locator};
use crate::{Error, ErrorKind, Result};

const DEFAULT_NAME: &str = "mcp";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_NAME_CHARS: usize = 40;

/// Builds a [`Client`].
///
/// By default the engine's URL is `AIPM_API`; else the first line of `endpoint.txt` in the
/// [data folder](crate::local::data_dir); else, unless `AIPM_DATA_DIR` is set,
/// `http://127.0.0.1:9147`. It is looked up again after a refused connection. On Linux a URL that
/// was looked up is used only if this user owns the listener. With `AIPM_DESKTOP`, only the
/// [folder of that private desktop](crate::local::desktop_dir) is looked in.
///
/// Proxy variables are ignored, redirects are not followed and there is no TLS.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClientBuilder {
    url: Option<String>,
    locator: Option<Arc<dyn Locator>>,
    agent_name: Option<String>,
    client_name: Option<String>,
    allows_incomplete_replies: bool,
}

impl ClientBuilder {
    /// Uses the engine at this URL, whatever the environment says.
    pub fn url(mut self, url: impl Into<String>) -> Self {
        self.url = Some(url.into());
        self
    }

    /// Finds the engine this way when neither [`url`](Self::url) nor `AIPM_API` names one. An
    /// [exclusive](Locator::is_exclusive) locator comes before `AIPM_API`.
    pub fn locator(mut self, locator: impl Locator) -> Self {
        self.locator = Some(Arc::new(locator));
        self
    }

    /// The agent's name in the engine's logs; by default `AIPM_AGENT_NAME`, or `mcp`. It is cut
    /// down to 40 of `[a-z0-9._-]`, and grants nothing.
    pub fn agent_name(mut self, name: impl Into<String>) -> Self {
        self.agent_name = Some(name.into());
        self
    }

    /// The name of the program that the agent runs in, which also signs notes and reports; by
    /// default `mcp`.
    pub fn client_name(mut self, name: impl Into<String>) -> Self {
        self.client_name = Some(name.into());
        self
    }

    /// Returns a reply that lacks the list that was asked for, which is otherwise
    /// [`ErrorKind::InvalidReply`]. It is for programs that pass replies on as JSON.
    pub fn allow_incomplete_replies(mut self) -> Self {
        self.allows_incomplete_replies = true;
        self
    }

    /// Makes the client. A bad URL is an error of the first call, not of this.
    ///
    /// # Errors
    ///
    /// When the HTTP stack cannot be set up.
    pub fn build(self) -> Result<Client> {
        let http = |idle_connections| {
            reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .pool_max_idle_per_host(idle_connections)
                .build()
                .map_err(|error| Error::new(ErrorKind::Other, format!("no HTTP client: {error}")))
        };
        let named = env::var("AIPM_API").ok().filter(|url| !url.trim().is_empty());
        let source = match (self.url, named, self.locator) {
            (Some(url), ..) => Source::Given { url, by: "the client's URL" },
            (.., Some(locator)) if locator.is_exclusive() => Source::Locator(locator),
            (_, Some(url), _) => Source::Given { url, by: "AIPM_API" },
            (.., Some(locator)) => Source::Locator(locator),
            _ => Source::DataFolder,
        };
        let agent = self.agent_name.or_else(|| env::var("AIPM_AGENT_NAME").ok());
        Ok(Client {
            pooled: http(1)?,
            unpooled: http(0)?,
            endpoint: Arc::new(Endpoint::new(source)),
            agent_name: agent_name(&agent.unwrap_or_default()),
            client_name: client_name(&self.client_name.unwrap_or_default()),
            allows_incomplete_replies: self.allows_incomplete_replies,
            timeout: DEFAULT_TIMEOUT,
        })
    }
}

fn agent_name(name: &str) -> String {
    sanitize(&name.to_lowercase(), |c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// The name goes into a comment of the User-Agent header, which parentheses and backslashes would break.
pub(super) fn client_name(name: &str) -> String {
    sanitize(name, |c| c == ' ' || c.is_ascii_graphic() && !"()\\".contains(c))
}

fn sanitize(name: &str, allowed: impl Fn(char) -> bool) -> String {
    let kept: String = name.chars().filter(|&c| allowed(c)).take(MAX_NAME_CHARS).collect();
    if kept.trim().is_empty() { DEFAULT_NAME } else { kept.trim() }.to_owned()
}

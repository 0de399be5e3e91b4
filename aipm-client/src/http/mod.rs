//! The HTTP client.

mod builder;
mod call;
mod endpoint;
mod health;
mod listener;
mod retries;
mod send;
mod steps;
mod wait;

use std::sync::Arc;
use std::time::Duration;

pub use builder::ClientBuilder;
pub use call::Call;
pub use endpoint::{DirectCall, DirectReply, Locator};

use crate::Result;

/// A connection to an engine. Clones share it.
///
/// Nothing is sent, and no engine is looked for, until the first call. Dropping a call's future
/// closes its request.
///
/// # Example
///
/// ```no_run
/// # async fn run() -> aipm_client::Result<()> {
/// let aipm = aipm_client::Client::from_env()?;
/// for window in aipm.list_windows().await?.windows {
///     println!("{} {}", window.hwnd, window.title);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Client {
    /// Keeps a connection open between reads.
    pooled: reqwest::Client,
    /// For actions and waits. On a new connection, a refusal proves that nothing was sent; on a
    /// reused one, a failure leaves that unknown.
    unpooled: reqwest::Client,
    endpoint: Arc<endpoint::Endpoint>,
    agent_name: String,
    client_name: String,
    allows_incomplete_replies: bool,
    pub(crate) timeout: Duration,
}

impl Client {
    /// A client with the [defaults](ClientBuilder).
    ///
    /// # Errors
    ///
    /// As [`ClientBuilder::build`].
    pub fn from_env() -> Result<Self> {
        Self::builder().build()
    }

    /// A client with other settings than the defaults.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// The same connection, whose handles give up after this long, in place of 10 s: waiting for
    /// a [window](Self::window), an element or a text. A stream goes on for this long without an
    /// engine. [`Duration::MAX`] never gives up.
    ///
    /// It does not limit a single request, [`wait`](Self::wait), or a list of steps.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// The same connection, used on behalf of another program. See [`ClientBuilder::client_name`].
    #[must_use]
    pub fn on_behalf_of(&self, client_name: &str) -> Self {
        Self { client_name: builder::client_name(client_name), ..self.clone() }
    }
}

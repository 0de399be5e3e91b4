//! The blocking client.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::handles::WindowHandle;
use super::subscription::Subscription;
use crate::api::{Event, Health, Note, Resumable, StepsDone, Waited};
use crate::{Call, Error, ErrorKind, Request, Result, Until, Window};

/// A [`Client`](crate::Client) whose calls block. It panics when used inside an async runtime.
#[derive(Clone, Debug)]
pub struct Client {
    inner: crate::Client,
    runtime: Arc<Runtime>,
}

impl Client {
    /// A client with the [defaults](crate::ClientBuilder).
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn from_env() -> Result<Self> {
        Self::new(crate::Client::from_env()?)
    }

    /// Makes an async client block.
    ///
    /// # Errors
    ///
    /// When the system has no resources left for a runtime.
    pub fn new(inner: crate::Client) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime =
            runtime.map_err(|e| Error::new(ErrorKind::Other, format!("no runtime: {e}")))?;
        Ok(Self { inner, runtime: Arc::new(runtime) })
    }

    /// A handle on a window, once that is there.
    ///
    /// # Errors
    ///
    /// As [`Client::window`](crate::Client::window).
    pub fn window(&self, window: impl Into<Window>) -> Result<WindowHandle> {
        let inner = self.runtime.block_on(self.inner.window(window))?;
        Ok(WindowHandle { inner, runtime: self.runtime.clone() })
    }

    /// Sends a request and returns its reply.
    ///
    /// # Errors
    ///
    /// As [`Client::send`](crate::Client::send).
    pub fn send<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.runtime.block_on(self.inner.send(request))
    }
}

mirror! {
    Client
    makes {
        fn with_timeout(timeout: Duration) -> Self;
        fn on_behalf_of(client_name: &str) -> Self;
    }
    blocks {
        fn wait(until: Until) -> Waited;
        fn steps_with_progress(
            steps: impl Resumable,
            on_progress: impl Fn(u32) + Send + Sync + 'static
        ) -> StepsDone;
        fn health_check() -> Health;
    }
    subscribes {
        fn events() -> Event;
        fn notes() -> Note;
    }
}

impl<R: Request> Call<'_, R, Client> {
    /// Sends the call of a blocking client.
    ///
    /// # Errors
    ///
    /// As [`Client::send`](crate::Client::send).
    pub fn run(self) -> Result<R::Reply> {
        self.client.send(self.request)
    }
}

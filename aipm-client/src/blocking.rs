//! A client for programs without an async runtime.
//!
//! ```no_run
//! use aipm_client::api::ReadWindow;
//! use aipm_client::{Until, Window, blocking::Client};
//!
//! let aipm = Client::from_env()?;
//! aipm.wait(Until::process_ended("ffmpeg"))?;
//! println!("{}", aipm.send(ReadWindow::new(Window::titled("render")).tail(5))?.text);
//! # Ok::<(), aipm_client::Error>(())
//! ```

use tokio::runtime::{Builder, Runtime};

use crate::api::{Health, Waited};
use crate::{Error, ErrorKind, Request, Result, Until};

/// A [`Client`](crate::Client) whose calls block. It panics when used inside an async runtime.
#[derive(Debug)]
pub struct Client {
    inner: crate::Client,
    runtime: Runtime,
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
        Ok(Self { inner, runtime })
    }

    /// Sends a request and returns its reply.
    ///
    /// # Errors
    ///
    /// As [`Client::send`](crate::Client::send).
    pub fn send<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.runtime.block_on(self.inner.send(request))
    }

    /// Waits until a condition holds.
    ///
    /// # Errors
    ///
    /// As [`Client::wait`](crate::Client::wait).
    pub fn wait(&self, until: Until) -> Result<Waited> {
        self.runtime.block_on(self.inner.wait(until))
    }

    /// Says which engine answers and what is missing on this desktop.
    ///
    /// # Errors
    ///
    /// As [`Client::health_check`](crate::Client::health_check).
    pub fn health_check(&self) -> Result<Health> {
        self.runtime.block_on(self.inner.health_check())
    }
}

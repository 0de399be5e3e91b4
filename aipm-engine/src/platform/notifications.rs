//! The notifications that apps send to the desktop.

use std::fmt::Debug;

use aipm_client::Result;
use async_trait::async_trait;
use futures_util::stream::BoxStream;

use super::processes::Owner;

#[derive(Clone, Debug, Default)]
pub(crate) struct Notification {
    /// `None` when the sender is gone, or only passes on the notifications of other apps.
    pub(crate) sender: Option<Owner>,
    /// What the sender calls itself.
    pub(crate) app: String,
    pub(crate) summary: String,
    pub(crate) body: String,
}

#[async_trait]
pub(crate) trait Notifications: Debug + Send + Sync {
    /// Listens until the stream is dropped. The stream ends when the desktop is lost.
    async fn listen(&self) -> Result<BoxStream<'static, Notification>>;
}

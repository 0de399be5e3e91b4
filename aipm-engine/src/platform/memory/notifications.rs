//! Notifications in memory.

use aipm_client::Result;
use async_trait::async_trait;
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;

use super::desktop::Memory;
use crate::platform::{Notification, Notifications};

#[async_trait]
impl Notifications for Memory {
    async fn listen(&self) -> Result<BoxStream<'static, Notification>> {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        self.world().listener = Some(sender);
        Ok(stream::poll_fn(move |context| receiver.poll_recv(context)).boxed())
    }
}

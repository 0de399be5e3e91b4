//! When a request goes out a second time.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Client;
use crate::{Error, ErrorKind, Method, Result};

/// How long another engine is given to take over from one that was lost.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long an engine that is stopping may take to finish the actions under way.
const STOPPING_TIMEOUT: Duration = Duration::from_secs(12);
const PAUSE: Duration = Duration::from_millis(20);

/// Decides whether a failed request goes out again.
#[derive(Default)]
pub(super) struct Retries {
    rediscovered: bool,
    lost: u32,
    handover_deadline: Option<Instant>,
    stopping_since: Option<Instant>,
}

impl Retries {
    /// Returns when the request may be sent again, or with the error when it may not.
    pub(super) async fn allow(
        &mut self,
        client: &Client,
        method: Method,
        error: Error,
    ) -> Result<()> {
        const MAX_LOST_CONNECTIONS: u32 = 16;
        let handing_over = self.handover_deadline.is_some_and(|end| Instant::now() < end);
        // An engine at a fixed URL gets one retry: it may have closed the pooled connection.
        let max_lost = if client.endpoint.is_discovered() { MAX_LOST_CONNECTIONS } else { 1 };
        match error.kind() {
            ErrorKind::ConnectionLost if method == Method::Get && self.lost < max_lost => {
                self.lost += 1;
                self.handover_deadline = Some(Instant::now() + HANDOVER_TIMEOUT);
            }
            _ if !client.endpoint.is_discovered() => return Err(error),
            ErrorKind::ConnectionRefused if !self.rediscovered => self.rediscovered = true,
            ErrorKind::ConnectionRefused if handing_over => sleep(PAUSE).await,
            ErrorKind::EngineStopping
                if self.stopping_since.get_or_insert_with(Instant::now).elapsed()
                    < STOPPING_TIMEOUT =>
            {
                self.handover_deadline = Some(Instant::now() + HANDOVER_TIMEOUT);
                sleep(2 * PAUSE).await;
            }
            _ => return Err(error),
        }
        Ok(())
    }
}

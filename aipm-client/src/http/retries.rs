//! When a request goes out a second time.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Client;
use crate::{Error, ErrorKind, Method, Result};

/// How long another engine is given to take over from one that was lost.
const HANDOVER: Duration = Duration::from_secs(2);

/// Decides whether a failed request goes out again.
#[derive(Default)]
pub(super) struct Retries {
    looked_again: bool,
    lost: u32,
    handover_ends: Option<Instant>,
}

impl Retries {
    /// Returns when the request may be sent again, or with the error when it may not.
    pub(super) async fn allow(
        &mut self,
        client: &Client,
        method: Method,
        error: Error,
    ) -> Result<()> {
        const MOST_ENGINES_LOST: u32 = 16;
        let handing_over = self.handover_ends.is_some_and(|end| Instant::now() < end);
        // Even an engine that stays where it is may have closed the connection that was kept.
        let most_lost = if client.endpoint.can_move() { MOST_ENGINES_LOST } else { 1 };
        match error.kind() {
            ErrorKind::ConnectionLost if method == Method::Get && self.lost < most_lost => {
                self.lost += 1;
                self.handover_ends = Some(Instant::now() + HANDOVER);
            }
            _ if !client.endpoint.can_move() => return Err(error),
            ErrorKind::ConnectionRefused if !self.looked_again => self.looked_again = true,
            ErrorKind::ConnectionRefused if handing_over => sleep(Duration::from_millis(20)).await,
            _ => return Err(error),
        }
        Ok(())
    }
}

//! Consoles, read and typed into through a helper process.
//!
//! Only a process that has joined a console can read it, and a process can be on one console only.
//! The engine would have to leave its own, and would end with any that closed under it.

mod attached;
mod helper;
mod keys;
mod protocol;
mod text;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Result};
use async_trait::async_trait;

pub(super) use self::attached::serve;
pub(super) use self::helper::{Helper, JOB};
use self::protocol::Question;
pub(super) use self::protocol::Which;
use crate::model::Chord;
use crate::platform::{Permit, Reach, TerminalSource, Transcript};
use crate::util::{blocking, lock};

/// A console tells nobody of a change.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct Console {
    pub(super) helper: Arc<Helper>,
    pub(super) window: Hwnd,
    pub(super) last_read: Mutex<Option<Transcript>>,
}

impl Console {
    async fn ask<T: serde::de::DeserializeOwned + Send + 'static>(
        &self,
        question: Question,
    ) -> Result<T> {
        let (helper, which) = (self.helper.clone(), Which::Window(self.window));
        let answer = blocking(move || helper.ask(which, &question)).await?;
        answer.ok_or_else(|| Error::new(ErrorKind::WindowNotFound, "that console has closed"))
    }
}

#[async_trait]
impl TerminalSource for Console {
    async fn read(&self, _: Reach) -> Result<Transcript> {
        let transcript: Transcript = self.ask(Question::Text).await?;
        Ok(lock(&self.last_read).insert(transcript).clone())
    }

    /// Each return counts as output, so it waits for a real change.
    async fn changed(&self) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let now = self.ask::<Transcript>(Question::Text).await.ok();
            if now != *lock(&self.last_read) {
                return;
            }
        }
    }

    async fn press(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        let presses = keys.iter().copied().flat_map(keys::of).collect();
        self.ask::<bool>(Question::Press(presses)).await.map(drop)
    }
}

//! The element of one action, once it is ready and its list is steady.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::Result;
use aipm_client::readiness::{Readiness, Search, wait_until_ready};
use tokio::time::Instant;

use super::meaning::Purpose;
use super::query::ElementQuery;
use super::sighting::{Chosen, Sighting};
use super::steady::{WATCH_TIMEOUT, Watched, place_of, wait_if_unsteady};
use crate::platform::Snapshot;
use crate::ui::window::{AccessibleWindow, Desktop};

/// A form often enables its button a moment after the last field is filled.
const PATIENCE: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub(crate) struct Choosing<'a> {
    pub(crate) desktop: &'a Desktop,
    pub(crate) window: &'a AccessibleWindow,
    pub(crate) query: ElementQuery<'a>,
    pub(crate) purpose: Purpose,
    /// A current snapshot, if there is one at hand.
    pub(crate) seen: Option<Arc<Snapshot>>,
}

impl Choosing<'_> {
    pub(crate) async fn choose(mut self) -> Result<Chosen> {
        let deadline = Instant::now() + WATCH_TIMEOUT;
        let presses_nothing = matches!(self.purpose, Purpose::Reach | Purpose::Focus);
        loop {
            let chosen = wait_until_ready(self.clone()).await?.into_chosen(self.window).await?;
            let place = place_of(self.window, &chosen.target).filter(|_| !presses_nothing);
            let Some(place) = place else { return Ok(chosen) };
            match wait_if_unsteady(self.window, place, deadline).await? {
                Watched::NotDue => return Ok(chosen),
                Watched::Rests(snapshot) => self.seen = Some(snapshot),
            }
        }
    }
}

impl Search for Choosing<'_> {
    type Found = Sighting;

    async fn look(&mut self) -> Result<(Readiness, Sighting)> {
        let sighting =
            Sighting::of(self.window, self.query, self.purpose, self.seen.take()).await?;
        if let Some(snapshot) = sighting.snapshot.as_ref().filter(|_| self.query.is_step) {
            self.desktop.known_dialogs.check_inside(self.window.hwnd(), &snapshot.tree)?;
        }
        Ok((sighting.readiness, sighting))
    }

    fn patience(&self, readiness: Readiness) -> Duration {
        match readiness {
            Readiness::Disabled | Readiness::Changing => PATIENCE,
            _ => Duration::ZERO,
        }
    }
}

//! The element of one action, once it is ready and its list is steady.

use std::time::Duration;

use aipm_client::readiness::{Readiness, Search, wait_until_ready};
use aipm_client::{Error, ErrorKind, Result};
use tokio::time::Instant;

use super::steady::{WATCH_TIMEOUT, Watched, place_of, wait_if_unsteady};
use super::{Chosen, Look, Purpose, Sighting};
use crate::ui::window::Desktop;

/// A form often enables its button a moment after the last field is filled.
const PATIENCE: Duration = Duration::from_millis(700);

struct Looking<'a>(&'a Desktop, Look<'a>);

pub(crate) async fn choose(desktop: &Desktop, mut look: Look<'_>) -> Result<Chosen> {
    let (window, deadline) = (look.window, Instant::now() + WATCH_TIMEOUT);
    let presses_nothing = matches!(look.purpose, Purpose::Reach | Purpose::Focus);
    loop {
        let sighting = wait_until_ready(Looking(desktop, look.clone())).await?;
        let chosen = sighting.into_chosen(window).await?;
        if let Some(name) = chosen.other_name.as_ref().filter(|_| look.query.is_exact) {
            let message = format!("no element has just that name, and the nearest is {name:?}");
            return Err(Error::new(ErrorKind::ElementNotFound, message)
                .with_next_action("If that one is meant, give its whole name, or `exact` false."));
        }
        let place = place_of(window, &chosen.target).filter(|_| !presses_nothing);
        let Some(place) = place else { return Ok(chosen) };
        match wait_if_unsteady(window, place, deadline).await? {
            Watched::NotDue => return Ok(chosen),
            Watched::Rests(snapshot) => look.seen = Some(snapshot),
        }
    }
}

impl Search for Looking<'_> {
    type Found = Sighting;

    async fn look(&mut self) -> Result<(Readiness, Sighting)> {
        let Self(desktop, look) = self;
        let sighting = Sighting::of(Look { seen: look.seen.take(), ..*look }).await?;
        if let Some(snapshot) = sighting.snapshot.as_ref().filter(|_| look.query.is_step) {
            desktop.known_dialogs.check_inside(look.window.hwnd(), &snapshot.tree)?;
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

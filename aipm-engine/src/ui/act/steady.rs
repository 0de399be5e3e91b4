//! In a list that shifts by itself, an action waits for a moment at which no shift is due.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use tokio::time::{Instant, sleep};

use crate::platform::Snapshot;
use crate::ui::shifts::{Place, Unsteady};
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::sync::lock;

/// How long an action may watch in all.
pub(super) const WATCH_TIMEOUT: Duration = Duration::from_secs(7);
/// A list that rests for this long is steady: one that was seen to shift by itself once at most,
/// and any other.
const FIRST_REST: Duration = Duration::from_millis(2500);
const LATER_REST: Duration = Duration::from_secs(6);
const LOOK_PAUSE: Duration = Duration::from_millis(20);

/// A shift that may not be over, since a look can fall into the middle of one.
struct Shift {
    number: u64,
    /// It came after this.
    earliest: Instant,
}

impl AccessibleWindow {
    /// Where an element was when the window was last seen.
    pub(super) fn place_of(&self, target: &Target) -> Option<Place> {
        lock(&self.app.shifts).place_of(&self.frame, &target.element.node)
    }

    /// `None` when the control at this place can be pressed now. Otherwise it waits until the list
    /// has just shifted or has come to rest, and gives the window as it is then.
    pub(super) async fn wait_if_unsteady(
        &self,
        place: Place,
        deadline: Instant,
    ) -> Result<Option<Arc<Snapshot>>> {
        let state = || lock(&self.app.shifts).unsteady(&self.frame, place);
        let is_due = |it: &Unsteady| it.steady_until.is_none_or(|until| until <= Instant::now());
        let Some(Unsteady { mut last_shift, times_by_itself, .. }) = state().filter(is_due) else {
            return Ok(None);
        };
        let rest = if times_by_itself > 1 { LATER_REST } else { FIRST_REST };
        let shifts_before = lock(&self.app.shifts).count();
        let (mut rests_since, mut last_look) = (Instant::now(), Instant::now());
        let mut shift = None;
        while Instant::now() < deadline {
            let began = Instant::now();
            let snapshot = self.with_texts(self.current_snapshot().await?).await?;
            let Some(Unsteady { last_shift: number, .. }) = state() else {
                return Ok(Some(snapshot));
            };
            if number != std::mem::replace(&mut last_shift, number) {
                shift.get_or_insert(Shift { number, earliest: last_look });
            } else if let Some(Shift { number, earliest }) = shift.take() {
                // It is trusted for most of the time for which it has just rested.
                let trusted = earliest.saturating_duration_since(rests_since) * 3 / 4;
                let until = earliest + trusted.saturating_sub(self.reporting_delay());
                if Instant::now() < until {
                    lock(&self.app.shifts).expect_rest(&self.frame, number, until);
                    return Ok(Some(snapshot));
                }
                rests_since = last_look;
            } else if rests_since.elapsed() >= rest {
                lock(&self.app.shifts).note_steady(&self.frame, shifts_before.max(number));
                return Ok(Some(snapshot));
            } else {
                sleep(LOOK_PAUSE.max(began.elapsed() / 2)).await;
            }
            last_look = began;
        }
        let message =
            "the list changes by itself too often to be sure of the row, so nothing was done";
        Err(Error::new(ErrorKind::ElementNotFound, message)
            .with_next_action("Pause or filter the list, or wait until it has stopped changing."))
    }
}

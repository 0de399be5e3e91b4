//! In a list that shifts by itself, an action waits for a moment at which no shift is due.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use tokio::time::{Instant, sleep};

use crate::platform::Snapshot;
use crate::ui::read::with_texts;
use crate::ui::window::{AccessibleWindow, Place, Target, Unsteady};
use crate::util::lock;

/// How long an action may watch in all.
pub(super) const WATCH_TIMEOUT: Duration = Duration::from_secs(7);
/// A list that rests for this long is steady: one that was seen to shift by itself once at most,
/// and any other.
const FIRST_REST: Duration = Duration::from_millis(2500);
const LATER_REST: Duration = Duration::from_secs(6);
const LOOK_PAUSE: Duration = Duration::from_millis(20);

pub(super) enum Watched {
    /// The control can be pressed now.
    NotDue,
    /// The list will stay for a while as it is in this snapshot, where its rows may have moved.
    Rests(Arc<Snapshot>),
}

/// A shift that may not be over, since a look can fall into the middle of one.
struct Shift {
    number: u64,
    /// It came after this.
    earliest: Instant,
}

/// Where an element was when the window was last seen.
pub(crate) fn place_of(window: &AccessibleWindow, target: &Target) -> Option<Place> {
    lock(&window.app.shifts).place_of(&window.frame, &target.element.node)
}

/// Waits, if a shift of the control at this place is due, until its list has just shifted or has
/// come to rest.
pub(super) async fn wait_if_unsteady(
    window: &AccessibleWindow,
    place: Place,
    deadline: Instant,
) -> Result<Watched> {
    let state = || lock(&window.app.shifts).unsteady(&window.frame, place);
    let is_due = |it: &Unsteady| it.steady_until.is_none_or(|until| until <= Instant::now());
    let Some(Unsteady { mut last_shift, times_by_itself, .. }) = state().filter(is_due) else {
        return Ok(Watched::NotDue);
    };
    let rest = if times_by_itself > 1 { LATER_REST } else { FIRST_REST };
    let shifts_before = lock(&window.app.shifts).count();
    let (mut rests_since, mut last_look) = (Instant::now(), Instant::now());
    let mut shift = None;
    while Instant::now() < deadline {
        let began = Instant::now();
        let snapshot = with_texts(window, window.current_snapshot().await?).await?;
        let Some(Unsteady { last_shift: number, .. }) = state() else {
            return Ok(Watched::Rests(snapshot));
        };
        if number != std::mem::replace(&mut last_shift, number) {
            shift.get_or_insert(Shift { number, earliest: last_look });
        } else if let Some(Shift { number, earliest }) = shift.take() {
            // It is trusted for most of the time for which it has just rested.
            let trusted = earliest.saturating_duration_since(rests_since) * 3 / 4;
            let until = earliest + trusted.saturating_sub(window.reporting_delay());
            if Instant::now() < until {
                lock(&window.app.shifts).expect_rest(&window.frame, number, until);
                return Ok(Watched::Rests(snapshot));
            }
            rests_since = last_look;
        } else if rests_since.elapsed() >= rest {
            lock(&window.app.shifts).note_steady(&window.frame, shifts_before.max(number));
            return Ok(Watched::Rests(snapshot));
        } else {
            sleep(LOOK_PAUSE.max(began.elapsed() / 2)).await;
        }
        last_look = began;
    }
    let message = "the list changes by itself too often to be sure of the row, so nothing was done";
    Err(Error::new(ErrorKind::ElementNotFound, message)
        .with_next_action("Pause or filter the list, or wait until it has stopped changing."))
}

//! What real input has in common on every desktop: its pace, and the ways in which it is disturbed.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Point, Result};

use crate::util::deadline::Deadline;

/// Between two keys, so that a change of focus is noticed within a character or so.
pub(crate) const KEY_INTERVAL: Duration = Duration::from_millis(2);
pub(crate) const MOVE_INTERVAL: Duration = Duration::from_millis(8);
/// How long the desktop may take to notice that a modifier of ours was released.
const RELEASE_TIMEOUT: Duration = Duration::from_millis(200);
pub(crate) const MODIFIER_HELD: &str = "the person is holding a modifier key";

/// Where the pointer goes after each [`MOVE_INTERVAL`] of a drag, or `None` while it rests.
/// Toolkits start a drag, and accept a drop, only after a run of small moves.
pub(crate) fn drag_path(
    from: Point,
    to: Point,
    steps: u32,
    hold: Duration,
) -> impl Iterator<Item = Option<Point>> {
    let rest = || (0..hold.div_duration_f32(MOVE_INTERVAL) as u32).map(|_| None);
    let moves = (1..=steps).map(move |step| {
        let along =
            |a: i32, b: i32| a + (f64::from(b - a) * f64::from(step) / f64::from(steps)) as i32;
        Some(Point { x: along(from.x, to.x), y: along(from.y, to.y) })
    });
    rest().chain(moves).chain(rest())
}

/// Blocks until no modifier is down. One that the person holds cannot be lifted for them.
pub(crate) fn wait_for_release(mut is_held: impl FnMut() -> Result<bool>) -> Result<()> {
    let mut deadline = Deadline::after(RELEASE_TIMEOUT).every(KEY_INTERVAL);
    while is_held()? {
        if !deadline.pause_blocking() {
            return Err(in_use(MODIFIER_HELD));
        }
    }
    Ok(())
}

pub(crate) fn focus_lost(done: usize, all: usize) -> Error {
    let message = format!("the keyboard left the window after {done} of {all} keys");
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("The person may be at work: read the window, and ask before going on.")
}

pub(crate) fn in_use(message: &str) -> Error {
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("Read the window to see what arrived, and try again in a moment.")
}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorKind::Other, "the action was cancelled")
}

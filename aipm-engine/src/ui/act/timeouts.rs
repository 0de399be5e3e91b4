//! How long an app is given to show what an action did.

use std::time::Duration;

/// Where another means can still be tried, and for a scroll.
pub(super) const SHORT_TIMEOUT: Duration = Duration::from_millis(500);
/// For a state that it has accepted: a mark, a selection, a number, an element's focus.
pub(super) const APPLY_TIMEOUT: Duration = Duration::from_millis(1500);
/// For what it must draw first: typed text, an open list, a window's new size.
pub(super) const SHOW_TIMEOUT: Duration = Duration::from_secs(3);
/// The pause that tells whether a scroll has ended.
pub(super) const SCROLL_PAUSE: Duration = Duration::from_millis(60);

//! Whether the person is using the keyboard or the pointer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};
use tokio::time::Instant;

use crate::platform::Input;
use crate::util::{Deadline, lock};

/// Longer than the gaps in fluent typing.
const PAUSE: Duration = Duration::from_secs(1);
/// For how much of a pause after that it counts as young.
const YOUNG: Duration = Duration::from_millis(400);
/// A pause that has lasted this long is no short one.
const LONG_PAUSE: Duration = Duration::from_secs(5);
/// For how long after their last input the person counts as being at work.
const AT_WORK: Duration = Duration::from_secs(30);
const LOOK_PAUSE: Duration = Duration::from_millis(40);
/// A desktop may date our own last event this much later than we do.
const CLOCK_SLACK: Duration = Duration::from_millis(50);
/// The same for a gesture that was cancelled, and is still letting go.
const CANCEL_SLACK: Duration = Duration::from_millis(500);

/// The pause that an action needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pause {
    Any,
    /// For taking the focus, when the person's next key would go astray: a young pause, since an
    /// older one may be about to end, or else a long one.
    LikelyToLast,
}

#[derive(Debug)]
pub(super) struct Presence {
    input: Arc<dyn Input>,
    seen: Mutex<Seen>,
}

#[derive(Debug, Default)]
struct Seen {
    person: Option<Instant>,
    /// The desktop does not say whose a use was, so those until then count as ours.
    own_until: Option<Instant>,
    is_own_now: bool,
}

struct OwnUse<'a>(&'a Presence, Duration);

impl Presence {
    pub(super) fn new(input: Arc<dyn Input>) -> Self {
        Self { input, seen: Mutex::default() }
    }

    /// When the person last pressed a key or moved the pointer, as far as is known.
    pub(super) async fn last_input(&self) -> Option<Instant> {
        let used = self.input.last_use().await.ok().flatten();
        let mut seen = lock(&self.seen);
        if !seen.is_own_now && used > seen.own_until {
            seen.person = seen.person.max(used);
        }
        seen.person
    }

    pub(super) async fn is_at_work(&self) -> bool {
        self.last_input().await.is_some_and(|at| at.elapsed() < AT_WORK)
    }

    /// Runs what uses the person's devices, so that it is not taken for the person.
    pub(super) async fn as_own<T>(&self, work: impl Future<Output = T>) -> T {
        lock(&self.seen).is_own_now = true;
        let mut own = OwnUse(self, CANCEL_SLACK);
        let outcome = work.await;
        // The answer comes after the desktop has taken in our last event.
        self.last_input().await;
        own.1 = CLOCK_SLACK;
        outcome
    }

    pub(super) async fn wait_for(&self, pause: Pause, limit: Instant) -> Result<()> {
        let suits = |idle: Duration| {
            idle >= PAUSE && (pause == Pause::Any || idle <= PAUSE + YOUNG || idle >= LONG_PAUSE)
        };
        let has_paused =
            || async { Ok(self.last_input().await.is_none_or(|at| suits(at.elapsed()))) };
        if Deadline::at(limit).every(LOOK_PAUSE).until(has_paused).await? {
            return Ok(());
        }
        let message = "this needs the keyboard or the pointer, and the person kept using them, so \
                       no input was sent";
        Err(Error::new(ErrorKind::NotInForeground, message)
            .with_remedy(Remedy::Act, "Try again in a moment. Or ask the person to pause."))
    }
}

impl Drop for OwnUse<'_> {
    fn drop(&mut self) {
        let mut seen = lock(&self.0.seen);
        (seen.is_own_now, seen.own_until) = (false, Some(Instant::now() + self.1));
    }
}

//! Watching the desktop between requests, for the event log. Nothing is watched while paused.

mod events;
mod files;
mod processes;
mod windows;

use std::sync::Arc;

pub(crate) use self::events::Events;
pub(crate) use self::files::Files;
pub(crate) use self::processes::ProcessWatch;
use crate::state::State;

/// Never returns.
pub(crate) async fn run(state: Arc<State>) {
    tokio::join!(processes::follow(&state), windows::follow(&state), files::follow(&state));
}

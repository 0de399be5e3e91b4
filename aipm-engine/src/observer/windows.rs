//! Windows that open, close, take the focus or change their title.

use std::collections::HashMap;
use std::time::Duration;

use aipm_client::api::{Event, EventKind};
use tokio::time::{sleep, timeout};

use crate::desktop::{Window, Windows};
use crate::state::State;

/// For a desktop that has yet to appear, and for titles that only the accessibility bus knows.
const INTERVAL: Duration = Duration::from_secs(5);
/// Spares the window system when a title changes at every frame.
const PACE: Duration = Duration::from_millis(25);

pub(super) async fn follow(state: &State) {
    let mut changes = state.desktop.window_changes();
    let mut last: Option<Windows> = None;
    loop {
        changes.mark_unchanged();
        let settings = state.controls.current();
        let now = match settings.check_running() {
            Ok(()) => state.desktop.windows(&settings).await.ok(),
            Err(_) => None,
        };
        if let (Some(last), Some(now)) = (&last, &now) {
            for (kind, window) in differences(last, now) {
                let (process, title) = (window.app().map(str::to_owned), window.title.clone());
                state.events.record(
                    make!(Event { kind, process, hwnd: window.hwnd, title }),
                    window.owner.clone(),
                );
            }
        }
        last = now;
        sleep(PACE).await;
        let _ = timeout(INTERVAL, changes.changed()).await;
    }
}

fn differences<'a>(last: &'a Windows, now: &'a Windows) -> Vec<(EventKind, &'a Window)> {
    let by_id = |windows: &'a Windows| {
        windows.open.iter().map(|it| (it.hwnd, it)).collect::<HashMap<_, _>>()
    };
    let (before, after) = (by_id(last), by_id(now));
    let closed = last
        .open
        .iter()
        .filter(|it| !after.contains_key(&it.hwnd) && now.hidden_as(it.hwnd).is_none());
    let mut events: Vec<_> = closed.map(|window| (EventKind::WindowClosed, window)).collect();
    for window in now.open.iter().rev().filter(|it| last.hidden_as(it.hwnd).is_none()) {
        let old = before.get(&window.hwnd);
        let happened = [
            (EventKind::WindowOpened, old.is_none()),
            (EventKind::WindowRetitled, old.is_some_and(|old| old.title != window.title)),
            (EventKind::WindowFocused, window.focused && !old.is_some_and(|old| old.focused)),
        ];
        events.extend(happened.into_iter().filter(|(_, did)| *did).map(|(kind, _)| (kind, window)));
    }
    events
}

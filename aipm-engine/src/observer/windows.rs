//! Windows that open, close, take the focus or change their title.

use std::collections::HashMap;
use std::time::Duration;

use aipm_client::api::{Event, EventKind};

use super::events::Events;
use crate::platform::Window;
use crate::ui::{Desktop, Windows};
use crate::util::{Deadline, blocking};

/// For a desktop that has yet to appear, and for titles that only accessibility knows.
const INTERVAL: Duration = Duration::from_secs(5);
/// Spares the window system when a title changes at every frame.
const MIN_INTERVAL: Duration = Duration::from_millis(25);

pub(super) async fn follow(desktop: &Desktop, events: &Events) {
    let mut pace = Deadline::never().woken_by(desktop.platform.windows.changes());
    let mut last: Option<Windows> = None;
    loop {
        let rules = desktop.rules.clone();
        let is_paused = move || {
            rules.reload();
            Ok(rules.is_paused())
        };
        let now = match blocking(is_paused).await {
            Ok(false) => desktop.windows().await.ok(),
            _ => None,
        };
        if let (Some(last), Some(now)) = (&last, &now) {
            for (kind, window) in differences(last, now) {
                let Window { hwnd, title, owner, .. } = window.clone();
                let process = window.app().map(str::to_owned);
                events.record(make!(Event { kind, process, hwnd, title }), owner);
            }
        }
        if last.is_none() && now.is_some() {
            // So that a browser that is started from now on can be read.
            let _ = desktop.platform.accessibility.enable().await;
        }
        last = now;
        pace.pause_between(MIN_INTERVAL, INTERVAL).await;
    }
}

fn differences<'a>(last: &'a Windows, now: &'a Windows) -> Vec<(EventKind, &'a Window)> {
    let before: HashMap<_, _> = last.open.iter().map(|it| (it.hwnd, it)).collect();
    let mut events: Vec<_> =
        last.missing_from(now).map(|it| (EventKind::WindowClosed, it)).collect();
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

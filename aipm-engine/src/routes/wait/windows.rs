//! Waiting for windows.

use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{ErrorKind, Result, Window};

use super::progress::{Wait, met, next_signal};
use crate::policy::window_choice::choose;
use crate::util::matching::SearchText;

/// For titles that only accessibility knows, which sends no event for them.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(super) async fn titled(wait: &Wait, text: &str) -> Result<Waited> {
    let text = SearchText::new(text);
    let mut changes = wait.call.desktop.platform.windows.changes();
    loop {
        if let Some(window) =
            wait.call.desktop.windows().await?.open.into_iter().find(|it| text.is_in(&it.title))
        {
            wait.call.desktop.note_shown(&window);
            return met(
                Condition::WindowTitled,
                make!(Waited { hwnd: window.hwnd, title: window.title }),
            );
        }
        next_signal(&mut changes, POLL_INTERVAL).await;
    }
}

/// Follows the window that fits at the start, so that a new title does not pass for closing.
pub(super) async fn closed(wait: &Wait, window: &Window) -> Result<Waited> {
    let mut changes = wait.call.desktop.platform.windows.changes();
    let (mut window, mut was_present) = (window.clone(), false);
    loop {
        match choose(&wait.call.desktop, &wait.call.settings(), &window).await {
            Ok(choice) => (window, was_present) = (choice.window.hwnd.into(), true),
            Err(error) if error.kind() == ErrorKind::WindowNotFound => {
                return met(Condition::WindowClosed, make!(Waited { was_present }));
            }
            Err(error) => return Err(error),
        }
        wait.report(|waited| waited.was_present = Some(true));
        next_signal(&mut changes, POLL_INTERVAL).await;
    }
}

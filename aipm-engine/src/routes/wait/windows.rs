use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{ErrorKind, Result, Window};

use super::{Wait, met, next_signal};
use crate::matching::Needle;
use crate::window_choice::choose;

/// For titles that only the accessibility bus knows, which sends no event for them.
pub(super) const POLL: Duration = Duration::from_millis(500);

pub(super) async fn titled(wait: &Wait, text: &str) -> Result<Waited> {
    let text = Needle::new(text);
    let mut changes = wait.call.desktop.window_changes();
    loop {
        if let Some(window) =
            wait.call.windows().await?.open.into_iter().find(|it| text.is_in(&it.title))
        {
            return met(
                Condition::WindowTitled,
                make!(Waited { hwnd: window.hwnd, title: window.title }),
            );
        }
        next_signal(&mut changes, POLL).await;
    }
}

/// Follows the window that fits at the start, so that a new title does not pass for closing.
pub(super) async fn closed(wait: &Wait, window: &Window) -> Result<Waited> {
    let mut changes = wait.call.desktop.window_changes();
    let (mut window, mut was_present) = (window.clone(), false);
    loop {
        match choose(&wait.call, &window, wait.call.windows().await?) {
            Ok(choice) => (window, was_present) = (choice.window.hwnd.into(), true),
            Err(error) if error.kind() == ErrorKind::WindowNotFound => {
                return met(Condition::WindowClosed, make!(Waited { was_present }));
            }
            Err(error) => return Err(error),
        }
        wait.report(|waited| waited.was_present = Some(true));
        next_signal(&mut changes, POLL).await;
    }
}

//! Waiting for windows, and staying with one.

use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{ErrorKind, Hwnd, Result, Window};
use tokio::time::Instant;

use super::progress::{POLL_INTERVAL, Subject, Wait, at_each, met};
use crate::platform::Existence;
use crate::policy::terminal_choice::Target;
use crate::policy::window_choice::{Choice, choose};
use crate::ui::window_closed;
use crate::util::{Deadline, SearchText};

/// Apps take a window off the screen to change it, and also to close a dialog that they keep.
const WITHDRAWN_FOR: Duration = Duration::from_secs(2);

const NOT_LISTED: &str = "The desktop did not list its windows.";

pub(super) async fn titled(wait: &Wait, text: &str) -> Result<Waited> {
    let text = SearchText::new(text);
    let mut pace = at_each(wait.call.desktop.platform.windows.changes());
    let mut has_listed = false;
    loop {
        match wait.call.desktop.windows().await {
            Ok(all) => {
                if std::mem::replace(&mut has_listed, true) && wait.until.window.is_none() {
                    wait.clear_note(Subject::Window);
                }
                if let Some(window) = all.open.into_iter().find(|it| text.is_in(&it.title)) {
                    wait.call.desktop.note_shown(&window);
                    let waited = make!(Waited { hwnd: window.hwnd, title: window.title });
                    return Ok(met(Condition::WindowTitled, waited));
                }
            }
            Err(error) if is_passing(error.kind(), has_listed) => {
                wait.note(Subject::Window, NOT_LISTED);
            }
            Err(error) => return Err(error),
        }
        pace.pause().await;
    }
}

pub(super) async fn closed(wait: &Wait, window: &Window) -> Result<Waited> {
    if let Ok(Target { window: None, hwnd, .. }) = wait.call.target(window).await {
        return headless_closed(wait, hwnd).await;
    }
    let mut pace = at_each(wait.call.desktop.platform.windows.changes());
    loop {
        match follow(wait, window).await {
            Ok(_) => wait.report(|waited| waited.was_present = Some(true)),
            Err(error) if error.kind() == ErrorKind::WindowNotFound => {
                let was_present = wait.window.get().is_some();
                return Ok(met(Condition::WindowClosed, make!(Waited { was_present })));
            }
            Err(error) => return Err(error),
        }
        pace.pause().await;
    }
}

/// A terminal without a window has closed when its command has ended, or it is gone.
async fn headless_closed(wait: &Wait, terminal: Hwnd) -> Result<Waited> {
    let mut pace = at_each(wait.call.desktop.platform.terminals.changes());
    wait.report(|waited| waited.was_present = Some(true));
    loop {
        match wait.call.target(&terminal.into()).await {
            Ok(target) if target.panes.shown.iter().any(|it| !it.has_ended()) => {}
            Err(error) if error.kind() == ErrorKind::AppTimeout => {}
            Err(error) if error.is_denied() => return Err(error),
            _ => return Ok(met(Condition::WindowClosed, make!(Waited { was_present: true }))),
        }
        pace.pause().await;
    }
}

/// The window that `wanted` matched first, whatever its title is now. While that is unlisted and
/// may come back, this waits. `WindowNotFound` means that it is gone, or that none has matched yet.
pub(super) async fn follow(wait: &Wait, wanted: &Window) -> Result<Choice> {
    let Wait { call, window: first, .. } = wait;
    // Nothing signals that an unlisted window is destroyed, which mostly follows at once.
    let mut pace = Deadline::never().growing(Duration::from_millis(1), POLL_INTERVAL / 5);
    let mut shown_at = Instant::now();
    let mut was_unlisted = false;
    loop {
        let wanted = first.get().map_or_else(|| wanted.clone(), |it| it.hwnd.into());
        let error = match choose(&call.desktop, &call.settings(), &wanted).await {
            Ok(choice) => {
                let now = &choice.window;
                let has_other_owner = match first.get() {
                    Some(first) => first.pid().zip(now.pid()).is_some_and(|(a, b)| a != b),
                    None => wanted == now.hwnd.into() && call.desktop.has_reused_hwnd(now),
                };
                if first.get().is_some_and(|first| first.hwnd != now.hwnd) {
                    // Another condition of this wait has just chosen.
                    continue;
                } else if has_other_owner {
                    return Err(window_closed());
                } else if first.set(now.clone()).is_ok() {
                    call.desktop.note_shown(now);
                }
                if was_unlisted {
                    wait.clear_note(Subject::Window);
                }
                return Ok(choice);
            }
            Err(error) => error,
        };
        match (error.kind(), wanted) {
            (ErrorKind::WindowNotFound, Window::Hwnd(hwnd)) => {
                match call.desktop.platform.windows.existence(hwnd).await? {
                    Existence::Shown => shown_at = Instant::now(),
                    Existence::Withdrawn if shown_at.elapsed() < WITHDRAWN_FOR => {}
                    Existence::Withdrawn | Existence::Gone => {
                        wait.clear_note(Subject::Window);
                        return Err(error);
                    }
                }
                wait.note(Subject::Window, "The window is not listed, but still exists.");
            }
            (kind, _) if is_passing(kind, first.get().is_some()) => {
                wait.note(Subject::Window, NOT_LISTED);
            }
            _ => return Err(error),
        }
        was_unlisted = true;
        pace.pause().await;
    }
}

/// Whether the desktop is busy, or its window manager is starting again.
fn is_passing(kind: ErrorKind, has_listed: bool) -> bool {
    kind == ErrorKind::AppTimeout || kind == ErrorKind::NoDesktop && has_listed
}

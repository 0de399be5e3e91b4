//! Closing, minimizing, maximizing, restoring and moving a window, and reading it back.

use std::sync::Mutex;
use std::time::Duration;

use aipm_client::api::{Observed, TreeFormat};
use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::observe::Observation;
use crate::platform::{Existence, Window, WindowChange};
use crate::ui::desktop::Windows;
use crate::ui::window::window_closed;
use crate::util::deadline::Deadline;
use crate::util::sync::lock;

const CHANGE_TIMEOUT: Duration = Duration::from_secs(3);

impl ActionContext {
    /// The window once it is as asked or the time is up, and whether it is as asked.
    pub(crate) async fn change_window(&self, change: WindowChange) -> Result<(Window, bool)> {
        let is_applied = |it: &Window| match change {
            WindowChange::Minimize => it.minimized,
            WindowChange::Maximize => it.maximized && !it.minimized,
            WindowChange::Restore => !it.maximized && !it.minimized,
            WindowChange::Move(rect) => it.rect == Some(rect),
            WindowChange::Close => false,
        };
        let latest = Mutex::new(self.window.clone());
        let has_settled = || async {
            let windows = self.desktop.windows().await?;
            let window = self.own_window(&windows).ok_or_else(window_closed)?;
            lock(&latest).clone_from(window);
            Ok(is_applied(window) && !awaits_size(&self.window, window))
        };
        self.desktop.platform.windows.change(&self.permit, self.window.hwnd, change).await?;
        Deadline::after(CHANGE_TIMEOUT).until(has_settled).await?;
        let window = lock(&latest).clone();
        let applied = is_applied(&window);
        Ok((window, applied))
    }

    /// `None` when the window has closed, and otherwise what its app did instead.
    pub(crate) async fn close_window(&self) -> Result<Option<Observed>> {
        let (windows, hwnd) = (&self.desktop.platform.windows, self.window.hwnd);
        // Hiding an app takes its windows off the list too, and so does a window manager's restart.
        let is_closed = || async {
            let now = self.desktop.windows().await?;
            Ok::<_, Error>(match now.get(hwnd) {
                Some(_) => self.own_window(&now).is_none(),
                None if now.hidden_as(hwnd).is_some() => false,
                None => windows.existence(hwnd).await? != Existence::Shown,
            })
        };
        let has_reacted = || async {
            let now = self.desktop.windows().await?;
            let has_opened = now.missing_from(&self.windows).any(|it| it.goes_with(&self.window));
            Ok(has_opened || is_closed().await?)
        };
        let observation = Observation::begin(self).await?;
        windows.change(&self.permit, hwnd, WindowChange::Close).await?;
        Deadline::after(CHANGE_TIMEOUT).until(has_reacted).await?;
        if is_closed().await? {
            return Ok(None);
        }
        let observed = observation.finish(TreeFormat::Outline).await;
        if is_closed().await? {
            return Ok(None);
        }
        if observed.changed == Some(true) {
            return Ok(Some(observed));
        }
        let message = "the app was asked to close the window, which is still open";
        Err(Error::new(ErrorKind::WindowChangeNotApplied, message).with_next_action(
            "A dialog may be in the way: look with list_windows. If the app is only slow, call \
             wait_for with window_closed.",
        ))
    }

    fn own_window<'a>(&self, windows: &'a Windows) -> Option<&'a Window> {
        windows.get(self.window.hwnd).filter(|it| it.pid() == self.window.pid())
    }
}

/// Whether a window that was maximized or restored has yet to grow or shrink. Desktops give it the
/// new state at once, and the new size when its app has drawn.
fn awaits_size(before: &Window, now: &Window) -> bool {
    let area = |it: &Window| it.rect.map(|rect| u64::from(rect.w) * u64::from(rect.h));
    let Some((old, new)) = area(before).zip(area(now)) else { return false };
    match (before.maximized, now.maximized) {
        (false, true) => new <= old,
        (true, false) => new >= old,
        _ => false,
    }
}

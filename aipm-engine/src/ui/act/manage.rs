//! Closing, minimizing, maximizing, restoring and moving a window, and reading it back.

use aipm_client::api::{Observed, TreeFormat};
use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::ActionContext;
use super::observe::Observation;
use super::timeouts::SHOW_TIMEOUT;
use crate::platform::{Existence, Window, WindowChange};
use crate::ui::window::{Windows, window_closed};
use crate::util::Deadline;

/// What came of asking a window to close.
pub(crate) enum Closing {
    Closed,
    /// Its app did this instead, as when it asks a question.
    StillOpen(Box<Observed>),
}

/// The window once it is as asked or the time is up, and whether it is as asked.
pub(crate) async fn change_window(
    context: &ActionContext,
    change: WindowChange,
) -> Result<(Window, bool)> {
    context.check_is_apps_window()?;
    let is_applied = |it: &Window| match change {
        WindowChange::Minimize => it.minimized,
        WindowChange::Maximize => it.maximized && it.is_shown(),
        WindowChange::Restore => !it.maximized && it.is_shown(),
        WindowChange::Move(rect) => it.rect == Some(rect),
        WindowChange::Close => false,
    };
    let read = || async {
        own_window(context, &context.desktop.windows().await?).cloned().ok_or_else(window_closed)
    };
    let has_settled = |now: &Window| is_applied(now) && !awaits_size(&context.window, now);
    context.desktop.platform.windows.change(&context.permit, context.window.hwnd, change).await?;
    let window = Deadline::after(SHOW_TIMEOUT).poll(read, has_settled).await?;
    let applied = is_applied(&window);
    Ok((window, applied))
}

pub(crate) async fn close_window(context: &ActionContext) -> Result<Closing> {
    context.check_is_apps_window()?;
    let (windows, hwnd) = (&context.desktop.platform.windows, context.window.hwnd);
    // Hiding an app takes its windows off the list too, and so does a window manager's restart.
    let is_closed = || async {
        let now = context.desktop.windows().await?;
        Ok::<_, Error>(match now.get(hwnd) {
            Some(_) => own_window(context, &now).is_none(),
            None if now.hidden_as(hwnd).is_some() => false,
            None => windows.existence(hwnd).await? != Existence::Shown,
        })
    };
    let has_reacted = || async {
        let now = context.desktop.windows().await?;
        let has_opened = now.missing_from(&context.windows).any(|it| it.goes_with(&context.window));
        Ok(has_opened || is_closed().await?)
    };
    let observation = Observation::begin(context).await?;
    windows.change(&context.permit, hwnd, WindowChange::Close).await?;
    Deadline::after(SHOW_TIMEOUT).until(has_reacted).await?;
    if is_closed().await? {
        return Ok(Closing::Closed);
    }
    let observed = observation.finish(TreeFormat::Outline).await;
    if is_closed().await? {
        return Ok(Closing::Closed);
    }
    if observed.changed == Some(true) {
        return Ok(Closing::StillOpen(observed.into()));
    }
    let message = "the app was asked to close the window, which is still open";
    Err(Error::new(ErrorKind::WindowChangeNotApplied, message).with_remedy(
        Remedy::ListWindows,
        "A dialog may be in the way: look for one. If the app is only slow, wait for \
         `window_closed`.",
    ))
}

fn own_window<'a>(context: &ActionContext, windows: &'a Windows) -> Option<&'a Window> {
    windows.get(context.window.hwnd).filter(|it| it.pid() == context.window.pid())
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

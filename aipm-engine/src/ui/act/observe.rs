//! What an action changed.

use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::{Observed, OpenedWindow, WindowInfo};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::contents::{Contents, compare_contents};
use super::context::ActionContext;
use crate::platform::{Scope, Window};
use crate::ui::outline::outline;
use crate::ui::view::{Limits, View};
use crate::ui::window::is_gone;

/// The app has settled when it has been silent for this long, beyond its own delay.
const QUIET: Duration = Duration::from_millis(120);
/// "Nothing changed" is said only after this long: browsers report a change late.
const MIN_WAIT_FOR_NO_CHANGE: Duration = Duration::from_millis(800);
const OBSERVE_TIMEOUT: Duration = Duration::from_secs(3);

const OUTLINED: Limits = Limits { depth: 30, nodes: 40 };

/// The desktop just before an action, already being listened to.
pub(crate) struct Observation {
    window_changes: watch::Receiver<()>,
    app_changes: Option<watch::Receiver<u64>>,
    contents: Option<Contents>,
    quiet: Duration,
}

impl Observation {
    pub(crate) async fn begin(context: &ActionContext) -> Result<Self> {
        let window_changes = context.desktop.platform.windows.changes();
        Ok(match context.accessible_if_any().await? {
            Some(accessible) => {
                let app_changes = Some(accessible.changes().await?);
                let snapshot =
                    context.snapshot.get_or_try_init(|| accessible.snapshot(Scope::Window));
                let snapshot = snapshot.await?.clone();
                Self {
                    window_changes,
                    app_changes,
                    contents: Some(Contents::of(accessible, snapshot).await?),
                    quiet: QUIET + accessible.reporting_delay(),
                }
            }
            None => Self { window_changes, app_changes: None, contents: None, quiet: QUIET },
        })
    }

    /// The action has happened by now, so failing to see its effect is no failure of the call.
    pub(crate) async fn finish(mut self, context: &ActionContext) -> Observed {
        let started = Instant::now();
        loop {
            let settled = self.wait_for_quiet(started + OBSERVE_TIMEOUT).await;
            let (mut observed, more_to_come) = match self.compare(context).await {
                Ok(compared) => compared,
                Err(error) => {
                    return make!(Observed {
                        next_action: format!("The effect could not be seen: {}.", error.message())
                    });
                }
            };
            let waited = started.elapsed();
            let is_answer = !more_to_come
                && (observed.changed == Some(true) || waited >= MIN_WAIT_FOR_NO_CHANGE);
            if is_answer || waited >= OBSERVE_TIMEOUT {
                observed.unsettled = !settled;
                self.outline_opened(context, &mut observed).await;
                return observed;
            }
        }
    }

    /// Whether silence came before the deadline.
    async fn wait_for_quiet(&mut self, deadline: Instant) -> bool {
        let quiet = self.quiet;
        while Instant::now() < deadline {
            let next_event = async {
                match &mut self.app_changes {
                    Some(app_changes) => {
                        tokio::select! { _ = app_changes.changed() => {}, _ = self.window_changes.changed() => {} }
                    }
                    None => _ = self.window_changes.changed().await,
                }
            };
            if timeout_at(Instant::now() + quiet, next_event).await.is_err() {
                return true;
            }
        }
        false
    }

    /// The changes so far, and whether the app has windows that the window system has yet to show.
    async fn compare(&self, context: &ActionContext) -> Result<(Observed, bool)> {
        let (window, then) = (&context.window, &context.windows);
        let mut observed = Observed::default();
        let mut expected_windows = None;
        let mut frame_is_gone = false;
        if let Some(before) = &self.contents {
            let accessible = context.accessible().await?;
            match async {
                Contents::of(accessible, accessible.snapshot(Scope::Window).await?).await
            }
            .await
            {
                Ok(now) => {
                    compare_contents(before, &now, &mut observed);
                    expected_windows = Some(now.app_windows.cmp(&before.app_windows));
                }
                Err(error) if is_gone(&error) => frame_is_gone = true,
                Err(error) => return Err(error),
            }
        }

        let now = context.desktop.windows().await?;
        let opened: Vec<_> = now.missing_from(then).collect();
        opened.iter().for_each(|window| context.desktop.note_shown(window));
        let closed: Vec<_> = then.missing_from(&now).collect();
        let current = now.get(window.hwnd);
        let more_to_come = frame_is_gone && current.is_some()
            || expected_windows
                .is_some_and(|it| it.is_ne() && it != opened.len().cmp(&closed.len()));
        if current.is_none() {
            observed = Observed::default();
        }
        observed.title = current.map(|it| it.title.clone()).filter(|title| *title != window.title);
        observed.focused = current.is_some_and(|it| it.focused && !window.focused);
        observed.windows_opened = opened
            .into_iter()
            .map(|it| make!(OpenedWindow { hwnd: it.hwnd, title: it.title.clone() }))
            .collect();
        let named = |it: &Window| make!(WindowInfo { hwnd: it.hwnd, title: it.title.clone() });
        observed.windows_closed = closed.into_iter().map(named).collect();
        // A dialog's effect often shows only in the title of the window behind it.
        let siblings =
            now.open.iter().filter(|it| it.pid() == window.pid() && it.hwnd != window.hwnd);
        let is_retitled = |it: &&Window| then.get(it.hwnd).is_some_and(|old| old.title != it.title);
        observed.windows_retitled = siblings.filter(is_retitled).map(named).collect();

        let mut bare = observed.clone();
        (bare.truncated, bare.next_action) = (false, None);
        let changed = bare != Observed::default();
        // Of a window that was not all seen, no change seen is not "no change".
        observed.changed =
            Some(changed).filter(|_| changed || self.contents.is_some() && !observed.truncated);
        if self.contents.is_none() {
            observed.next_action = Some(
                "Only titles and windows were watched: this window cannot be read.".to_owned(),
            );
        }
        Ok((observed, more_to_come))
    }

    /// A small dialog's controls are what the agent would ask for next.
    async fn outline_opened(&self, context: &ActionContext, observed: &mut Observed) {
        let outline_of = async |hwnd| {
            let windows = context.desktop.windows().await.ok()?;
            let window = windows.get(hwnd).filter(|it| it.pid() == context.window.pid())?;
            let accessible = context.desktop.open(window, &windows).await.ok()?;
            let snapshot = accessible.snapshot(Scope::Window).await.ok()?;
            let snapshot = accessible.with_texts(snapshot).await.ok()?;
            let view =
                Some(View::of(&snapshot.tree, OUTLINED, false)).filter(|view| !view.too_many)?;
            Some(outline(&accessible.nested_nodes(&snapshot.tree, &view).await.ok()?))
        };
        if let [only] = &mut observed.windows_opened[..] {
            only.outline = outline_of(only.hwnd).await;
        }
    }
}

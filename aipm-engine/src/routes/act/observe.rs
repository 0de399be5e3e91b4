//! What an action changed.

use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::{Observed, OpenedWindow, WindowInfo};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::contents::{Contents, compare_contents};
use super::stage::Stage;
use crate::desktop::{Activity, Window, Windows};
use crate::routes::tree::nodes;
use crate::ui::{self, Limits, View};
use crate::window_choice;

/// The app has settled when it has been silent for this long, beyond its own delay.
const QUIET: Duration = Duration::from_millis(120);
/// "Nothing changed" is said only after this long: browsers report a change late.
const SHORTEST_NOTHING: Duration = Duration::from_millis(800);
const LONGEST: Duration = Duration::from_secs(3);

const OUTLINED: Limits = Limits { depth: 30, nodes: 40 };

/// The desktop just before an action, already being listened to.
pub(super) struct Before {
    window_changes: watch::Receiver<()>,
    activity: Option<Activity>,
    contents: Option<Contents>,
    quiet: Duration,
}

impl Before {
    pub(super) async fn look(stage: &Stage) -> Result<Self> {
        let window_changes = stage.call.desktop.window_changes();
        Ok(match stage.surface_if_any().await? {
            Some(surface) => {
                let activity = Some(surface.activity().await?);
                Self {
                    window_changes,
                    activity,
                    contents: Some(Contents::of(surface, stage.snapshot().await?).await?),
                    quiet: QUIET + surface.reporting_delay(),
                }
            }
            None => Self { window_changes, activity: None, contents: None, quiet: QUIET },
        })
    }

    /// The action has happened by now, so failing to see its effect is no failure of the call.
    pub(super) async fn changes(mut self, stage: &Stage) -> Observed {
        let started = Instant::now();
        loop {
            let settled = self.quiet(started + LONGEST).await;
            let (mut observed, more_to_come) = match self.compare(stage).await {
                Ok(compared) => compared,
                Err(error) => {
                    return make!(Observed {
                        next_action: format!("The effect could not be seen: {}.", error.message())
                    });
                }
            };
            let waited = started.elapsed();
            let is_answer =
                !more_to_come && (observed.changed == Some(true) || waited >= SHORTEST_NOTHING);
            if is_answer || waited >= LONGEST {
                observed.unsettled = !settled;
                self.outline_opened(stage, &mut observed).await;
                return observed;
            }
        }
    }

    /// Whether silence came before the deadline.
    async fn quiet(&mut self, deadline: Instant) -> bool {
        let quiet = self.quiet;
        while Instant::now() < deadline {
            let stirred = async {
                match &mut self.activity {
                    Some(activity) => {
                        tokio::select! { () = activity.next() => {}, _ = self.window_changes.changed() => {} }
                    }
                    None => _ = self.window_changes.changed().await,
                }
            };
            if timeout_at(Instant::now() + quiet, stirred).await.is_err() {
                return true;
            }
        }
        false
    }

    /// The changes so far, and whether the app has windows that the window system has yet to show.
    async fn compare(&self, stage: &Stage) -> Result<(Observed, bool)> {
        let (window, then) = (stage.permit.window(), stage.permit.windows());
        let mut observed = Observed::default();
        let mut expected_windows = None;
        let mut is_gone = false;
        if let Some(before) = &self.contents {
            let surface = stage.surface().await?;
            match async { Contents::of(surface, &*surface.snapshot().await?).await }.await {
                Ok(now) => {
                    compare_contents(before, &now, &mut observed);
                    expected_windows = Some(now.app_windows.cmp(&before.app_windows));
                }
                Err(error) if window_choice::is_gone(&error) => is_gone = true,
                Err(error) => return Err(error),
            }
        }

        let now = stage.call.windows().await?;
        let only_in = |these: &Windows, those: &Windows| -> Vec<Window> {
            let is_missing =
                |it: &&Window| those.get(it.hwnd).is_none() && those.hidden_as(it.hwnd).is_none();
            these.open.iter().filter(is_missing).cloned().collect()
        };
        let (opened, closed) = (only_in(&now, then), only_in(then, &now));
        let current = now.get(window.hwnd);
        let more_to_come = is_gone && current.is_some()
            || expected_windows
                .is_some_and(|it| it.is_ne() && it != opened.len().cmp(&closed.len()));
        if current.is_none() {
            observed = Observed::default();
        }
        observed.title = current.map(|it| it.title.clone()).filter(|title| *title != window.title);
        observed.focused = current.is_some_and(|it| it.focused && !window.focused);
        observed.windows_opened = opened
            .into_iter()
            .map(|it| make!(OpenedWindow { hwnd: it.hwnd, title: it.title }))
            .collect();
        let named = |it: &Window| make!(WindowInfo { hwnd: it.hwnd, title: it.title.clone() });
        observed.windows_closed = closed.iter().map(named).collect();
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
    async fn outline_opened(&self, stage: &Stage, observed: &mut Observed) {
        let outline = async |hwnd| {
            let windows = stage.call.windows().await.ok()?;
            let window = windows.get(hwnd).filter(|it| it.pid() == stage.permit.window().pid())?;
            let surface = stage.call.desktop.surface(window, &windows).await.ok()?;
            let snapshot = surface.snapshot().await.ok()?;
            let view =
                Some(View::of(&snapshot.tree, OUTLINED, false)).filter(|view| !view.too_many)?;
            Some(ui::outline(&view.nest(nodes(&surface, &snapshot, &view.ids()).await.ok()?)))
        };
        if let [only] = &mut observed.windows_opened[..] {
            only.outline = outline(only.hwnd).await;
        }
    }
}

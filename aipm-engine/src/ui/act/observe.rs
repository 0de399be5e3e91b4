//! What an action changed.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::{Observed, OpenedWindow, TreeFormat, WindowInfo};
use tokio::time::Instant;

use super::ActionContext;
use super::timeouts::SHOW_TIMEOUT;
use crate::model::Role;
use crate::platform::{Scope, Snapshot, Window};
use crate::ui::read::{
    Contents, OUTLINED, View, compare_contents, nested_nodes, outline, outline_changes, with_texts,
};
use crate::ui::window::{AccessibleWindow, Desktop, Dialog, Listener, Windows, is_gone};
use crate::util::lock;

/// "Nothing changed" is said only after this long: browsers report a change late.
const MIN_WAIT_FOR_NO_CHANGE: Duration = Duration::from_millis(800);
/// A tooltip comes only once the pointer has rested.
const TOOLTIP_DELAY: Duration = Duration::from_millis(1200);

/// The desktop just before an action, already being listened to.
pub(crate) struct Observation {
    desktop: Arc<Desktop>,
    window: Window,
    windows: Windows,
    began: Instant,
    listener: Listener,
    /// `None` for a window that cannot be read.
    contents: Option<(AccessibleWindow, Contents)>,
    /// The dialog inside the window.
    dialog: Option<Dialog>,
}

impl Observation {
    pub(crate) async fn begin(context: &ActionContext) -> Result<Self> {
        let (window, windows) = (context.window.clone(), context.windows.clone());
        let accessible = context.accessible_if_any().await?.cloned();
        let (observation, snapshot) =
            Self::of(context.desktop.clone(), window, windows, accessible).await?;
        if let Some(snapshot) = snapshot {
            context.snapshot.get_or_init(async || snapshot).await;
        }
        Ok(observation)
    }

    /// Also gives the snapshot that it took.
    pub(crate) async fn of(
        desktop: Arc<Desktop>,
        window: Window,
        windows: Windows,
        accessible: Option<AccessibleWindow>,
    ) -> Result<(Self, Option<Arc<Snapshot>>)> {
        let (began, listener) =
            (Instant::now(), Listener::new(&desktop, accessible.as_ref()).await?);
        let (mut contents, mut taken) = (None, None);
        if let Some(accessible) = accessible {
            let snapshot = taken.insert(accessible.snapshot(Scope::Window).await?).clone();
            let before = Contents::of(&accessible, snapshot).await?;
            contents = Some((accessible, before));
        }
        let dialog =
            taken.as_ref().and_then(|snapshot| Dialog::inside(window.hwnd, &snapshot.tree));
        Ok((Self { desktop, window, windows, began, listener, contents, dialog }, taken))
    }

    /// The action has happened by now, so failing to see its effect is no failure of the call.
    pub(crate) async fn finish(mut self, format: TreeFormat) -> Observed {
        let hovered = lock(&self.desktop.last_hover).filter(|&at| at >= self.began);
        if let Some(hovered) = hovered {
            tokio::time::sleep_until(hovered + TOOLTIP_DELAY).await;
        }
        let started = Instant::now();
        loop {
            let settled = self.listener.wait_for_quiet(started + SHOW_TIMEOUT).await;
            let (mut observed, more_to_come) = match self.compare().await {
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
            if is_answer || waited >= SHOW_TIMEOUT {
                observed.unsettled = !settled;
                // A tooltip may have come that the app does not list.
                observed.changed.take_if(|changed| !*changed && hovered.is_some());
                self.outline_opened(&mut observed).await;
                if format == TreeFormat::Outline {
                    outline_changes(&mut observed);
                }
                return observed;
            }
        }
    }

    /// The changes so far, and whether the app has windows that the window system has yet to show.
    async fn compare(&self) -> Result<(Observed, bool)> {
        let (window, then) = (&self.window, &self.windows);
        let mut observed = Observed::default();
        let mut expected_windows = None;
        let mut frame_is_gone = false;
        if let Some((accessible, before)) = &self.contents {
            let read = async {
                let snapshot = accessible.snapshot(Scope::Window).await?;
                let dialog = Dialog::inside(window.hwnd, &snapshot.tree);
                // One that was there before is not among the changes.
                let opened = dialog.filter(|dialog| Some(dialog) != self.dialog.as_ref());
                opened.into_iter().for_each(|dialog| self.desktop.known_dialogs.add(dialog));
                Contents::of(accessible, snapshot).await
            };
            match read.await {
                Ok(now) => {
                    let with_browser =
                        *lock(&accessible.app.aimed_outside_page) >= Some(self.began);
                    compare_contents(before, &now, with_browser, &mut observed);
                    expected_windows = Some(now.app_windows.cmp(&before.app_windows));
                }
                Err(error) if is_gone(&error) => frame_is_gone = true,
                Err(error) => return Err(error),
            }
        }

        let now = self.desktop.windows().await?;
        let opened: Vec<_> = now.missing_from(then).collect();
        for window in &opened {
            self.desktop.note_shown(window);
            self.desktop.known_dialogs.add(Dialog::window(window.hwnd));
        }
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
        let titled = |it: &Window| make!(OpenedWindow { hwnd: it.hwnd, title: it.title.clone() });
        observed.windows_opened = opened.into_iter().map(titled).collect();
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
            let note = "Only titles and windows were watched: this window cannot be read.";
            observed.next_action = Some(note.to_owned());
        }
        Ok((observed, more_to_come))
    }

    /// A small dialog's controls are what the agent would ask for next.
    async fn outline_opened(&self, observed: &mut Observed) {
        let outline_of = async |hwnd| {
            let windows = self.desktop.windows().await.ok()?;
            let window = windows.get(hwnd).filter(|it| it.goes_with(&self.window))?;
            let accessible = self.desktop.open(window, &windows).await.ok()?;
            let snapshot = accessible.snapshot(Scope::Window).await.ok()?;
            let snapshot = with_texts(&accessible, snapshot).await.ok()?;
            let view =
                Some(View::of(&snapshot.tree, OUTLINED, false)).filter(|view| !view.too_many)?;
            let outline = outline(&nested_nodes(&accessible, &snapshot.tree, &view).await.ok()?);
            Some((outline, snapshot.tree[0].role == Role::Menu))
        };
        if let [only] = &mut observed.windows_opened[..]
            && let Some((outline, is_menu)) = outline_of(only.hwnd).await
        {
            only.outline = Some(outline);
            // Its items were taken for this window's, where they cannot be clicked.
            observed.added.retain(|it| !is_menu || it.role != Some(Role::MenuItem));
        }
    }
}

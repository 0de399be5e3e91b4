//! What every reply tells, even unasked: the dialogs that have opened, and what pages have announced.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::OpenedWindow;

use super::ActionContext;
use super::settle::settle_after;
use super::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use crate::model::{Element, Role, Tree};
use crate::platform::{Snapshot, Window};
use crate::ui::window::{
    AccessibleWindow, Desktop, Dialog, LastAction, Windows, snapshot_for_dialogs,
};
use crate::util::{Deadline, clip};

const MAX_TITLE_CHARS: usize = 100;

/// An app as it was before an action, or a list of them.
pub(crate) struct Lookout {
    desktop: Arc<Desktop>,
    window: Window,
    windows: Windows,
    /// With the number of windows that the app knew of.
    accessible: Option<(AccessibleWindow, usize)>,
    /// An action on an element fills this in, with the window that it chose in.
    before: Arc<OnceLock<Arc<Snapshot>>>,
    announced: Vec<String>,
}

/// What may yet come of an action when it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sequel {
    /// Whatever it does was read back.
    Nothing,
    Anything,
    /// The element's name ends in an ellipsis.
    Dialog,
}

#[derive(Debug, Default)]
pub(crate) struct News {
    pub(crate) opened: Vec<OpenedWindow>,
    pub(crate) announced: Vec<String>,
}

impl Sequel {
    pub(crate) fn of_click_on(name: &str) -> Self {
        if name.ends_with('…') || name.ends_with("...") { Self::Dialog } else { Self::Anything }
    }
}

impl Lookout {
    pub(crate) async fn new(
        desktop: Arc<Desktop>,
        (window, windows): (Window, Windows),
        accessible: Option<AccessibleWindow>,
        before: Arc<OnceLock<Arc<Snapshot>>>,
    ) -> Self {
        let (mut counted, mut announced) = (None, Vec::new());
        if let Some(accessible) = accessible
            && let Ok(count) = accessible.app_window_count().await
        {
            announced = accessible.app.take_announcements().await;
            counted = Some((accessible, count));
        }
        Self { desktop, window, windows, accessible: counted, before, announced }
    }

    pub(crate) async fn before(action: &ActionContext) -> Self {
        let accessible = action.accessible().await.ok().cloned();
        let windows = (action.window.clone(), action.windows.clone());
        Self::new(action.desktop.clone(), windows, accessible, action.chosen_in.clone()).await
    }

    /// For an action that chooses no element, and so has no window to leave here.
    pub(crate) async fn look_first(&self) {
        if let Some((window, _)) = &self.accessible
            && let Ok(Some(snapshot)) = snapshot_for_dialogs(window).await
        {
            self.before.get_or_init(|| snapshot);
        }
    }

    /// Only what was announced before the action, for a reply that shows its effect anyway.
    pub(crate) async fn earlier_news(self) -> News {
        if let Some((window, _)) = &self.accessible {
            window.app.take_announcements().await;
        }
        News { announced: self.announced, ..News::default() }
    }

    /// The action has happened by now, so failing to see more is no failure of the call.
    pub(crate) async fn news(mut self, sequel: Sequel) -> News {
        let patience = if sequel == Sequel::Dialog { SHOW_TIMEOUT } else { Duration::ZERO };
        if sequel != Sequel::Nothing {
            _ = self.wait_for_effect().await;
        }
        let opened = Deadline::after(patience).poll(|| self.opened(), |it| !it.is_empty()).await;
        if let Some((window, _)) = &self.accessible {
            let later = window.app.take_announcements().await;
            self.announced.retain(|it| !later.contains(it));
            self.announced.extend(later);
        }
        News { opened: opened.unwrap_or_default(), announced: self.announced }
    }

    async fn wait_for_effect(&self) -> Result<()> {
        let Some((window, count)) = &self.accessible else { return Ok(()) };
        let delay = window.reporting_delay();
        if let Some(before) = self.before.get().filter(|_| window.app.has_inner_dialogs()) {
            let action = LastAction::new(delay, Some((&before.tree, &before.tree[0])));
            return settle_after(window, &action).await.map(drop);
        }
        let has_more = || async { Ok(window.app_window_count().await? != *count) };
        Deadline::after(delay).until(has_more).await.map(drop)
    }

    async fn opened(&self) -> Result<Vec<OpenedWindow>> {
        let (mut opened, mut has_more) = (Vec::new(), false);
        // The window may have closed, as a dialog does that opens the next.
        if let Some((window, count)) = &self.accessible {
            // The desktop never lists one that lies inside the window.
            has_more = match window.app_window_count().await {
                Ok(now) if now > *count => {
                    now - count > window.inner_window_count().await.unwrap_or(0)
                }
                _ => false,
            };
            if let Some(before) = self.before.get()
                && let Ok(Some(now)) = snapshot_for_dialogs(window).await
            {
                opened = self.dialogs_inside(&before.tree, &now.tree);
            }
        }
        let new_windows = || async {
            let now = self.desktop.windows().await?;
            let own = now.missing_from(&self.windows).filter(|it| it.goes_with(&self.window));
            Ok(Vec::from_iter(own.cloned()))
        };
        // The app knows of its window before the desktop does.
        let limit = if has_more { self.time_to_appear() } else { Duration::ZERO };
        for window in Deadline::after(limit).poll(new_windows, |it| !it.is_empty()).await? {
            self.desktop.note_shown(&window);
            self.desktop.known_dialogs.add(Dialog::window(window.hwnd));
            opened.push(make!(OpenedWindow { hwnd: window.hwnd, title: window.title }));
        }
        Ok(opened)
    }

    /// It counts from the last action, since the desktop never lists some windows.
    fn time_to_appear(&self) -> Duration {
        let app = self.accessible.as_ref().map(|(window, _)| &window.app);
        let reported_by =
            app.and_then(|app| Some(app.last_action.try_lock().ok()?.as_ref()?.deadline));
        APPLY_TIMEOUT.saturating_sub(reported_by.map_or(Duration::ZERO, |it| it.elapsed()))
    }

    fn dialogs_inside(&self, before: &Tree, now: &Tree) -> Vec<OpenedWindow> {
        let hwnd = self.window.hwnd;
        let is_open = |it: &Element| it.role == Role::Dialog && it.is_shown();
        let was_open = |it: &Element| {
            before
                .elements()
                .any(|old| is_open(old) && old.node == it.node && old.name() == it.name())
        };
        let new =
            Vec::from_iter(now.below(0).filter(|&id| is_open(&now[id]) && !was_open(&now[id])));
        if let Some(modal) = Dialog::inside(hwnd, now).filter(|_| !new.is_empty()) {
            self.desktop.known_dialogs.add(modal);
        }
        let named = |id: usize| {
            let title = now.subtree(id).map(|it| now[it].caption()).find(|it| !it.is_empty());
            make!(OpenedWindow { hwnd, title: clip(title.unwrap_or_default(), MAX_TITLE_CHARS) })
        };
        new.into_iter().map(named).collect()
    }
}

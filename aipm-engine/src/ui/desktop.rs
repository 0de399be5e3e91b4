//! The windows that agents may know of, and the way into each.

use std::cmp::Reverse;
use std::sync::Arc;

use aipm_client::{Hwnd, Result};
use futures_util::future::join_all;

use super::app::{App, Apps};
use super::pairing;
use super::rules::Rules;
use super::window::AccessibleWindow;
use crate::platform::{Platform, Window};
use crate::store::Counter;
use crate::util::sync::lock;

#[derive(Debug)]
pub(crate) struct Desktop {
    pub(crate) platform: Platform,
    pub(crate) rules: Arc<dyn Rules>,
    apps: Apps,
}

/// The windows at one moment.
#[derive(Debug, Default)]
pub(crate) struct Windows {
    /// Topmost first, without those of hidden apps.
    pub(crate) open: Vec<Window>,
    /// The windows of hidden apps, each with the name that it is hidden by.
    hidden: Vec<(Hwnd, String)>,
    /// Whether they come from accessibility alone.
    pub(crate) partial: bool,
    /// How many apps did not say which windows they have.
    pub(crate) unanswered: usize,
}

impl Desktop {
    /// `ids` numbers the elements, and the windows that only accessibility knows.
    pub(crate) fn new(platform: Platform, rules: Arc<dyn Rules>, ids: Counter) -> Self {
        Self { apps: Apps::new(platform.clone(), Arc::new(ids)), platform, rules }
    }

    pub(crate) async fn windows(&self) -> Result<Windows> {
        let Some(listed) = self.platform.windows.list().await? else {
            return self.windows_of_apps().await;
        };
        let mut windows = Windows::default();
        for window in listed {
            match window.owner.as_ref().and_then(|owner| self.rules.hidden_as(owner)) {
                Some(name) => windows.hidden.push((window.hwnd, name.to_owned())),
                None => windows.open.push(window),
            }
        }
        Ok(windows)
    }

    /// The accessible side of one of `windows`.
    pub(crate) async fn open(
        &self,
        window: &Window,
        windows: &Windows,
    ) -> Result<AccessibleWindow> {
        pairing::find_frame(&self.platform, &self.apps, window, &windows.open).await
    }

    /// A hidden app is not asked.
    async fn windows_of_apps(&self) -> Result<Windows> {
        self.platform.accessibility.enable().await?;
        self.platform.accessibility.follow_windows().await?;
        let mut windows = Windows { partial: true, ..Windows::default() };
        let mut apps = self.apps.all().await?;
        apps.retain(|app| {
            let Some(name) = self.rules.hidden_as(app.owner()) else { return true };
            windows.hidden.extend(lock(&app.paired).keys().map(|&hwnd| (hwnd, name.to_owned())));
            false
        });
        for (of_app, is_fresh) in join_all(apps.iter().map(|app| App::windows(app))).await {
            windows.open.extend(of_app);
            windows.unanswered += usize::from(!is_fresh);
        }
        windows.open.sort_by_key(|window| (!window.focused, Reverse(window.hwnd)));
        Ok(windows)
    }
}

impl Windows {
    /// The name by which this window's app is hidden, if it is.
    pub(crate) fn hidden_as(&self, window: Hwnd) -> Option<&str> {
        self.hidden.iter().find(|(hwnd, _)| *hwnd == window).map(|(_, name)| name.as_str())
    }

    pub(crate) fn get(&self, window: Hwnd) -> Option<&Window> {
        self.open.iter().find(|it| it.hwnd == window)
    }

    /// Those that `other` does not have, open or hidden.
    pub(crate) fn missing_from<'a>(&'a self, other: &Self) -> impl Iterator<Item = &'a Window> {
        self.open
            .iter()
            .filter(|it| other.get(it.hwnd).is_none() && other.hidden_as(it.hwnd).is_none())
    }

    pub(crate) fn unanswered_note(&self) -> Option<String> {
        let count = self.unanswered;
        (count > 0).then(|| {
            format!(
                "{count} app(s) did not answer, so their windows may be missing or out of date."
            )
        })
    }
}

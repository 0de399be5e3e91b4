//! The windows that agents may know of, and the way into each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use aipm_client::{Hwnd, Pid, Point, Result};
use futures_util::future::join_all;
use tokio::time::Instant;

use super::accessible::AccessibleWindow;
use super::app::{App, Apps};
use super::frames::own_windows;
use super::known_dialogs::KnownDialogs;
use super::pairing::{find_frame, find_shell};
use super::shell::HiddenApps;
use crate::model::SecretMasks;
use crate::platform::{Platform, Window};
use crate::store::Counter;
use crate::ui::rules::Rules;
use crate::ui::turns::InputTurns;
use crate::util::{blocking, lock};

const MAX_SHOWN: usize = 4096;

#[derive(Debug)]
pub(crate) struct Desktop {
    pub(crate) platform: Platform,
    pub(crate) rules: Arc<dyn Rules>,
    pub(crate) known_dialogs: KnownDialogs,
    apps: Apps,
    pub(crate) turns: Arc<InputTurns>,
    /// Where and when the real pointer was last pressed.
    pub(crate) last_press: Mutex<Option<(Point, Instant)>>,
    /// When it was last moved to rest on something.
    pub(crate) last_hover: Mutex<Option<Instant>>,
    /// The owner of each window when an agent last learnt of it.
    shown: Mutex<HashMap<Hwnd, Option<Pid>>>,
}

/// The windows at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Windows {
    /// Topmost first, without those of hidden apps.
    pub(crate) open: Vec<Window>,
    /// The desktop's own panels. It is kept apart, since it is no app's window and always there.
    pub(crate) shell: Option<Window>,
    /// The windows of hidden apps, each with the name that it is hidden by.
    hidden: Vec<(Hwnd, String)>,
    /// Whether those of apps without accessibility may be missing.
    pub(crate) partial: bool,
    /// How many apps did not say which windows they have.
    pub(crate) unanswered: usize,
}

impl Desktop {
    /// `ids` numbers the elements, and the windows that only accessibility knows.
    pub(crate) fn new(platform: Platform, rules: Arc<dyn Rules>, ids: Counter) -> Self {
        let hiding = rules.clone();
        platform.windows.spare_apps(Box::new(move |owner| hiding.hidden_as(owner).is_some()));
        Self {
            apps: Apps::new(platform.clone(), Arc::new(ids)),
            turns: InputTurns::new(platform.clone()),
            platform,
            rules,
            known_dialogs: KnownDialogs::default(),
            shown: Mutex::default(),
            last_press: Mutex::default(),
            last_hover: Mutex::default(),
        }
    }

    /// What no read of a window gives out.
    pub(crate) fn secret_masks(&self) -> Arc<SecretMasks> {
        self.apps.masks.clone()
    }

    pub(crate) async fn windows(&self) -> Result<Windows> {
        let Some(listed) = self.platform.windows.list().await? else {
            return self.windows_of_apps().await;
        };
        let mut windows =
            Windows { partial: self.platform.windows.is_partial().await, ..Windows::default() };
        if windows.partial {
            self.follow_apps().await?;
        }
        for window in listed {
            match window.owner.as_ref().and_then(|owner| self.rules.hidden_as(owner)) {
                Some(name) => windows.hidden.push((window.hwnd, name.to_owned())),
                None if window.is_shell => windows.shell = Some(window),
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
        if window.is_shell {
            let hidden = HiddenApps { platform: self.platform.clone(), rules: self.rules.clone() };
            return find_shell(&self.apps, window, hidden).await;
        }
        find_frame(&self.platform, &self.apps, window, &windows.open).await
    }

    /// The names of the running apps that expose nothing now, and would after a restart.
    pub(crate) async fn apps_to_restart(&self) -> Result<BTreeSet<String>> {
        let (windows, apps) = tokio::try_join!(self.windows(), self.apps.all())?;
        let mut silent: Vec<_> = windows.open.into_iter().filter_map(|it| it.owner).collect();
        silent.retain(|owner| !apps.iter().any(|app| app.belongs_to(owner)));
        let accessibility = self.platform.accessibility.clone();
        blocking(move || {
            silent.retain(|owner| accessibility.needs_restart(owner));
            Ok(silent.into_iter().map(|owner| owner.app).collect())
        })
        .await
    }

    /// Notes whose a window is as an agent learns of it.
    pub(crate) fn note_shown(&self, window: &Window) {
        let mut shown = lock(&self.shown);
        if shown.len() >= MAX_SHOWN {
            shown.clear();
        }
        shown.insert(window.hwnd, window.pid());
    }

    /// Whether the system gave this window the `hwnd` of a closed one that an agent knew.
    pub(crate) fn has_reused_hwnd(&self, window: &Window) -> bool {
        lock(&self.shown).get(&window.hwnd).is_some_and(|&pid| pid != window.pid())
    }

    /// The window's app, if the window has been read before.
    pub(in crate::ui) fn known_app(&self, window: &Window) -> Option<Arc<App>> {
        self.apps.paired_with(window).map(|(app, _)| app)
    }

    async fn follow_apps(&self) -> Result<()> {
        self.platform.accessibility.enable().await?;
        self.platform.accessibility.follow_windows().await
    }

    /// A hidden app is not asked.
    async fn windows_of_apps(&self) -> Result<Windows> {
        self.follow_apps().await?;
        let mut windows = Windows { partial: true, ..Windows::default() };
        let mut apps = self.apps.all().await?;
        apps.retain(|app| {
            let Some(name) = self.rules.hidden_as(app.owner()) else { return true };
            windows.hidden.extend(lock(&app.paired).keys().map(|&hwnd| (hwnd, name.to_owned())));
            false
        });
        let listings = apps.iter().map(|app| own_windows(app, &self.apps.ids));
        for (of_app, is_fresh) in join_all(listings).await {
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
        self.with_shell().find(|it| it.hwnd == window)
    }

    pub(crate) fn with_shell(&self) -> impl Iterator<Item = &Window> {
        self.open.iter().chain(&self.shell)
    }

    /// Those that `other` does not have, open or hidden.
    pub(crate) fn missing_from<'a>(&'a self, other: &Self) -> impl Iterator<Item = &'a Window> {
        self.open
            .iter()
            .filter(|it| other.get(it.hwnd).is_none() && other.hidden_as(it.hwnd).is_none())
    }

    pub(crate) fn unanswered_note(&self) -> Option<String> {
        let caveat = "so their windows may be missing or out of date";
        (self.unanswered > 0)
            .then(|| format!("{} app(s) did not answer, {caveat}.", self.unanswered))
    }
}

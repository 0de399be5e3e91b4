//! Handing the focus back when a window that an action opened has taken it.

use std::collections::HashSet;
use std::time::Duration;

use aipm_client::{Hwnd, Result};
use tokio::time::Instant;

use crate::platform::{Permit, Platform, Window};

/// For how long after an action a new window counts as its effect.
const EFFECTS: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct FocusWatch {
    permit: Permit,
    /// A window of each app that was acted on. `None` stands for an app that is starting.
    apps: Vec<Option<Window>>,
    /// The windows that the person may choose: the older ones, and those that were refused once.
    known: HashSet<Hwnd>,
    home: Option<Hwnd>,
    until: Instant,
}

impl FocusWatch {
    pub(super) fn new(permit: &Permit, all: &[Window]) -> Self {
        Self {
            permit: permit.clone(),
            apps: Vec::new(),
            known: all.iter().map(|it| it.hwnd).collect(),
            home: all.iter().find(|it| it.focused).map(|it| it.hwnd),
            until: Instant::now(),
        }
    }

    pub(super) fn add(&mut self, app: Option<&Window>) {
        self.apps.retain(|known| {
            known.as_ref().is_some_and(|it| Some(it.hwnd) != app.map(|it| it.hwnd))
        });
        self.apps.push(app.cloned());
        self.until = Instant::now() + EFFECTS;
    }

    pub(super) fn is_over(&self) -> bool {
        self.until <= Instant::now()
    }

    /// The person's window, if a new one has just taken the focus from it.
    pub(super) async fn robbed(&mut self, platform: &Platform) -> Result<Option<(&Permit, Hwnd)>> {
        let now = platform.windows.list().await?.unwrap_or_default();
        let Some(focused) = now.iter().find(|it| it.focused && !it.is_shell) else {
            return Ok(None);
        };
        let is_effect =
            self.apps.iter().any(|app| app.as_ref().is_none_or(|app| focused.goes_with(app)));
        if self.known.insert(focused.hwnd) && is_effect {
            return Ok(self.home.map(|home| (&self.permit, home)));
        }
        // Until the desktop has given the focus back, it is no choice of the person's.
        self.home = if is_effect { self.home } else { Some(focused.hwnd) };
        Ok(None)
    }
}

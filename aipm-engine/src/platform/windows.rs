//! Top-level windows: which there are, whose they are, and which is in front.

use std::fmt::Debug;

use aipm_client::api::Display;
use aipm_client::{Hwnd, Pid, Point, Rect, Result};
use async_trait::async_trait;
use tokio::sync::watch;

use super::{Owner, Permit};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Window {
    pub(crate) hwnd: Hwnd,
    pub(crate) title: String,
    /// From the system, never from a property that the window sets.
    pub(crate) owner: Option<Owner>,
    pub(crate) rect: Option<Rect>,
    pub(crate) focused: bool,
    pub(crate) minimized: bool,
    /// On a workspace or a tab that is not shown.
    pub(crate) elsewhere: bool,
    pub(crate) maximized: bool,
    /// Whether it is known to be a splash screen.
    pub(crate) splash: bool,
    /// Whether it stands for the desktop's own panels and all that they open. It is never raised,
    /// and its `rect` is that of all screens.
    pub(crate) is_shell: bool,
    /// The window that it says it is a modal dialog of, where the system tells.
    pub(crate) modal_for: Option<Hwnd>,
    /// The same for any dialog, modal or not.
    pub(crate) parent: Option<Hwnd>,
}

impl Window {
    pub(crate) fn pid(&self) -> Option<Pid> {
        self.owner.as_ref().map(|owner| owner.pid)
    }

    pub(crate) fn is_shown(&self) -> bool {
        !self.minimized && !self.elsewhere
    }

    pub(crate) fn app(&self) -> Option<&str> {
        self.owner.as_ref().map(|owner| owner.app.as_str())
    }

    /// Whether this is its app's name as a person would write it.
    pub(crate) fn has_app_named(&self, name: &str) -> bool {
        self.app().is_some_and(|app| app.eq_ignore_ascii_case(&name.replace(' ', "")))
    }

    /// Whether it is of `other`'s app, or a dialog that another program shows for `other`, as a
    /// portal's file chooser is. This never allows anything.
    pub(crate) fn goes_with(&self, other: &Self) -> bool {
        self.pid() == other.pid() || self.parent == Some(other.hwnd)
    }

    /// Whether it is such a dialog, and so has nothing to do with its own program's other windows.
    pub(crate) fn serves_another_app(&self, all: &[Self]) -> bool {
        all.iter().any(|it| self.parent == Some(it.hwnd) && it.pid() != self.pid())
    }
}

/// What has become of a window that is not listed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Existence {
    /// It is on the screen all the same, as while the window manager starts again.
    Shown,
    /// Its app took it off the screen, and may put it back.
    Withdrawn,
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WindowChange {
    /// Only asks the app, and never ends it.
    Close,
    Minimize,
    Maximize,
    /// To neither minimized nor maximized.
    Restore,
    Move(Rect),
}

pub(crate) type IsHidden = Box<dyn Fn(&Owner) -> bool + Send + Sync>;

/// The shell extension that a desktop needs for a whole list does not run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingExtension {
    /// A clause for the person.
    pub(crate) why: &'static str,
    pub(crate) needs_install: bool,
    pub(crate) awaits_login: bool,
}

impl MissingExtension {
    /// The one line in which every command says so.
    pub(crate) fn describe(self) -> String {
        const LACKING: &str = "listing every window, and raising, moving, closing and picking them";
        match (self.awaits_login, self.needs_install) {
            (true, _) => format!("Only this waits until you log in again: {LACKING}."),
            (_, true) => format!(
                "Run `aipm setup` for {LACKING}. That takes a shell extension, and {}.",
                self.why
            ),
            _ => format!("A shell extension is needed for {LACKING}, and {}.", self.why),
        }
    }
}

#[async_trait]
pub(crate) trait WindowSystem: Debug + Send + Sync {
    /// Where the list comes from, for `aipm doctor`.
    async fn name(&self) -> Result<&'static str>;

    /// Topmost first. `None` on a desktop that lists its windows to no one.
    async fn list(&self) -> Result<Option<Vec<Window>>>;

    /// Keeps a list that is made by asking apps from asking these. It is called before any other.
    fn spare_apps(&self, _is_hidden: IsHidden) {}

    /// Whether the last list may lack the windows of apps that have no accessibility.
    async fn is_partial(&self) -> bool {
        false
    }

    async fn missing_extension(&self) -> Result<Option<MissingExtension>> {
        Ok(None)
    }

    async fn install_extension(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the installed extension is another version.
    async fn has_extension_update(&self) -> Result<bool> {
        Ok(false)
    }

    /// Signals when a window may have opened, closed, taken the focus or changed its title.
    fn changes(&self) -> watch::Receiver<()>;

    async fn existence(&self, window: Hwnd) -> Result<Existence>;

    async fn displays(&self) -> Result<Vec<Display>>;

    /// The window that a click at this point would reach.
    async fn window_at(&self, point: Point) -> Result<Option<Hwnd>>;

    /// Whose menu or tooltip lies at a point where there is no window.
    async fn popup_owner_at(&self, point: Point) -> Result<Option<Pid>>;

    async fn has_keyboard(&self, window: Hwnd) -> Result<bool>;

    /// Asks for the window to be raised and focused, which may take a moment or be refused.
    async fn activate(&self, permit: &Permit, window: Hwnd) -> Result<()>;

    /// Asks for the change, which may take a moment or be ignored.
    async fn change(&self, permit: &Permit, window: Hwnd, change: WindowChange) -> Result<()>;
}

//! The window of a list of steps, and the windows that go with it.

use std::iter::successors;

use aipm_client::{self as api, Hwnd, Result};

use crate::model::Role;
use crate::platform::Window;
use crate::policy::window_choice::{Choice, to_act_on};
use crate::services::state::Call;
use crate::ui::{AccessibleWindow, Windows};

/// Of dialogs within dialogs. Windows may also name each other in a circle.
const MAX_NESTING: usize = 5;

/// The list's window, which stays the same when its title changes.
#[derive(Clone)]
pub(super) struct Home {
    pub(super) window: Window,
    /// The windows that were open at first, which are not followed.
    pub(super) before: Windows,
    /// Those of them that are: the modal dialogs that block it.
    blockers: Vec<Hwnd>,
    /// If it is a dialog, the window to go back to when it closes.
    pub(super) parent: Option<Hwnd>,
    pub(super) accessible: Option<AccessibleWindow>,
    /// How many more windows the app says that it has than the window system shows.
    pub(super) unshown: isize,
}

impl Home {
    pub(super) async fn find(call: &Call, wanted: &api::Window) -> Option<Self> {
        let Choice { window, all, .. } =
            to_act_on(&call.desktop, &call.settings(), wanted).await.ok()?;
        let open =
            async |window| call.desktop.open(window, &all).await.ok().filter(|it| !it.is_guess);
        let frame = async |window: Option<&AccessibleWindow>| window?.frame().await.ok();
        let accessible = open(&window).await;

        let mut of_app = all.open.iter().filter(|it| it.pid() == window.pid());
        let mut blockers = Vec::new();
        let above = Vec::from_iter(of_app.by_ref().take_while(|it| it.hwnd != window.hwnd));
        // Finding a window's frame reads all the app's frames, so only as many are found as need be.
        let modal_count = match accessible.as_ref().filter(|_| !above.is_empty()) {
            Some(accessible) => accessible.other_modal_count().await.ok(),
            None => None,
        };
        for above in above {
            if Some(blockers.len()) == modal_count {
                break;
            }
            if frame(open(above).await.as_ref()).await.is_some_and(|it| it.states.modal) {
                blockers.push(above.hwnd);
            }
        }
        let mut parent = of_app.next().map(|it| it.hwnd);
        if parent.is_some() {
            let own = frame(accessible.as_ref()).await;
            parent =
                parent.filter(|_| own.is_some_and(|it| it.states.modal || it.role == Role::Dialog));
        }
        let mut home = Self {
            window: window.clone(),
            before: all.clone(),
            blockers,
            parent: window.parent.or(parent),
            accessible,
            unshown: 0,
        };
        home.unshown = home.count_unshown(call).await.unwrap_or_default();
        Some(home)
    }

    /// The list's window, or its parent once it has closed.
    pub(super) fn base<'a>(&'a self, all: &'a Windows) -> &'a Window {
        // A closed window's hwnd may have gone to another process.
        let still_open = |hwnd| {
            all.get(hwnd)
                .filter(|now| self.before.get(hwnd).is_some_and(|it| it.pid() == now.pid()))
        };
        still_open(self.window.hwnd).or_else(|| still_open(self.parent?)).unwrap_or(&self.window)
    }

    /// That window and those that may be its dialogs, topmost first.
    pub(super) fn followed(&self, all: &Windows) -> Vec<Window> {
        let base = self.base(all);
        let is_of_job = |it: &Window| {
            let is_new = self.before.get(it.hwnd).is_none() && it.pid().is_some() && !it.is_shell;
            let is_dialog =
                (is_new || self.blockers.contains(&it.hwnd)) && !it.serves_another_app(&all.open);
            it.pid() == base.pid() && (it.hwnd == base.hwnd || is_dialog)
        };
        // Another program may draw a dialog, and a dialog of that one.
        let opener = |dialog: &&Window| {
            let is_new = self.before.get(dialog.hwnd).is_none();
            all.get(dialog.modal_for.or(dialog.parent.filter(|_| is_new))?)
        };
        let is_followed =
            |window| successors(Some(window), opener).take(MAX_NESTING).any(is_of_job);
        all.with_shell().filter(|&window| is_followed(window)).cloned().collect()
    }

    /// Whether the window system has caught up with the windows that the app has opened or closed.
    pub(super) async fn is_all_shown(&self, call: &Call) -> Result<bool> {
        Ok(match (self.count_unshown(call).await? - self.unshown, &self.accessible) {
            (more @ 1.., Some(window)) => more == window.inner_window_count().await?.cast_signed(),
            (more, _) => more == 0,
        })
    }

    pub(super) async fn count_unshown(&self, call: &Call) -> Result<isize> {
        let Some(accessible) = &self.accessible else { return Ok(0) };
        let (known, all) = tokio::try_join!(accessible.app_window_count(), call.desktop.windows())?;
        let shown = all.open.iter().filter(|it| it.pid() == self.window.pid()).count();
        Ok(known.cast_signed() - shown.cast_signed())
    }
}

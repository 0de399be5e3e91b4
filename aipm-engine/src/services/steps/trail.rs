//! Following an app from step to step, as it opens dialogs and closes them.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{self as api, Result};
use tokio::time::{Instant, sleep_until};

use super::bookmark::{Bookmark, KnownDialog};
use super::doorway::{Doorway, Entered, Expectation, Opener, PROMISED_OPENING_TIME};
use super::home::Home;
use crate::platform::Window;
use crate::policy::window_choice::{Choice, to_act_on};
use crate::services::state::Call;
use crate::ui::act::{Lookout, Observation, Sequel};
use crate::ui::{Dialog, Listener, Windows};
use crate::util::Deadline;

const QUIET_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long the window system is given to catch up with the app.
const MAP_TIMEOUT: Duration = Duration::from_millis(1500);

pub(super) struct Trail<'a> {
    pub(super) call: &'a Call,
    /// The list's window, as the request names it until it is found.
    wanted: api::Window,
    /// `None` while no one window fits that.
    home: Option<Home>,
    pending: Option<Pending>,
    pub(super) last_input: Option<Instant>,
    /// The window of the last action.
    acted_in: Option<api::Window>,
    doorway: Doorway,
}

/// What may follow from an action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// Nothing beyond its element, as with typing.
    Contained,
    /// It was read back, but the app may yet ask about it.
    Confirmed,
    /// Only the app knows, as with a click.
    Unknown,
    /// The element's name promises a dialog.
    Dialog,
}

/// A click or a key whose effect may be yet to come.
struct Pending {
    window: api::Window,
    opens_dialog: bool,
}

impl<'a> Trail<'a> {
    pub(super) fn new(call: &'a Call, wanted: api::Window) -> Self {
        let (home, pending, last_input, acted_in, doorway) = Default::default();
        Self { call, wanted, home, pending, last_input, acted_in, doorway }
    }

    /// Keeps to the window that is meant now, whatever becomes of its title before the list's turn.
    pub(super) async fn pin_window(&mut self, resumed: Option<&Bookmark>) {
        let homes = resumed.iter().flat_map(|bookmark| &bookmark.homes);
        let mut candidates: Vec<_> = homes.map(|&hwnd| api::Window::from(hwnd)).collect();
        if candidates.is_empty() {
            candidates.push(self.wanted.clone());
        }
        for wanted in candidates {
            self.wanted = wanted;
            let found = to_act_on(&self.call.desktop, &self.call.settings(), &self.wanted).await;
            if let Ok(Choice { window, .. }) = found {
                self.call.desktop.note_shown(&window);
                self.wanted = window.hwnd.into();
                return;
            }
        }
    }

    pub(super) async fn begin(&mut self, resumed: Option<&Bookmark>) {
        self.home = Home::find(self.call, &self.wanted).await;
        let Some(bookmark) = resumed else { return };
        if let Some(home) = self.home.as_mut().filter(|_| !bookmark.homes.is_empty()) {
            home.before.open.retain(|window| bookmark.before.contains(&window.hwnd));
        }
        for known in bookmark.known_dialogs.iter().rev() {
            self.call.desktop.known_dialogs.add(known.dialog());
        }
        if let Some(window) = bookmark.pending {
            self.note_action(window.into(), Effect::Unknown);
        }
        self.doorway.opener = bookmark.is_opening.then(|| Opener::new(false));
    }

    /// Makes a window that a step has opened the list's own.
    pub(super) async fn move_to(&mut self, window: api::Window) {
        *self = Self::new(self.call, window);
        self.begin(None).await;
        // The keyboard may be yet to arrive there.
        self.last_input = Some(Instant::now());
    }

    pub(super) fn bookmark(&self, done: u32) -> Bookmark {
        let home = self.home.iter();
        let pending = match self.pending_window() {
            Some(api::Window::Hwnd(hwnd)) => Some(hwnd),
            _ => None,
        };
        Bookmark {
            done,
            homes: home
                .clone()
                .flat_map(|home| [Some(home.window.hwnd), home.parent])
                .flatten()
                .collect(),
            before: home.flat_map(|home| &home.before.open).map(|window| window.hwnd).collect(),
            pending,
            is_opening: self.doorway.opener.is_some_and(Opener::is_recent),
            known_dialogs: KnownDialog::from_latest(self.call.desktop.known_dialogs.all()),
        }
    }

    /// The dialog that stopped the list.
    pub(super) fn surprise(&self) -> Option<&Dialog> {
        self.doorway.surprise.as_ref()
    }

    /// `None` when the window is not there, which the first step will report.
    pub(super) async fn observe(&self) -> Result<Option<Observation>> {
        let Some(Home { window, before, accessible, .. }) = &self.home else { return Ok(None) };
        let desktop = self.call.desktop.clone();
        let begun = Observation::of(desktop, window.clone(), before.clone(), accessible.clone());
        Ok(Some(begun.await?.0))
    }

    /// Without `names_dialogs`, it looks only for what is announced.
    pub(super) async fn lookout(&self, names_dialogs: bool) -> Option<Lookout> {
        let Home { window, before, accessible, .. } = self.home.clone()?;
        let lookout =
            Lookout::new(self.call.desktop.clone(), (window, before), accessible, Arc::default())
                .await;
        if names_dialogs {
            lookout.look_first().await;
        }
        Some(lookout)
    }

    /// What may yet come of the last step.
    pub(super) fn sequel(&self) -> Sequel {
        match &self.pending {
            Some(pending) if pending.opens_dialog => Sequel::Dialog,
            Some(_) => Sequel::Anything,
            None => Sequel::Nothing,
        }
    }

    /// Gives what the action's reply must add.
    pub(super) fn note_action(&mut self, window: api::Window, effect: Effect) -> Option<String> {
        let opens_dialog = effect == Effect::Dialog;
        self.doorway.opener = (effect != Effect::Contained).then(|| Opener::new(opens_dialog));
        if matches!(effect, Effect::Unknown | Effect::Dialog) {
            self.pending = Some(Pending { window: window.clone(), opens_dialog });
            self.last_input = Some(Instant::now());
        }
        self.acted_in = Some(window);
        let late = self.doorway.late.take()?;
        Some(format!("The dialog {late:?} opened while this step waited for its element."))
    }

    /// To run beside a wait: it takes in the dialogs that the last action opens, while those can
    /// still be told from one that comes later in the wait. Call `end_opening` once it is done.
    pub(super) fn watch_opening(&self) -> impl Future<Output = ()> + use<'a> {
        let (call, home, acted_in) = (self.call, self.home.clone(), self.acted_in.clone());
        let opener = self.doorway.opener.filter(|opener| opener.is_recent());
        async move {
            let Some((opener, acted_in)) = opener.zip(acted_in) else { return };
            sleep_until(opener.until).await;
            let Ok(all) = call.desktop.windows().await else { return };
            let mut windows = home.map(|home| home.followed(&all)).unwrap_or_default();
            if let Ok(Choice { window, .. }) =
                to_act_on(&call.desktop, &call.settings(), &acted_in).await
                && windows.iter().all(|it| it.hwnd != window.hwnd)
            {
                windows.push(window);
            }
            let mut doorway = Doorway { opener: Some(Opener::new(false)), ..Doorway::default() };
            let _ = doorway.enter(&call.desktop, (windows, &all), Expectation::default()).await;
        }
    }

    pub(super) fn end_opening(&mut self) {
        self.doorway.opener = None;
    }

    /// The list's own window.
    pub(super) fn home(&self) -> api::Window {
        self.home.as_ref().map_or_else(|| self.wanted.clone(), |home| home.window.hwnd.into())
    }

    pub(super) fn app(&self) -> Option<&str> {
        self.home.as_ref()?.window.app()
    }

    /// The window of a click or a key whose effect may be yet to come.
    pub(super) fn pending_window(&self) -> Option<api::Window> {
        self.pending.as_ref().map(|pending| pending.window.clone())
    }

    /// Whether a step means a terminal that is read and typed into without its window.
    pub(super) async fn is_terminal(&mut self, own: Option<api::Window>) -> bool {
        let target = self.call.target(&own.unwrap_or_else(|| self.home())).await;
        let is_terminal = target.is_ok_and(|it| it.typeable().is_some());
        if is_terminal {
            self.settle().await;
        }
        is_terminal
    }

    /// The windows that a step may mean, topmost first. A dialog that is a surprise is an error.
    pub(super) async fn enter(
        &mut self,
        own: Option<&api::Window>,
        expected: Expectation<'_>,
    ) -> Result<Vec<Entered>> {
        let (windows, all) = self.windows(own).await?;
        let named = match (own, &self.home) {
            (None, Some(home)) => Some(home.base(&all).hwnd),
            _ => windows.first().map(|window| window.hwnd),
        };
        // Later steps may go on in a dialog that this one names.
        let known = &self.call.desktop.known_dialogs;
        known.forget_closed(|hwnd| all.get(hwnd).is_some());
        named.into_iter().for_each(|hwnd| known.add(Dialog::window(hwnd)));
        self.doorway.enter(&self.call.desktop, (windows, &all), expected).await
    }

    /// The windows that a wait looks in, topmost first, and all windows.
    pub(super) async fn windows(
        &mut self,
        own: Option<&api::Window>,
    ) -> Result<(Vec<Window>, Windows)> {
        if own.is_none() && self.home.is_none() {
            self.home = Home::find(self.call, &self.wanted).await;
        }
        if let (None, Some(home)) = (own, &self.home) {
            let all = self.call.desktop.windows().await?;
            let followed = home.followed(&all);
            followed.iter().for_each(|window| self.call.desktop.note_shown(window));
            return Ok((followed, all));
        }
        let named =
            to_act_on(&self.call.desktop, &self.call.settings(), own.unwrap_or(&self.wanted)).await;
        Ok(named.map(|Choice { window, all, .. }| (vec![window], all)).unwrap_or_default())
    }

    /// Waits for the effect of the last click or key. A failure to see it is the next step's to report.
    pub(super) async fn settle(&mut self) {
        let Some(Pending { window, opens_dialog }) = self.pending.take() else { return };
        let desktop = &self.call.desktop;
        let acted_in = to_act_on(desktop, &self.call.settings(), &window).await.ok();
        let home = self.home.as_ref();
        let is_of_home =
            |it: &Choice| home.is_some_and(|home| home.window.pid() == it.window.pid());
        let accessible = match &acted_in {
            Some(other) if !is_of_home(other) => desktop.open(&other.window, &other.all).await.ok(),
            _ => home.and_then(|home| home.accessible.clone()),
        };
        if opens_dialog && let Some(Choice { window, .. }) = &acted_in {
            let is_over = || async {
                let all = desktop.windows().await?;
                let top = all.open.iter().find(|it| it.goes_with(window));
                Ok(top.is_none_or(|top| top.hwnd != window.hwnd))
            };
            let _ = Deadline::after(PROMISED_OPENING_TIME).until(is_over).await;
        }
        if let Ok(mut listener) = Listener::new(desktop, accessible.as_ref()).await {
            listener.wait_for_quiet(Instant::now() + QUIET_TIMEOUT).await;
        }
        if let Some(home) = &mut self.home {
            let agrees = || home.is_all_shown(self.call);
            if matches!(Deadline::after(MAP_TIMEOUT).until(agrees).await, Ok(false)) {
                home.unshown = home.count_unshown(self.call).await.unwrap_or_default();
            }
        }
    }
}

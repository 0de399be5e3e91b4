//! Reading a window again and again, until its text or its elements meet a condition.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{ErrorKind, Result, State, Window};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::progress::{Subject, Wait, met, next_signal};
use super::text::TextConditions;
use super::windows;
use crate::model::{Element, Presence, Role};
use crate::platform::{Scope, Snapshot};
use crate::policy::window_choice::Choice;
use crate::ui::{AccessibleWindow, Dialog, Filter, is_gone};

/// For the changes that a toolkit sends no event for.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// From a program's last write to its terminal showing it.
pub(super) const DRAW_DELAY: Duration = Duration::from_millis(100);

pub(super) const NOT_READ: &str = "The window could not be read in time.";

/// The conditions on a window's contents, and what has been seen of them.
pub(super) struct Conditions {
    pub(super) text: Option<Arc<TextConditions>>,
    appears: Option<Filter>,
    gone: Option<Filter>,
    page_loaded: bool,
    was_present: bool,
    /// How long the last read took.
    last_read: Option<Duration>,
}

/// What one read came to.
enum Read {
    Met(Box<Waited>),
    NotYet { changes: watch::Receiver<u64>, cost: Duration },
}

pub(super) async fn shown(wait: &Wait, window: &Window, mut wanted: Conditions) -> Result<Waited> {
    let mut windows = wait.call.desktop.platform.windows.changes();
    let mut ending = wait.ending.subscribe();
    let mut has_history = wait.has_history.subscribe();
    // It cannot fail, since the wait holds the sender.
    let _ = has_history.wait_for(Option::is_some).await;
    let mut is_first = true;
    loop {
        let is_needed = |it: &Option<bool>| *it == Some(false) || wanted.on_elements();
        tokio::select! {
            biased;
            _ = has_history.wait_for(is_needed) => {}
            _ = ending.wait_for(|&is_last| is_last) => return Ok(Waited::default()),
        }
        if is_first {
            wait.note(Subject::Window, NOT_READ);
        }
        let is_last = *ending.borrow_and_update();
        if is_last {
            sleep(DRAW_DELAY).await;
        }
        let read = match windows::follow(wait, window).await {
            Ok(choice) => Some(wanted.read(wait, &choice).await),
            Err(error) if !is_gone(&error) => return Err(error),
            Err(_) if wanted.gone.is_some() => {
                wait.clear_note(Subject::Window);
                return wanted.element_gone();
            }
            // The dialog that is waited in may be yet to open.
            Err(_) if wait.window.get().is_none() && matches!(window, Window::Titled(_)) => None,
            Err(error) => {
                wait.note(Subject::Window, "The window closed, so its last contents went unseen.");
                return Err(error);
            }
        };
        let (mut app_changes, mut cost) = (None, Duration::ZERO);
        match read {
            Some(Ok(Read::Met(waited))) => return Ok(*waited),
            Some(Ok(Read::NotYet { changes, cost: took })) => {
                (app_changes, cost) = (Some(changes), took);
            }
            // Later on, it only means that the app is slow to expose a new or changed window.
            Some(Err(error)) if is_first && error.kind() == ErrorKind::NoAccessibility => {
                return Err(error);
            }
            // The app is busy, or the window is closing, which only the desktop can confirm.
            Some(Err(error)) => {
                let cause = error.message().trim_end_matches('.');
                wait.note(Subject::Window, format!("The window could not be read: {cause}."));
            }
            None => wait.note(Subject::Window, "No window had that title."),
        }
        if is_last {
            return Ok(Waited::default());
        }
        is_first = false;
        // An app that never rests is read for at most a third of the time.
        let rested = Instant::now() + cost * 2;
        let next_change = async {
            match &mut app_changes {
                Some(changes) => next_signal(changes, POLL_INTERVAL.max(cost * 10)).await,
                None => next_signal(&mut windows, POLL_INTERVAL).await,
            }
            sleep_until(rested).await;
        };
        tokio::select! {
            () = next_change => {}
            _ = ending.changed() => {}
        }
    }
}

impl Conditions {
    pub(super) async fn of(wait: &Wait) -> Result<Option<Self>> {
        let until = &wait.until;
        let filter = |name: &String| Filter::new(Some(name), until.role.as_deref());
        let wanted = Self {
            text: TextConditions::of(wait).await?,
            appears: until.element_appears.as_ref().map(filter).transpose()?,
            gone: until.element_gone.as_ref().map(filter).transpose()?,
            page_loaded: until.page_loaded == Some(true),
            was_present: false,
            last_read: None,
        };
        Ok((wanted.text.is_some() || wanted.on_elements()).then_some(wanted))
    }

    fn on_elements(&self) -> bool {
        self.appears.is_some() || self.gone.is_some() || self.page_loaded
    }

    async fn read(&mut self, wait: &Wait, choice: &Choice) -> Result<Read> {
        let window = wait.call.desktop.open(&choice.window, &choice.all).await?;
        let changes = window.changes().await?;
        let began = Instant::now();
        let scope = if self.on_elements() { Scope::Window } else { Scope::Text };
        let snapshot = window.snapshot(scope).await?;
        let mut waited = match self.text.as_ref().filter(|_| wait.has_history() != Some(true)) {
            Some(text) => text.check(wait, &window, &snapshot).await?,
            None => {
                wait.note_unread(snapshot.incomplete);
                None
            }
        };
        wait.clear_note(Subject::Window);
        if waited.is_none() {
            waited = self.check_elements(wait, &window, &snapshot).await?;
        }
        if let Some(waited) = &waited {
            note_awaited(wait, &window, &snapshot, waited).await;
        }
        // One read may have waited for a busy app, or for typing to end.
        let took = began.elapsed();
        let cost = took.min(self.last_read.replace(took).unwrap_or(POLL_INTERVAL));
        Ok(waited.map_or(Read::NotYet { changes, cost }, |waited| Read::Met(waited.into())))
    }

    async fn check_elements(
        &mut self,
        wait: &Wait,
        window: &AccessibleWindow,
        snapshot: &Arc<Snapshot>,
    ) -> Result<Option<Waited>> {
        if let Some(filter) = &self.appears
            && let (snapshot, Some(id)) = first_shown(window, snapshot, filter).await?
        {
            let element = window.placed_nodes(&snapshot.tree, &[id]).await?.pop();
            return met(Condition::ElementAppears, make!(Waited { element })).map(Some);
        }
        if self.page_loaded {
            let tree = &snapshot.tree;
            let pages = || tree.ids().map(|id| &tree[id]).filter(|it| it.traits.web_page);
            // Between two pages, a browser shows an empty one that is not loading.
            if pages().all(|it| !it.traits.loading) && pages().any(|it| !it.children.is_empty()) {
                return met(Condition::PageLoaded, Waited::default()).map(Some);
            } else if pages().next().is_none() {
                wait.note(Subject::Window, "The window shows no web page.");
            }
        }
        let Some(filter) = &self.gone else { return Ok(None) };
        if first_shown(window, snapshot, filter).await?.1.is_some() {
            self.was_present = true;
            wait.report(|waited| waited.was_present = Some(true));
        } else if snapshot.incomplete.is_none() {
            return self.element_gone().map(Some);
        }
        Ok(None)
    }

    fn element_gone(&self) -> Result<Waited> {
        met(Condition::ElementGone, make!(Waited { was_present: self.was_present }))
    }
}

/// A dialog in which the text or the element was found is no surprise to a list of steps.
async fn note_awaited(
    wait: &Wait,
    window: &AccessibleWindow,
    snapshot: &Snapshot,
    waited: &Waited,
) {
    let element = waited.element.as_ref().filter(|element| !element.is(State::Blocked));
    let Some(words) = waited.line.as_ref().or(element.map(|element| &element.name)) else { return };
    let known = &wait.call.desktop.known_dialogs;
    known.add(Dialog::window(window.hwnd()));
    if let Some(dialog) = Dialog::inside(window.hwnd(), &snapshot.tree)
        && window.dialog_says(&dialog, words).await.unwrap_or(false)
    {
        known.add(dialog);
    }
}

/// What `ui_find` would give first, except for words in a field or a document.
async fn first_shown(
    window: &AccessibleWindow,
    snapshot: &Arc<Snapshot>,
    filter: &Filter,
) -> Result<(Arc<Snapshot>, Option<usize>)> {
    let (snapshot, found) = window.search(snapshot.clone(), filter).await?;
    let counts = |Element { role, text, presence, .. }: &Element| {
        *presence != Presence::Closed
            && (text.is_empty() || !matches!(role, Role::Edit | Role::Document))
    };
    let first = found.into_iter().find(|&id| counts(&snapshot.tree[id]));
    Ok((snapshot, first))
}

//! Reading a window again and again, until its text or its elements meet a condition.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{ErrorKind, Result, State, Window};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::progress::{
    DRAW_DELAY, NO_SUCH_TITLE, NOT_READ, POLL_INTERVAL, Subject, Wait, at_each, met,
};
use super::text::TextConditions;
use super::windows;
use crate::model::{Element, Presence, Role};
use crate::platform::{Kept, Scope, Snapshot};
use crate::policy::window_choice::Choice;
use crate::services::glances::Glancer;
use crate::ui::{
    AccessibleWindow, Dialog, Filter, dialog_says, is_gone, placed_nodes, read_text,
    search_snapshot,
};
use crate::util::Keep;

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
    NotYet {
        changes: watch::Receiver<u64>,
        cost: Duration,
    },
    /// More of the window is there to be read.
    Partial,
    Failed,
}

/// It is unsatisfied only after [`Wait::ending`] is set.
pub(super) async fn shown(wait: &Wait, window: &Window, mut wanted: Conditions) -> Result<Waited> {
    let mut windows = at_each(wait.call.desktop.platform.windows.changes());
    let mut ending = wait.ending.subscribe();
    let mut has_history = wait.has_history.subscribe();
    // It cannot fail, since the wait holds the sender.
    let _ = has_history.wait_for(Option::is_some).await;
    let (mut is_first, mut glancer) = (true, None);
    loop {
        let is_needed = |history: &Option<bool>| *history == Some(false) || wanted.on_elements();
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
        match wanted.find_and_read(wait, window, take(&mut is_first)).await? {
            Read::Met(waited) => return Ok(*waited),
            _ if is_last => return Ok(Waited::default()),
            Read::Partial => {}
            Read::NotYet { changes, cost } => {
                let hwnd = wait.window.get().map(|window| window.hwnd);
                let glancer = glancer.get_or_insert_with(|| wait.call.glances.join(hwnd));
                tokio::select! {
                    () = until_changed(wait, changes, cost, glancer) => {}
                    _ = ending.changed() => {}
                }
            }
            Read::Failed => tokio::select! {
                _ = windows.pause() => {}
                _ = ending.changed() => {}
            },
        }
    }
}

/// Returns when the window may have changed. `cost` is the time that a read of it takes.
async fn until_changed(
    wait: &Wait,
    mut changes: watch::Receiver<u64>,
    cost: Duration,
    glancer: &mut Glancer,
) {
    // An app that never rests is read for at most a third of the time.
    sleep(cost * 2).await;
    loop {
        tokio::select! {
            Ok(()) = changes.changed() => return,
            () = sleep(POLL_INTERVAL.max(cost * 8)) => {}
        }
        if !glancer.sees_no_change(&wait.call.desktop).await {
            return;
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

    async fn find_and_read(
        &mut self,
        wait: &Wait,
        window: &Window,
        is_first: bool,
    ) -> Result<Read> {
        let choice = match windows::follow(wait, window).await {
            Ok(choice) => choice,
            Err(error) if !is_gone(&error) => return Err(error),
            Err(_) if self.gone.is_some() => {
                wait.clear_note(Subject::Window);
                return Ok(Read::Met(self.element_gone().into()));
            }
            // The dialog that is waited in may be yet to open.
            Err(_) if wait.window.get().is_none() && matches!(window, Window::Titled(_)) => {
                wait.note(Subject::Window, NO_SUCH_TITLE);
                return Ok(Read::Failed);
            }
            Err(error) => {
                wait.note(Subject::Window, "The window closed, so its last contents went unseen.");
                return Err(error);
            }
        };
        match self.read(wait, &choice).await {
            // The app is busy, or the window is closing, which only the desktop can confirm. After
            // the first read, a lack of accessibility only means that the app is slow to show a change.
            Err(error) if !is_first || error.kind() != ErrorKind::NoAccessibility => {
                wait.note_failed_read("window", &error);
                Ok(Read::Failed)
            }
            read => read,
        }
    }

    async fn read(&mut self, wait: &Wait, choice: &Choice) -> Result<Read> {
        let window = wait.call.desktop.open(&choice.window, &choice.all).await?;
        let changes = window.changes().await?;
        let began = Instant::now();
        let scope = if self.on_elements() { Scope::Window } else { Scope::Text };
        // Of a very large page, what is in view may do. The next read waits for the rest.
        let snapshot = match self.last_read.is_none() && wait.until.since.is_none() {
            true => window.quick_snapshot(scope).await?,
            false => window.snapshot(scope).await?,
        };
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
        if waited.is_none() && snapshot.kept == Some(Kept::Growing) && self.last_read.is_none() {
            self.last_read = Some(Duration::ZERO);
            return Ok(Read::Partial);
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
            let element = placed_nodes(window, &snapshot.tree, &[id]).await?.pop();
            return Ok(Some(met(Condition::ElementAppears, make!(Waited { element }))));
        }
        if self.page_loaded {
            let tree = &snapshot.tree;
            let pages = || tree.elements().filter(|it| it.traits.web_page);
            if pages().all(|it| !it.traits.loading) && has_contents(window, snapshot).await? {
                return Ok(Some(met(Condition::PageLoaded, Waited::default())));
            } else if pages().next().is_none() {
                wait.note(Subject::Window, "The window shows no web page.");
            }
        }
        let Some(filter) = &self.gone else { return Ok(None) };
        if first_shown(window, snapshot, filter).await?.1.is_some() {
            self.was_present = true;
            wait.report(|waited| waited.was_present = Some(true));
        } else if snapshot.incomplete.is_none() {
            return Ok(Some(self.element_gone()));
        }
        Ok(None)
    }

    fn element_gone(&self) -> Waited {
        met(Condition::ElementGone, make!(Waited { was_present: self.was_present }))
    }
}

/// Between two pages a browser shows an empty one that is not loading, and a viewer begins as empty frames.
async fn has_contents(window: &AccessibleWindow, snapshot: &Snapshot) -> Result<bool> {
    let tree = &snapshot.tree;
    let Some(page) = tree.first_page() else { return Ok(false) };
    let is_content = |id: usize| {
        !matches!(tree[id].role, Role::Group | Role::Pane | Role::Window | Role::Document)
    };
    if tree.below(page).any(is_content) {
        return Ok(true);
    }
    let text = read_text(window, snapshot, Keep::Start).await?;
    Ok(text.blocks.iter().any(|&id| tree.page_of(id).is_some()))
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
        && dialog_says(window, &dialog, words).await.unwrap_or(false)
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
    let (snapshot, found) = search_snapshot(window, snapshot.clone(), filter).await?;
    let counts = |Element { role, text, presence, .. }: &Element| {
        *presence != Presence::Closed
            && (text.is_empty() || !matches!(role, Role::Edit | Role::Document))
    };
    let first = found.into_iter().find(|&id| counts(&snapshot.tree[id]));
    Ok((snapshot, first))
}

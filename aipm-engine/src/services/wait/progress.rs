//! One wait, as its conditions see it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Hwnd, Result, Until};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::platform::Window;
use crate::services::state::Call;
use crate::terminal::{Fingerprint, Places};
use crate::util::sync::lock;
use crate::util::text::joined;

pub(super) struct Wait {
    pub(super) call: Call,
    pub(super) until: Until,
    /// The window that matched first, which the wait stays with.
    pub(super) window: OnceLock<Window>,
    /// Its text, as far as that has been searched.
    pub(super) searched: Mutex<Option<Arc<Fingerprint>>>,
    /// The same for the terminals that have a history, with the `hwnd` that stands for them.
    pub(super) places: Mutex<Option<(Hwnd, Places)>>,
    /// Whether its text is followed there, and not on its screen. `None` until that is known.
    pub(super) has_history: watch::Sender<Option<bool>>,
    /// Set when another condition holds, and the window is to be read one last time.
    pub(super) ending: watch::Sender<bool>,
    /// What the reply says if no condition comes to hold.
    so_far: Mutex<Waited>,
    notes: Mutex<BTreeMap<Subject, String>>,
}

/// What a sentence of the reply's `note` is about. Each has at most one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    /// Why the window is not being read.
    Window,
    /// Why a run may not be the one that was meant.
    Run,
    /// What a read of it left out.
    Unread,
    /// What may have passed between two reads.
    Missed,
    /// What matched before the wait began, and did not count.
    Earlier,
    Command,
    Process,
    File,
}

impl Wait {
    pub(super) fn new(call: Call, until: Until) -> Self {
        let (window, searched, places, has_history, ending, so_far, notes) = Default::default();
        Self { call, until, window, searched, places, has_history, ending, so_far, notes }
    }

    pub(super) fn wants_command_end(&self) -> bool {
        self.until.command_ended == Some(true)
    }

    /// Whether a condition means nothing in any other kind of window.
    pub(super) fn needs_terminal(&self) -> bool {
        self.wants_command_end() || self.until.output_idle.is_some()
    }

    pub(super) fn set_has_history(&self, has_history: bool) {
        self.has_history.send_if_modified(|old| old.replace(has_history) != Some(has_history));
    }

    pub(super) fn has_history(&self) -> Option<bool> {
        *self.has_history.borrow()
    }

    pub(super) fn report(&self, update: impl FnOnce(&mut Waited)) {
        update(&mut lock(&self.so_far));
    }

    pub(super) fn note(&self, subject: Subject, sentence: impl Into<String>) {
        lock(&self.notes).insert(subject, sentence.into());
    }

    pub(super) fn clear_note(&self, subject: Subject) {
        lock(&self.notes).remove(&subject);
    }

    /// Notes why some of the window was not searched, or that all of it was.
    pub(super) fn note_unread(&self, why: Option<&str>) {
        match why {
            Some(why) => self.note(Subject::Unread, format!("Not all was searched: {why}.")),
            None => self.clear_note(Subject::Unread),
        }
    }

    /// Adds what went unseen in the window to the reply for a condition that holds.
    pub(super) fn with_unseen(&self, mut waited: Waited) -> Waited {
        let unseen: Vec<_> =
            lock(&self.notes).range(..=Subject::Earlier).map(|(_, it)| Some(it.clone())).collect();
        waited.note = joined(unseen.into_iter().chain([waited.note]));
        waited.reset = lock(&self.so_far).reset;
        waited
    }

    /// The reply when the time is up: why, and the window and the cursor to go on with.
    pub(super) fn timed_out(&self) -> Waited {
        let mut waited = lock(&self.so_far).clone();
        waited.note = joined(lock(&self.notes).values().cloned().map(Some));
        if let Some(window) = self.window.get() {
            let by_title = self.until.window != Some(window.hwnd.into());
            waited.hwnd = by_title.then_some(window.hwnd);
            let searched = lock(&self.searched).take().filter(|_| self.until.since.is_some());
            let keep = |text| self.call.text_cursors.keep(window.hwnd, Arc::unwrap_or_clone(text));
            waited.cursor = searched.map(keep);
        }
        if let Some((hwnd, places)) = lock(&self.places).take() {
            // The title of a run that has ended may yet pass to the next one.
            let is_over = waited.exit_code.is_some() && self.window.get().is_none();
            waited.hwnd = (self.until.window != Some(hwnd.into()) && !is_over).then_some(hwnd);
            waited.cursor = Some(self.call.terminal_cursors.keep(hwnd, places));
        }
        waited
    }
}

pub(super) fn met(condition: Condition, mut waited: Waited) -> Result<Waited> {
    (waited.satisfied, waited.condition) = (true, Some(condition));
    Ok(waited)
}

/// Returns at the next signal, or after `at_most` for the changes that send none.
pub(super) async fn next_signal<T>(signals: &mut watch::Receiver<T>, at_most: Duration) {
    let _ = timeout(at_most, signals.changed()).await;
}

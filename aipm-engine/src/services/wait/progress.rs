//! One wait, as its conditions see it.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Error, Hwnd, Until};
use tokio::sync::watch;

use crate::platform::Window;
use crate::services::state::Call;
use crate::terminal::{Fingerprint, Places};
use crate::util::{Deadline, joined, lock};

/// For the changes that nothing signals: on some file systems, and in some toolkits.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// From a program's last write to its terminal showing it.
pub(super) const DRAW_DELAY: Duration = Duration::from_millis(100);

pub(super) const NOT_READ: &str = "The window could not be read in time.";
pub(super) const NO_SUCH_TITLE: &str = "No window had that title.";

pub(super) struct Wait {
    pub(super) call: Call,
    pub(super) until: Until,
    /// The window that matched first, which the wait stays with.
    pub(super) window: OnceLock<Window>,
    /// Whether its text is followed in its terminals, and not on its screen. `None` until that is known.
    pub(super) has_history: watch::Sender<Option<bool>>,
    /// Set when another condition holds, and the window is to be read one last time.
    pub(super) ending: watch::Sender<bool>,
    pub(super) progress: Mutex<Progress>,
}

/// What the reply says if no condition comes to hold.
#[derive(Default)]
pub(super) struct Progress {
    /// The window's text, as far as that has been searched.
    pub(super) searched: Option<Arc<Fingerprint>>,
    /// The same for the terminals that have a history, with the `hwnd` that stands for them.
    pub(super) places: Option<(Hwnd, Places)>,
    reply: Waited,
    notes: BTreeMap<Subject, String>,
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
    Permission,
}

impl Wait {
    pub(super) fn new(call: Call, until: Until) -> Self {
        Self {
            call,
            until,
            window: OnceLock::new(),
            has_history: watch::Sender::default(),
            ending: watch::Sender::default(),
            progress: Mutex::default(),
        }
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
        update(&mut lock(&self.progress).reply);
    }

    pub(super) fn note(&self, subject: Subject, sentence: impl Into<String>) {
        lock(&self.progress).notes.insert(subject, sentence.into());
    }

    pub(super) fn clear_note(&self, subject: Subject) {
        lock(&self.progress).notes.remove(&subject);
    }

    /// `what` is "window" or "terminal".
    pub(super) fn note_failed_read(&self, what: &str, error: &Error) {
        let cause = error.message().trim_end_matches('.');
        self.note(Subject::Window, format!("The {what} could not be read: {cause}."));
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
        let Progress { reply, notes, .. } = &*lock(&self.progress);
        let unseen = notes.range(..=Subject::Earlier).map(|(_, note)| Some(note.clone()));
        waited.note = joined(unseen.chain([waited.note]));
        waited.reset = reply.reset;
        waited
    }

    /// The reply when the time is up: why, and the window and the cursor to go on with.
    pub(super) fn timed_out(&self) -> Waited {
        let Progress { searched, places, mut reply, notes } = take(&mut *lock(&self.progress));
        let is_unnamed = |hwnd: Hwnd| self.until.window != Some(hwnd.into());
        reply.note = joined(notes.into_values().map(Some));
        if let Some(&Window { hwnd, .. }) = self.window.get() {
            let keep = |text| self.call.text_cursors.keep(hwnd, Arc::unwrap_or_clone(text));
            reply.hwnd = is_unnamed(hwnd).then_some(hwnd);
            reply.cursor = searched.filter(|_| self.until.since.is_some()).map(keep);
        }
        if let Some((hwnd, places)) = places {
            // The title of a run that has ended may yet pass to the next one.
            let is_over = reply.exit_code.is_some() && self.window.get().is_none();
            reply.hwnd = (is_unnamed(hwnd) && !is_over).then_some(hwnd);
            reply.cursor = Some(self.call.terminal_cursors.keep(hwnd, places));
        }
        reply
    }
}

pub(super) fn met(condition: Condition, mut waited: Waited) -> Waited {
    waited.satisfied = true;
    waited.condition = Some(condition);
    waited
}

/// When a condition is looked at again. It needs no time limit, since the wait drops it at its own.
pub(super) fn at_each<C>(changes: watch::Receiver<C>) -> Deadline<C> {
    Deadline::never().every(POLL_INTERVAL).woken_by(changes)
}

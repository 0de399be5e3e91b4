//! What the threads of a run share: the screen with its history, and the readers that follow it.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::protocol::{About, Report};
use super::screen::{PIECE_BYTES, Screen, Size};
use crate::platform::{Job, Reach};
use crate::util::lock;

/// The longest that the command is held up for a reader that has fallen a whole history behind.
const MAX_STALL: Duration = Duration::from_secs(2);
/// How long after the start a wait that was open by then may take to find the run.
const FIRST_READER_TIMEOUT: Duration = Duration::from_secs(1);

pub(in crate::platform) struct Recorder {
    pub(in crate::platform) about: About,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    screen: Screen,
    version: u64,
    exit_code: Option<i32>,
    is_outlived: bool,
    /// For each reader, the first line that it has yet to get.
    readers: HashMap<u64, u64>,
    next_reader: u64,
    /// Until when every line is kept for a reader that may be on its way.
    expects_reader: Option<Instant>,
}

/// While this lives, the lines after a read are not dropped.
pub(super) struct Reader<'a>(&'a Recorder, u64);

impl Recorder {
    pub(in crate::platform) fn new(about: About, size: Size) -> Self {
        let (version, exit_code, readers, next_reader, expects_reader) = Default::default();
        let state = State {
            screen: Screen::new(size),
            version,
            exit_code,
            is_outlived: false,
            readers,
            next_reader,
            expects_reader,
        };
        Self { about, state: state.into(), changed: Condvar::new() }
    }

    pub(super) fn expect_reader(&self) {
        lock(&self.state).expects_reader = Some(Instant::now() + FIRST_READER_TIMEOUT);
    }

    /// Returns what a terminal would answer. From a pipe, a line feed also returns the carriage.
    pub(in crate::platform) fn record(&self, bytes: &[u8], is_from_pipe: bool) -> String {
        let lines = is_from_pipe.then(|| bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>());
        let translated = lines.map(|lines| lines.join(&b"\r\n"[..]));
        let mut state = lock(&self.state);
        for piece in translated.as_deref().unwrap_or(bytes).chunks(PIECE_BYTES) {
            state.screen.feed(piece);
            state.version += 1;
            state = self.make_room(state);
        }
        self.changed.notify_all();
        state.screen.answers()
    }

    fn make_room<'a>(&self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        while let Some(kept_from) = state.screen.history.excess() {
            let is_needed =
                |state: &mut State| state.readers.values().any(|&line| line < kept_from);
            if let Some(until) = state.expects_reader {
                let left = until.saturating_duration_since(Instant::now());
                state = self.wait_while(state, left, |state| state.expects_reader.is_some());
                state.expects_reader = None;
            }
            if is_needed(&mut state) {
                self.changed.notify_all();
                state = self.wait_while(state, MAX_STALL, is_needed);
                state.readers.retain(|_, line| *line >= kept_from);
            }
            state.screen.history.drop_oldest();
        }
        state
    }

    /// After Enter at a prompt, a command runs, even before the shell has said so.
    pub(in crate::platform) fn note_keys(&self, keys: &[u8]) {
        if keys.contains(&b'\r') {
            self.update(|state| state.screen.job = state.screen.job.and(Some(Job::Running)));
        }
    }

    pub(in crate::platform) fn resize(&self, size: Size) {
        self.update(|state| state.screen.resize(size));
    }

    pub(in crate::platform) fn end(&self, exit_code: i32) {
        self.update(|state| state.exit_code = Some(exit_code));
    }

    /// Notes that a program which the command started goes on, and may print unrecorded.
    #[cfg_attr(windows, expect(dead_code, reason = "there such a program ends with the console"))]
    pub(in crate::platform) fn note_outlived(&self) {
        self.update(|state| state.is_outlived = true);
    }

    pub(in crate::platform) fn undoing_modes(&self) -> String {
        lock(&self.state).screen.undoing_modes()
    }

    /// The report, the history that goes with it, and the reader's hold on what follows.
    pub(super) fn read(&self, reach: Reach) -> (Report, Vec<Arc<str>>, Reader<'_>) {
        let mut state = lock(&self.state);
        let (reader, end) = (state.next_reader, state.screen.history.end());
        state.next_reader += 1;
        let line = match reach {
            Reach::Screen => end,
            Reach::Line(line) => {
                state.readers.insert(reader, end);
                state.expects_reader = None;
                line
            }
        };
        self.changed.notify_all();
        let (first, history) = state.screen.history.from(line);
        let (screen, cover) = state.screen.lines();
        let report = Report {
            about: self.about.clone(),
            version: state.version,
            first,
            cleared: state.screen.cleared,
            has_dropped: state.screen.history.first() > state.screen.cleared,
            history_bytes: history.iter().map(|block| block.len()).sum(),
            screen,
            cover,
            application_keys: state.screen.has_application_keys(),
            bracketed_paste: state.screen.has_bracketed_paste(),
            job: state.exit_code.map(|code| Job::Exited(Some(code))).or(state.screen.job),
            is_outlived: state.is_outlived,
        };
        (report, history, Reader(self, reader))
    }

    /// Says whether the version has become another within the time.
    pub(super) fn changes_from(&self, version: u64, limit: Duration) -> bool {
        self.wait_while(lock(&self.state), limit, |state| state.version == version).version
            != version
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        state.version += 1;
        self.changed.notify_all();
    }

    fn wait_while<'a>(
        &self,
        state: MutexGuard<'a, State>,
        limit: Duration,
        condition: impl FnMut(&mut State) -> bool,
    ) -> MutexGuard<'a, State> {
        self.changed
            .wait_timeout_while(state, limit, condition)
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).readers.remove(&self.1);
        self.0.changed.notify_all();
    }
}

//! What agents are doing, as the engine's records show it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::store::latest::{self, Marks, Outcome, PastAction};
use crate::store::waiting;

/// A request takes milliseconds, which nobody would see.
const SHOWN_FOR: Duration = Duration::from_secs(3);
/// An action that has had no outcome for longer died with its engine.
const LONGEST_ACTION: SignedDuration = SignedDuration::from_secs(40);
/// How long this process may have taken to start.
const START_TIME: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Status {
    Idle,
    Reading,
    Acting,
    Paused,
}

impl Status {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Idle => "aipm: agents are idle",
            Self::Reading => "aipm: an agent is reading",
            Self::Acting => "aipm: an agent is acting",
            Self::Paused => "aipm: paused",
        }
    }
}

pub(super) struct Activity {
    dir: PathBuf,
    marks: Marks,
    actions: Vec<PastAction>,
    last_read: Option<Instant>,
    last_acted: Option<Instant>,
}

impl Activity {
    pub(super) fn new(dir: &Path) -> Self {
        let (marks, actions) = (latest::marks(dir), latest::actions(dir));
        Self { dir: dir.to_owned(), marks, actions, last_read: None, last_acted: None }
    }

    /// Gives the actions since the last look.
    pub(super) fn look(&mut self) -> Vec<PastAction> {
        let (marks, mut new) = (latest::marks(&self.dir), Vec::new());
        if marks.requests != self.marks.requests || waiting::any_open(&self.dir) {
            self.last_read = Some(Instant::now());
        }
        if marks.actions != self.marks.actions {
            let actions = latest::actions(&self.dir);
            // By more than its number, since a new ledger starts again from 1.
            let is_known = |it: &PastAction| {
                self.actions.iter().any(|old| (old.seq, old.at) == (it.seq, it.at))
            };
            new = actions.iter().filter(|it| !is_known(it)).cloned().collect();
            self.actions = actions;
        }
        self.marks = marks;

        let now = Timestamp::now();
        let is_under_way = |it: &PastAction| {
            it.outcome == Outcome::Started && now.duration_since(it.at).abs() < LONGEST_ACTION
        };
        if new.iter().any(|it| it.outcome != Outcome::Denied)
            || self.actions.iter().any(is_under_way)
        {
            self.last_acted = Some(Instant::now());
        }
        new
    }

    /// The actions from just before it began to look.
    pub(super) fn just_now(&self) -> Vec<PastAction> {
        let is_recent =
            |action: &&PastAction| Timestamp::now().duration_since(action.at) < START_TIME;
        self.actions.iter().filter(is_recent).cloned().collect()
    }

    /// Oldest first.
    pub(super) fn actions(&self) -> &[PastAction] {
        &self.actions
    }

    pub(super) fn status(&self) -> Status {
        let is_recent = |at: Option<Instant>| at.is_some_and(|at| at.elapsed() < SHOWN_FOR);
        match (is_recent(self.last_acted), is_recent(self.last_read)) {
            (true, _) => Status::Acting,
            (false, true) => Status::Reading,
            (false, false) => Status::Idle,
        }
    }
}

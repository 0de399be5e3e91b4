//! What `aipm run` and the engine say to each other, over sockets in the data folder.
//!
//! A connection carries one line of JSON, and the answer is another. The history follows a [`Report`]
//! as plain text.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aipm_client::{Hwnd, Pid};
use serde::{Deserialize, Serialize};

use crate::platform::{Job, Reach, Transcript};

/// More than a history and a screen can be.
pub(super) const MAX_MESSAGE_BYTES: u64 = 16 << 20;

pub(super) fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("terminals")
}

/// Where a run listens. The engine does so at [`engine_socket`].
pub(super) fn run_socket(folder: &Path, run: Pid) -> PathBuf {
    folder.join(run.to_string())
}

/// A run connects here as it starts, and says nothing. As it ends, it sends its last [`Report`].
pub(super) fn engine_socket(folder: &Path) -> PathBuf {
    folder.join("engine")
}

/// From the engine to a run.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Question {
    /// Answered with a [`Report`]. Later lines are kept for as long as the connection stays open.
    Read(Reach),
    /// Answered when the report would have another version, or after a while.
    Changed { version: u64 },
    /// Answered with whether the command's terminal took the keys.
    Press { bytes: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) about: About,
    pub(super) version: u64,
    /// The numbers of the first line that follows, and of the first that has not been cleared.
    pub(super) first: u64,
    pub(super) cleared: u64,
    pub(super) has_dropped: bool,
    pub(super) history_bytes: usize,
    pub(super) screen: Vec<String>,
    pub(super) cover: Option<Vec<String>>,
    pub(super) application_keys: bool,
    #[serde(default)]
    pub(super) bracketed_paste: bool,
    pub(super) job: Option<Job>,
    pub(super) is_outlived: bool,
}

/// What stays the same throughout a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::platform) struct About {
    pub(in crate::platform) pid: Pid,
    pub(in crate::platform) leader: Pid,
    pub(in crate::platform) title: String,
    pub(in crate::platform) started: SystemTime,
    /// Whether the run has a terminal itself.
    pub(in crate::platform) is_attended: bool,
    pub(in crate::platform) takes_keys: bool,
    /// The window of that terminal, where a run can tell.
    pub(in crate::platform) window: Option<Hwnd>,
}

impl Report {
    pub(super) fn transcript(&self, history: &str, reach: Reach) -> Transcript {
        let skipped = match reach {
            Reach::Screen => usize::MAX,
            Reach::Line(line) => line.saturating_sub(self.first) as usize,
        };
        let mut all = history.lines();
        let first = self.first + all.by_ref().take(skipped).count() as u64;
        let mut lines: Vec<_> = all.map(str::to_owned).collect();
        let screen = lines.len();
        lines.extend_from_slice(&self.screen);
        Transcript {
            lines,
            screen,
            cleared: screen.min(self.cleared.saturating_sub(first) as usize),
            cover: self.cover.clone(),
            hides_covers: false,
            first: Some(first),
            has_dropped: self.has_dropped,
            job: self.job,
            is_outlived: self.is_outlived,
        }
    }
}

//! What has happened lately, for another process than the engine. It only reads.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use aipm_client::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::db::Db;
use super::folder;
use super::journal::Lines;
use super::ledger::Ledger;
use super::part::Part;

/// About 80 actions.
const TAIL_BYTES: u64 = 32 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// It is under way, or its engine died.
    Started,
    Succeeded,
    Failed,
    Cancelled,
    Denied,
    /// An agent did it by other means.
    Reported,
    /// It only looked, or failed before it could be started.
    Step,
}

/// An entry of the ledger, with how it ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PastAction {
    pub(crate) seq: u64,
    pub(crate) at: Timestamp,
    #[serde(rename = "event")]
    pub(crate) outcome: Outcome,
    #[serde(default)]
    pub(crate) action: String,
    #[serde(default)]
    pub(super) agent: String,
    pub(crate) app: Option<String>,
    pub(super) role: Option<String>,
    pub(crate) name: Option<String>,
    pub(super) reason: Option<String>,
    /// Set on the entries that only say how an earlier one ended.
    #[serde(skip_serializing)]
    of: Option<u64>,
}

/// Each differs after anything was added to that record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    pub(crate) actions: Option<(u64, SystemTime)>,
    pub(crate) requests: Option<(u64, SystemTime)>,
}

pub(crate) fn marks(dir: &Path) -> Marks {
    let mark = |path: &Path| fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?))).ok();
    Marks {
        actions: mark(&dir.join(Ledger::PATH)),
        requests: mark(&dir.join(Db::PATH).join("queries.jsonl")),
    }
}

/// The latest actions that the engine was asked for, oldest first. A ledger that cannot be read has none.
pub(crate) fn actions(dir: &Path) -> Vec<PastAction> {
    let mut actions = entries(dir, TAIL_BYTES).unwrap_or_default();
    actions.retain(|it| !matches!(it.outcome, Outcome::Reported | Outcome::Step));
    actions
}

/// Those in the last bytes of the ledger.
pub(super) fn entries(dir: &Path, bytes: u64) -> Result<Vec<PastAction>> {
    let (path, mut actions) = (dir.join(Ledger::PATH), Vec::<PastAction>::new());
    let lines = Lines::read(&path, bytes).map_err(|error| folder::failure(&path, &error))?;
    for entry in lines.records::<PastAction>() {
        if entry.of.is_none() {
            actions.push(entry);
        } else if let Some(started) = actions.iter_mut().rfind(|it| Some(it.seq) == entry.of) {
            (started.outcome, started.reason) = (entry.outcome, entry.reason);
        }
    }
    Ok(actions)
}

//! What has happened lately, for another process than the engine. It only reads.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::Deserialize;

use super::db::Db;
use super::journal::Lines;
use super::ledger::Ledger;
use super::part::Part;

/// About 80 actions.
const TAIL_BYTES: u64 = 32 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// It is under way, or its engine died.
    Started,
    Succeeded,
    Failed,
    Cancelled,
    Denied,
}

/// An action that the engine was asked for. Those that agents only report are left out.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct PastAction {
    pub(crate) seq: u64,
    pub(crate) at: Timestamp,
    #[serde(rename = "event")]
    pub(crate) outcome: Outcome,
    #[serde(default)]
    pub(crate) action: String,
    pub(crate) app: Option<String>,
    pub(crate) name: Option<String>,
    /// Set on the entries that only say how an earlier one ended.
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

/// The end of the ledger, oldest first. A ledger that cannot be read has none.
pub(crate) fn actions(dir: &Path) -> Vec<PastAction> {
    let mut actions = Vec::<PastAction>::new();
    let lines = Lines::read(&dir.join(Ledger::PATH), TAIL_BYTES).unwrap_or_default();
    for entry in lines.records::<PastAction>() {
        if entry.of.is_none() {
            actions.push(entry);
        } else if let Some(started) = actions.iter_mut().rfind(|it| Some(it.seq) == entry.of) {
            started.outcome = entry.outcome;
        }
    }
    actions
}

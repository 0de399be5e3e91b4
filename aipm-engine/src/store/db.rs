//! The `db` folder: four journals of recent records, and the rollup of everything before them.
//!
//! Records are numbered across the journals and the rollup says how far it counts, so a crash at
//! any point neither loses a record nor counts one twice.

use std::path::{Path, PathBuf};
use std::{fs, io};

use aipm_client::api::{AuditEntry, StoreInfo};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::flush::Written;
use super::folder;
use super::journal::{Header, Journal, Lines};
use super::part::{Part, for_reply, now};
use super::totals::{Record, Totals};

const JOURNALS: [&str; 4] = ["queries", "actions", "tasks", "shapes"];
const ROLLUP_FILE: &str = "rollup.json";
/// A journal is folded into the rollup at this size.
const FOLD_AT: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct Db {
    dir: PathBuf,
    journals: Vec<Journal>,
    has_rollup: bool,
    pub(super) totals: Totals,
}

#[derive(Serialize, Deserialize)]
struct Numbered {
    seq: u64,
    at: Timestamp,
    #[serde(flatten)]
    record: Record,
}

#[derive(Serialize, Deserialize)]
struct Rollup<T> {
    #[serde(flatten)]
    header: Header,
    totals: T,
}

impl Part for Db {
    const PATH: &str = "db";

    fn open(dir: &Path) -> io::Result<Self> {
        let rollup = read_rollup(&dir.join(ROLLUP_FILE))?;
        let (has_rollup, mut totals) = (rollup.is_some(), rollup.unwrap_or_default());
        let (mut journals, mut unfolded) = (Vec::new(), Vec::new());
        for name in JOURNALS {
            let (journal, lines) =
                Journal::open(dir.join(format!("{name}.jsonl")), name, u64::MAX)?;
            unfolded
                .extend(lines.records::<Numbered>().rev().take_while(|it| it.seq > totals.through));
            journals.push(journal);
        }
        unfolded.sort_by_key(|numbered| numbered.seq);
        for Numbered { seq, record, .. } in unfolded {
            totals.add(seq, record);
        }
        Ok(Self { dir: dir.into(), journals, has_rollup, totals })
    }

    fn is_untouched(&self) -> bool {
        self.journals.iter().all(Journal::is_untouched)
            && self.dir.join(ROLLUP_FILE).exists() == self.has_rollup
    }
}

impl Db {
    /// `None` if the record said nothing new.
    pub(super) fn add(&mut self, record: Record) -> io::Result<Option<Written>> {
        if self.totals.already_knows(&record) {
            return Ok(None);
        }
        let index = match record {
            Record::Query { .. } => 0,
            Record::Action { .. } => 1,
            Record::Task(_) => 2,
            Record::Shape { .. } => 3,
        };
        if self.journals[index].len() >= FOLD_AT {
            let rollup = Rollup { header: Header::new("rollup"), totals: &self.totals };
            folder::replace(&self.dir.join(ROLLUP_FILE), &serde_json::to_vec(&rollup)?)?;
            self.has_rollup = true;
            self.journals[index].rotate()?;
        }
        let numbered = Numbered { seq: self.totals.through.saturating_add(1), at: now(), record };
        let written = self.journals[index].append(&numbered)?;
        self.totals.add(numbered.seq, numbered.record);
        Ok(Some(written))
    }

    pub(super) fn info(&self) -> StoreInfo {
        let files = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let bytes: u64 = files.filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum();
        make!(StoreInfo { path: self.dir.display().to_string(), bytes })
    }
}

/// The end of the query log, oldest first. It only reads, so an engine may be writing.
pub(crate) fn logged_queries(dir: &Path, limit: usize) -> aipm_client::Result<Vec<AuditEntry>> {
    let mut entries = Vec::new();
    for name in ["queries.old.jsonl", "queries.jsonl"] {
        let path = dir.join(Db::PATH).join(name);
        let lines = Lines::read(&path, u64::MAX).map_err(|error| folder::failure(&path, &error))?;
        for Numbered { at, record, .. } in lines.records() {
            let Record::Query { agent, path, query, status } = record else { continue };
            let request = if query.is_empty() { path } else { format!("{path}?{query}") };
            entries.push(make!(AuditEntry { at: for_reply(at), agent, request, status }));
        }
    }
    Ok(entries.split_off(entries.len().saturating_sub(limit)))
}

fn read_rollup(path: &Path) -> io::Result<Option<Totals>> {
    let Some(json) = folder::if_present(fs::read(path))? else { return Ok(None) };
    Header::check(&json)?;
    if let Ok(Rollup { totals, .. }) = serde_json::from_slice(&json) {
        return Ok(Some(totals));
    }
    tracing::warn!(path = %path.display(), "set a damaged rollup aside");
    fs::rename(path, folder::with_suffix(path, ".torn"))?;
    Ok(None)
}

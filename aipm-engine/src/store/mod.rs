//! What the engine remembers: the ledger, the noticeboard, and what it learns from use.
//!
//! Each part is opened on first use, fails on its own, and notices when the person deletes or
//! edits its files. `docs/aipm/storage.md` has the formats.

mod db;
mod flush;
pub(crate) mod folder;
mod handle;
pub(crate) mod handover;
mod history;
mod ids;
mod jobs;
mod journal;
pub(crate) mod latest;
mod ledger;
mod moving;
mod notes;
mod part;
mod record;
#[cfg(test)]
mod tests;
mod totals;
pub(crate) mod used_secrets;
pub(crate) mod waiting;
mod writer;

pub(crate) use db::logged_queries;
pub(crate) use handle::Store;
pub use history::LogEntry;
pub(crate) use history::history;
pub(crate) use ids::Counter;
pub(crate) use jobs::{Jobs, read_job_file};
pub(crate) use ledger::verify;
pub(crate) use moving::move_old_folder;
pub(crate) use record::{Action, Reason, plain_name};

//! Waiting for files.

use std::path::Path;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Result, Until};
use tokio::time::Instant;

use super::progress::{POLL_INTERVAL, Subject, Wait, at_each, met};
use crate::observer::PathStatus;
use crate::services::state::Call;
use crate::util::paths::absolute;

/// A file that is being written sends a notice for each write.
const MIN_INTERVAL: Duration = Duration::from_millis(25);
/// What browsers and download managers add to the name of a file that is not complete.
const DOWNLOAD_SUFFIXES: [&str; 6] =
    [".part", ".crdownload", ".download", ".opdownload", ".partial", ".aria2"];

pub(super) async fn exists(wait: &Wait, path: &Path) -> Result<Waited> {
    let path = absolute(path)?;
    let mut pace = at_each(wait.call.observer.files.changes());
    loop {
        let path = path.clone();
        let status = wait.call.off_thread(move |call| call.observer.files.watch(&path)).await?;
        if status.metadata.is_some() {
            return Ok(met(Condition::FileExists, make!(Waited { size: status.size() })));
        }
        pace.pause().await;
    }
}

/// Stillness counts only while it was watched, which may have begun with an earlier call.
pub(super) async fn stable(wait: &Wait, path: &Path) -> Result<Waited> {
    let long_enough = wait.until.stable_for.unwrap_or(Until::DEFAULT_STABLE_FOR);
    let path = absolute(path)?;
    let mut pace = at_each(wait.call.observer.files.changes());
    wait.note(Subject::File, "The path could not be examined in time.");
    loop {
        let (path, began) = (path.clone(), Instant::now());
        let look = move |call: &Call| look_at(call, &path, long_enough);
        let (status, obstacle) = wait.call.off_thread(look).await?;
        let size = status.size();
        let Some(obstacle) = obstacle else {
            let note = status.is_partial.then(|| "Some subfolders could not be read.".to_owned());
            return Ok(met(Condition::FileStable, make!(Waited { size, note })));
        };
        wait.report(|waited| waited.size = size);
        wait.note(Subject::File, obstacle);

        let left = long_enough.checked_sub(status.unchanged_for).unwrap_or(POLL_INTERVAL);
        // Walking a large folder takes at most a fifth of the time.
        let rest = MIN_INTERVAL.min(left).max(began.elapsed() * 4);
        let rest = if status.metadata.is_some() { rest } else { Duration::ZERO };
        pace.pause_between(rest, left.min(rest + POLL_INTERVAL)).await;
    }
}

/// The path as it is now, and why it is not stable, unless it is. It blocks.
fn look_at(call: &Call, path: &Path, needed: Duration) -> Result<(PathStatus, Option<String>)> {
    let look = || call.observer.files.watch_below(path);
    let unrest = |status: &PathStatus| {
        let (seen, needed_s) = (status.unchanged_for.as_secs(), needed.as_secs());
        match status.metadata {
            None => Some(download_of(path).unwrap_or_else(|| "Nothing is at the path.".to_owned())),
            Some(_) if status.unchanged_for >= needed => None,
            Some(_) => Some(format!("It was seen unchanged for only {seen} of {needed_s} s.")),
        }
    };
    let status = look()?;
    let obstacle = unrest(&status).or_else(|| download_of(path)).or_else(|| writer_of(call, path));
    if obstacle.is_some() {
        return Ok((status, obstacle));
    }
    // A writer may have written once more before it left.
    let status = look()?;
    let obstacle = unrest(&status);
    Ok((status, obstacle))
}

/// Names the unfinished download that will become this file.
fn download_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let mut names = entries.map(|entry| entry.file_name());
    let twin = names.find(|other| is_download_of(&name, &other.to_string_lossy()))?;
    Some(format!("Its download is not finished: {twin:?} exists."))
}

fn is_download_of(name: &str, other: &str) -> bool {
    // Firefox also puts eight random characters before the extension: `a.Xy3-k9Qz.tar.gz.part`.
    let has_random_part = |other: &str| {
        other.match_indices('.').any(|(at, _)| {
            let rest = other.get(at + 9..).filter(|rest| rest.is_empty() || rest.starts_with('.'));
            rest.is_some_and(|rest| name.strip_prefix(&other[..at]) == Some(rest))
        })
    };
    DOWNLOAD_SUFFIXES.iter().any(|&suffix| {
        let stem = other.strip_suffix(suffix);
        stem.is_some_and(|stem| stem == name || suffix == ".part" && has_random_part(stem))
    })
}

/// Names the process that has the file, or a file below the folder, open for writing.
fn writer_of(call: &Call, path: &Path) -> Option<String> {
    let (pid, file) = call.desktop.platform.processes.writer_below(path)?;
    let writer = call.visible_process(pid).map(|it| format!("{:?} (pid {pid})", it.name()));
    let writer = writer.unwrap_or_else(|| "A process".to_owned());
    Some(format!("{writer} has {:?} open for writing.", file.file_name().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_is_known_by_its_twin() {
        for twin in ["a.tar.gz.part", "a.tar.gz.crdownload", "a.Xy3-k9Qz.tar.gz.part"] {
            assert!(is_download_of("a.tar.gz", twin), "{twin}");
        }
        for other in ["a.tar.gz", "b.tar.gz.part", "a.v2.tar.gz.part", "a.tar.part", "é.part"] {
            assert!(!is_download_of("a.tar.gz", other), "{other}");
        }
    }
}

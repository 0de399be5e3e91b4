//! Whether a file is there, and who writes it.

use std::path::{Path, PathBuf};

use aipm_client::api::{CheckFile, FileStatus, Holder};
use aipm_client::{Error, ErrorKind, Result, Timestamp};

use super::state::Call;

pub(super) async fn check(call: Call, request: CheckFile) -> Result<FileStatus> {
    let path = absolute(&request.path)?;
    call.off_thread(move |call| {
        let Some(metadata) = call.observer.files.watch(&path)?.metadata else {
            return Ok(FileStatus::default());
        };
        let mut status = make!(FileStatus {
            exists: true,
            modified: metadata.modified().ok().map(Timestamp::from)
        });
        if metadata.is_dir() {
            match std::fs::read_dir(&path) {
                Ok(entries) => status.entries = Some(entries.count() as u64),
                Err(error) => status.note = Some(format!("The folder cannot be listed: {error}.")),
            }
        } else {
            let holder = call.desktop.platform.processes.holder_of(&path, &metadata);
            let process = holder.flatten().and_then(|pid| call.visible_process(pid));
            status.size = Some(metadata.len());
            status.locked = holder.map(|holder| holder.is_some());
            status.locked_by = process.map(|it| make!(Holder { pid: it.pid, name: it.name() }));
        }
        Ok(status)
    })
    .await
}

/// The engine's working folder is not the agent's, so a relative path would give a false "not there".
pub(super) fn absolute(path: &Path) -> Result<PathBuf> {
    let path = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    };
    if !path.is_absolute() {
        return Err(Error::new(
            ErrorKind::InvalidParams,
            format!("{path:?} is not an absolute path"),
        )
        .with_next_action("Call again with a path that starts with / or ~/."));
    }
    Ok(path.components().collect())
}

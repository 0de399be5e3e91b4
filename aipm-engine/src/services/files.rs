//! Whether a file is there, and who writes it.

use aipm_client::api::{CheckFile, FileStatus, Holder};
use aipm_client::{Result, Timestamp};

use super::state::Call;
use crate::util::paths::absolute;

pub(crate) async fn check(call: Call, request: CheckFile) -> Result<FileStatus> {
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

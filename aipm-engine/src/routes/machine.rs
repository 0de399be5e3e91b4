//! The machine's load, its taskbar and its files.

use aipm_client::api::*;
use aipm_client::{Result, Timestamp};

use crate::services::{Call, windows};
use crate::util::joined;
use crate::util::paths::absolute;

pub(super) async fn taskbar(call: Call, _: GetTaskbar) -> Result<Taskbar> {
    let mut pinned = call.platform().machine.pinned_apps().await;
    let settings = call.settings();
    // A launcher is named `org.mozilla.Thunderbird` where its program is `thunderbird`.
    pinned.retain(|app| {
        !settings.hides(app) && !app.rsplit('.').take(1).any(|name| settings.hides(name))
    });
    // After that, so that its note also covers a password manager that is only pinned.
    let WindowList { windows, note, .. } = windows::list(call, ListWindows::new()).await?;
    let mut running: Vec<RunningApp> = Vec::new();
    for window in windows {
        let process = window.process.unwrap_or_default();
        match running.iter_mut().find(|app| app.process == process) {
            Some(app) => app.titles.push(window.title),
            None => running.push(make!(RunningApp { process, titles: vec![window.title] })),
        }
    }
    Ok(make!(Taskbar { pinned, running, note }))
}

pub(super) async fn system(call: Call, _: GetSystem) -> Result<System> {
    let platform = call.platform();
    let (mut status, displays) =
        tokio::join!(platform.machine.status(), platform.windows.displays());
    match displays {
        Ok(displays) => status.displays = Some(displays).filter(|all| !all.is_empty()),
        Err(error) => {
            let note = format!("Displays are unknown: {}.", error.message());
            status.note = joined([status.note, Some(note)]);
        }
    }
    Ok(status)
}

pub(super) async fn check_file(call: Call, request: CheckFile) -> Result<FileStatus> {
    let path = absolute(&request.path)?;
    call.off_thread(move |call| {
        let Some(metadata) = call.observer.files.watch(&path)?.metadata else {
            return Ok(FileStatus::default());
        };
        let modified = metadata.modified().ok().map(Timestamp::from);
        let mut status = make!(FileStatus { exists: true, modified });
        if metadata.is_dir() {
            match std::fs::read_dir(&path) {
                Ok(entries) => status.entries = Some(entries.count() as u64),
                Err(error) => status.note = Some(format!("The folder cannot be listed: {error}.")),
            }
        } else {
            let holder = call.platform().processes.holder_of(&path, &metadata);
            let process = holder.flatten().and_then(|pid| call.visible_process(pid));
            status.size = Some(metadata.len());
            status.locked = holder.map(|holder| holder.is_some());
            status.locked_by =
                process.map(|holder| make!(Holder { pid: holder.pid, name: holder.name() }));
        }
        Ok(status)
    })
    .await
}

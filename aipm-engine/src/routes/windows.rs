//! Routes about the desktop as a whole.

use aipm_client::Result;
use aipm_client::api::{
    GetSystem, GetTaskbar, ListWindows, RunningApp, System, Taskbar, WindowList,
};

use crate::desktop::Window;
use crate::prose::joined;
use crate::state::Call;
use crate::window_choice::unanswered_note;
use crate::{pinned, system};

const PARTIAL: &str =
    "This compositor shows only windows that have accessibility, without their places or order.";

pub(super) async fn list(call: Call, _: ListWindows) -> Result<WindowList> {
    let windows = call.windows().await?;
    let notes = [
        windows.partial.then(|| PARTIAL.to_owned()),
        unanswered_note(&windows),
        call.hidden_note(),
    ];
    Ok(make!(WindowList {
        windows: windows.open.iter().map(Window::info).collect::<Vec<_>>(),
        partial: windows.partial,
        note: joined(notes),
    }))
}

pub(super) async fn taskbar(call: Call, _: GetTaskbar) -> Result<Taskbar> {
    let (listed, mut pinned) =
        tokio::join!(list(call.clone(), ListWindows::new()), pinned::pinned_apps());
    let WindowList { windows, note, .. } = listed?;
    let mut running: Vec<RunningApp> = Vec::new();
    for window in windows {
        let process = window.process.unwrap_or_default();
        match running.iter_mut().find(|app| app.process == process) {
            Some(app) => app.titles.push(window.title),
            None => running.push(make!(RunningApp { process, titles: vec![window.title] })),
        }
    }
    let settings = call.settings();
    // A launcher is named `org.keepassxc.KeePassXC` where its program is `keepassxc`.
    pinned.retain(|app| {
        !settings.hides(app) && !app.rsplit('.').take(1).any(|name| settings.hides(name))
    });
    Ok(make!(Taskbar { pinned, running, note }))
}

pub(super) async fn system(call: Call, _: GetSystem) -> Result<System> {
    let (mut status, displays) = tokio::join!(system::status(), call.desktop.displays());
    match displays {
        Ok(displays) => status.displays = displays,
        Err(error) => {
            let note = format!("Displays are unknown: {}.", error.message());
            status.note = joined([status.note, Some(note)]);
        }
    }
    Ok(status)
}

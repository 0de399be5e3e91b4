//! Routes about the desktop as a whole.

use aipm_client::Result;
use aipm_client::api::{
    GetSystem, GetTaskbar, ListWindows, RunningApp, System, Taskbar, WindowInfo, WindowList,
};

use super::state::Call;
use crate::platform::Window;
use crate::util::text::joined;

const PARTIAL: &str =
    "This compositor shows only windows that have accessibility, without their places or order.";

pub(super) async fn list(call: Call, _: ListWindows) -> Result<WindowList> {
    let windows = call.desktop.windows().await?;
    windows.open.iter().for_each(|window| call.desktop.note_shown(window));
    let notes = [
        windows.partial.then(|| PARTIAL.to_owned()),
        windows.unanswered_note(),
        call.settings().hidden_note(),
    ];
    Ok(make!(WindowList {
        windows: windows.open.into_iter().map(info).collect::<Vec<_>>(),
        partial: windows.partial,
        note: joined(notes),
    }))
}

pub(super) fn info(window: Window) -> WindowInfo {
    make!(WindowInfo {
        hwnd: window.hwnd,
        process: window.app().map(str::to_owned),
        pid: window.pid(),
        title: window.title,
        rect: window.rect,
        focused: window.focused,
        minimized: window.minimized,
        maximized: window.maximized,
    })
}

pub(super) async fn taskbar(call: Call, _: GetTaskbar) -> Result<Taskbar> {
    let (listed, mut pinned) = tokio::join!(
        list(call.clone(), ListWindows::new()),
        call.desktop.platform.machine.pinned_apps()
    );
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
    let platform = &call.desktop.platform;
    let (mut status, displays) =
        tokio::join!(platform.machine.status(), platform.windows.displays());
    match displays {
        Ok(displays) => status.displays = displays,
        Err(error) => {
            let note = format!("Displays are unknown: {}.", error.message());
            status.note = joined([status.note, Some(note)]);
        }
    }
    Ok(status)
}

//! Routes about the desktop as a whole.

use aipm_client::api::{
    GetSystem, GetTaskbar, ListWindows, RunningApp, System, Taskbar, WindowInfo, WindowList,
};
use aipm_client::{ErrorKind, Result};

use super::state::Call;
use crate::platform::{Terminal, Window};
use crate::policy::terminal_choice;
use crate::ui::Windows;
use crate::util::text::joined;

const PARTIAL: &str =
    "This desktop shows only windows that have accessibility, and not always their places.";
const MENDS_PARTIAL: &str = "The person can mend that with `aipm setup`.";

pub(crate) async fn list(call: Call, request: ListWindows) -> Result<WindowList> {
    let wants_headless = request.include_headless == Some(true);
    let (windows, no_desktop) = match call.desktop.windows().await {
        Err(error) if wants_headless && error.kind() == ErrorKind::NoDesktop => {
            (Windows::default(), Some("There is no desktop.".to_owned()))
        }
        windows => (windows?, None),
    };
    windows.open.iter().for_each(|window| call.desktop.note_shown(window));
    let (headless, unanswered) = match wants_headless {
        true => terminal_choice::headless(&call.desktop, &call.settings_files, &windows).await,
        false => Default::default(),
    };
    let headless: Vec<_> = headless.iter().map(|it| headless_info(it, &windows)).collect();
    let can_be_mended = call.desktop.platform.windows.is_partial().await;
    let notes = [
        no_desktop,
        windows.partial.then(|| PARTIAL.to_owned()),
        can_be_mended.then(|| MENDS_PARTIAL.to_owned()),
        windows.unanswered_note(),
        terminal_choice::unanswered_note(unanswered),
        call.settings().hidden_note(),
    ];
    Ok(make!(WindowList {
        windows: windows.open.into_iter().map(info).chain(headless).collect::<Vec<_>>(),
        partial: windows.partial,
        note: joined(notes),
    }))
}

pub(crate) fn info(window: Window) -> WindowInfo {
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

fn headless_info(terminal: &Terminal, windows: &Windows) -> WindowInfo {
    let process = terminal_choice::allowed_as(terminal, windows);
    make!(WindowInfo {
        hwnd: terminal.hwnd,
        title: terminal.title.clone(),
        process,
        headless: true
    })
}

pub(crate) async fn taskbar(call: Call, _: GetTaskbar) -> Result<Taskbar> {
    let mut pinned = call.desktop.platform.machine.pinned_apps().await;
    let settings = call.settings();
    // A launcher is named `org.mozilla.Thunderbird` where its program is `thunderbird`.
    pinned.retain(|app| {
        !settings.hides(app) && !app.rsplit('.').take(1).any(|name| settings.hides(name))
    });
    // After that, so that its note also covers a password manager that is only pinned.
    let WindowList { windows, note, .. } = list(call, ListWindows::new()).await?;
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

pub(crate) async fn system(call: Call, _: GetSystem) -> Result<System> {
    let platform = &call.desktop.platform;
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

//! Listing the windows, and the terminals that have none.

use aipm_client::api::{ListWindows, WindowInfo, WindowList};
use aipm_client::{ErrorKind, Result};

use super::state::Call;
use super::terminals::{Listed, Survey, survey};
use crate::platform::{Terminal, Window};
use crate::policy::terminal_choice::allowed_as;
use crate::ui::Windows;
use crate::util::joined;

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
    let terminals = if wants_headless { survey(&call, &windows).await } else { Survey::default() };
    let mut listed: Vec<_> = windows.with_shell().cloned().map(info).collect();
    for Listed { terminal, .. } in terminals.all.into_iter().filter(|listed| listed.is_headless) {
        let process = allowed_as(&terminal, &windows);
        let Terminal { hwnd, title, .. } = terminal;
        listed.push(make!(WindowInfo { hwnd, title, process, headless: true }));
    }
    let can_be_mended = call.desktop.platform.windows.is_partial().await;
    let notes = [
        no_desktop,
        windows.partial.then(|| PARTIAL.to_owned()),
        can_be_mended.then(|| MENDS_PARTIAL.to_owned()),
        windows.unanswered_note(),
        terminals.note,
        call.settings().hidden_note(),
    ];
    Ok(make!(WindowList { windows: listed, partial: windows.partial, note: joined(notes) }))
}

pub(crate) fn info(window: Window) -> WindowInfo {
    make!(WindowInfo {
        hwnd: window.hwnd,
        process: window.app().map(str::to_owned),
        pid: window.pid(),
        title: window.title,
        rect: window.rect.filter(|_| !window.is_shell),
        focused: window.focused,
        minimized: window.minimized,
        other_workspace: window.elsewhere,
        maximized: window.maximized,
    })
}

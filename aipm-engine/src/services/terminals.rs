//! Listing the terminals that have a history.

use aipm_client::api::{ListTerminals, TerminalInfo, TerminalList, TextSource};
use aipm_client::{ErrorKind, Hwnd, Result};

use super::state::Call;
use crate::platform::Terminal;
use crate::policy::terminal_choice::{check_visible, unanswered_note};
use crate::ui::{Windows, terminal_panes};
use crate::util::joined;

/// The terminals that agents may know of.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) all: Vec<Listed>,
    /// Says if some could not be asked.
    pub(super) note: Option<String>,
}

pub(super) struct Listed {
    pub(super) terminal: Terminal,
    /// Whether it has an `hwnd` of its own, and no window stands for it alone.
    pub(super) is_headless: bool,
    shown_in: Vec<Hwnd>,
}

pub(super) async fn survey(call: &Call, windows: &Windows) -> Survey {
    let sources = &call.platform().terminals;
    let ((runs, silent_runs), (panes, silent_servers)) =
        tokio::join!(sources.runs(), sources.tmux_panes());
    let unseen = |terminal| Listed { terminal, is_headless: true, shown_in: Vec::new() };
    let mut all: Vec<_> = runs.into_iter().chain(panes).map(unseen).collect();
    for window in &windows.open {
        let panes = terminal_panes(&call.desktop, window, windows, false).await;
        let shown = panes.unwrap_or_default().shown;
        let is_split = shown.len() > 1;
        for pane in shown.into_iter().filter(|pane| pane.kind != TextSource::Screen) {
            let is_same = |other: &Terminal| (other.hwnd, other.id) == (pane.hwnd, pane.id);
            if let Some(listed) = all.iter_mut().find(|listed| is_same(&listed.terminal)) {
                listed.shown_in.push(window.hwnd);
                listed.is_headless &= is_split;
            } else {
                all.push(Listed {
                    terminal: pane,
                    is_headless: false,
                    shown_in: vec![window.hwnd],
                });
            }
        }
    }
    all.retain(|listed| check_visible(&call.settings_files, &listed.terminal).is_ok());
    Survey { all, note: unanswered_note(silent_runs + silent_servers) }
}

pub(crate) async fn list(call: Call, _: ListTerminals) -> Result<TerminalList> {
    let windows = match call.desktop.windows().await {
        Err(error) if error.kind() == ErrorKind::NoDesktop => Windows::default(),
        windows => windows?,
    };
    let info = |Listed { terminal, shown_in: windows, .. }| {
        let Terminal { hwnd, kind: source, title, ended, .. } = terminal;
        make!(TerminalInfo { hwnd, source, title, windows, ended: ended.is_some() })
    };
    let Survey { all, note } = survey(&call, &windows).await;
    let terminals: Vec<_> = all.into_iter().map(info).collect();
    Ok(make!(TerminalList { terminals, note: joined([note, call.settings().hidden_note()]) }))
}

//! Listing the terminals that have a history.

use aipm_client::api::{ListTerminals, TerminalInfo, TerminalList, TextSource};
use aipm_client::{ErrorKind, Result};

use super::state::Call;
use crate::platform::Terminal;
use crate::policy::terminal_choice::{check_visible, unanswered_note};
use crate::ui::{Windows, terminal_panes};
use crate::util::text::joined;

pub(crate) async fn list(call: Call, _: ListTerminals) -> Result<TerminalList> {
    let windows = match call.desktop.windows().await {
        Err(error) if error.kind() == ErrorKind::NoDesktop => Windows::default(),
        windows => windows?,
    };
    let sources = &call.desktop.platform.terminals;
    let ((runs, silent_runs), (panes, silent_servers)) =
        tokio::join!(sources.runs(), sources.tmux_panes());
    let mut all: Vec<_> = runs.into_iter().chain(panes).map(|it| (it, Vec::new())).collect();
    for window in &windows.open {
        let shown =
            terminal_panes(&call.desktop, window, &windows, false).await.unwrap_or_default().shown;
        for pane in shown.into_iter().filter(|it| it.kind != TextSource::Screen) {
            let is_it = |it: &Terminal| (it.hwnd, it.id) == (pane.hwnd, pane.id);
            match all.iter_mut().find(|(it, _)| is_it(it)) {
                Some((_, shown_in)) => shown_in.push(window.hwnd),
                None => all.push((pane, vec![window.hwnd])),
            }
        }
    }
    all.retain(|(it, _)| check_visible(&call.settings_files, it).is_ok());
    let info = |(it, windows): (Terminal, Vec<_>)| {
        make!(TerminalInfo {
            hwnd: it.hwnd,
            source: it.kind,
            ended: it.has_ended(),
            title: it.title,
            windows
        })
    };
    Ok(make!(TerminalList {
        terminals: all.into_iter().map(info).collect::<Vec<_>>(),
        note: joined([
            unanswered_note(silent_runs + silent_servers),
            call.settings().hidden_note()
        ]),
    }))
}

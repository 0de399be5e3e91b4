//! Finding the window or the terminal for a handle.

use crate::api::{Candidate, TerminalInfo, TextSource, WindowInfo};
use crate::naming::Title;
use crate::{Client, Error, ErrorKind, Remedy, Result, Window};

/// One look. `WindowNotFound` and `NoDesktop` mean that there is none so far.
pub(super) async fn find(client: &Client, wanted: &Window) -> Result<WindowInfo> {
    let (windows, missing) = match client.list_windows().await {
        Ok(list) => (list.windows, not_found(wanted, list.note)),
        Err(error) if error.kind() == ErrorKind::NoDesktop => (Vec::new(), error),
        Err(error) => return Err(error),
    };
    let fitting = |mut all: Vec<(Kind, WindowInfo)>| {
        match wanted {
            Window::Hwnd(hwnd) => all.retain(|(_, window)| window.hwnd == *hwnd),
            Window::Titled(text) => all = Title::new(text).choose(all, |(_, window)| &window.title),
        }
        all
    };
    let mut found = fitting(windows.into_iter().map(|window| (Kind::Window, window)).collect());
    let is_certain = found.first().is_some_and(|(_, window)| match wanted {
        Window::Hwnd(_) => true,
        Window::Titled(text) => Title::new(text).is_all_of(&window.title),
    });
    if !is_certain {
        let terminals = client.terminals().await?.into_iter().filter_map(as_window);
        let (panes, runs): (Vec<_>, _) = terminals.partition(|(kind, _)| *kind == Kind::Pane);
        found = fitting([found, runs].concat());
        // The titles of tmux's panes are made up, so they come last.
        if found.is_empty() {
            found = fitting(panes);
        }
    }
    let Some(best) = found.iter().map(|(kind, _)| *kind).max() else { return Err(missing) };
    found.retain(|(kind, _)| *kind == best);
    // Of the runs that have ended, the latest comes first.
    if found.len() == 1 || best == Kind::EndedRun {
        return Ok(found.swap_remove(0).1);
    }
    let candidate = |(_, WindowInfo { hwnd, title, rect, .. })| Candidate {
        hwnd: Some(hwnd),
        title: Some(title),
        rect,
        ..Candidate::default()
    };
    let message = format!("{} windows have {}", found.len(), describe(wanted));
    Err(Error::new(ErrorKind::Ambiguous, message)
        .with_next_action("Give more of the title, or the `hwnd` of one of `Error::candidates`.")
        .with_detail("candidates", found.into_iter().map(candidate).collect::<Vec<_>>()))
}

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pane,
    EndedRun,
    Run,
    Window,
}

fn as_window(terminal: TerminalInfo) -> Option<(Kind, WindowInfo)> {
    let TerminalInfo { hwnd, title, source, ended, windows, .. } = terminal;
    let kind = match source? {
        TextSource::Run if ended => Kind::EndedRun,
        TextSource::Run => Kind::Run,
        TextSource::Tmux => Kind::Pane,
        _ => return None,
    };
    Some((kind, WindowInfo { hwnd, title, headless: windows.is_empty(), ..WindowInfo::default() }))
}

fn describe(wanted: &Window) -> String {
    match wanted {
        Window::Hwnd(hwnd) => format!("the hwnd {hwnd}"),
        Window::Titled(text) => format!("a title that contains {text:?}"),
    }
}

fn not_found(wanted: &Window, note: Option<String>) -> Error {
    let message = format!("no window has {}. {}", describe(wanted), note.unwrap_or_default());
    Error::new(ErrorKind::WindowNotFound, message.trim_end())
        .with_remedy(Remedy::ListWindows, "See what is open. Or wait longer with `with_timeout`.")
}

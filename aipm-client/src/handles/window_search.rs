//! Which window or terminal a title means.

use crate::api::{Candidate, TextSource, WindowInfo};
use crate::naming::fold;
use crate::{Client, Error, ErrorKind, Result, Window};

/// One look. `WindowNotFound` and `NoDesktop` mean that there is none so far.
pub(super) async fn find(client: &Client, wanted: &Window) -> Result<WindowInfo> {
    let (windows, missing) = match client.list_windows().await {
        Ok(list) => (list.windows, not_found(wanted, list.note)),
        Err(error) if error.kind() == ErrorKind::NoDesktop => (Vec::new(), error),
        Err(error) => return Err(error),
    };
    let mut ranked = Vec::new();
    for window in windows {
        ranked.extend(fit(wanted, &window).map(|fit| ((true, fit, Kind::Window), window)));
    }
    if ranked.iter().all(|((_, fit, _), _)| *fit != Fit::Whole) {
        for terminal in client.terminals().await? {
            let kind = match (terminal.source, terminal.ended) {
                (Some(TextSource::Run), false) => Kind::Run,
                (Some(TextSource::Run), true) => Kind::EndedRun,
                (Some(TextSource::Tmux), _) => Kind::Pane,
                _ => continue,
            };
            let headless = terminal.windows.is_empty();
            let (hwnd, title) = (terminal.hwnd, terminal.title);
            let info = WindowInfo { hwnd, title, headless, ..WindowInfo::default() };
            // The titles of tmux's panes are made up, so they come last.
            ranked.extend(fit(wanted, &info).map(|fit| ((kind != Kind::Pane, fit, kind), info)));
        }
    }
    let Some(best) = ranked.iter().map(|(rank, _)| *rank).max() else { return Err(missing) };
    ranked.retain(|(rank, _)| *rank == best);
    // Of the runs that have ended, the latest comes first.
    if ranked.len() == 1 || best.2 == Kind::EndedRun {
        return Ok(ranked.swap_remove(0).1);
    }
    let candidate = |(_, WindowInfo { hwnd, title, rect, .. })| Candidate {
        hwnd: Some(hwnd),
        title: Some(title),
        rect,
        ..Candidate::default()
    };
    let message = format!("{} windows have {}", ranked.len(), describe(wanted));
    Err(Error::new(ErrorKind::Ambiguous, message)
        .with_next_action("Give more of the title, or the `hwnd` of one of `Error::candidates`.")
        .with_detail("candidates", ranked.into_iter().map(candidate).collect::<Vec<_>>()))
}

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pane,
    EndedRun,
    Run,
    Window,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Part,
    Whole,
}

fn fit(wanted: &Window, window: &WindowInfo) -> Option<Fit> {
    match wanted {
        Window::Hwnd(hwnd) => (*hwnd == window.hwnd).then_some(Fit::Whole),
        Window::Titled(text) => match (fold(window.title.trim()), fold(text.trim())) {
            (title, text) if title == text => Some(Fit::Whole),
            (title, text) => title.contains(&text).then_some(Fit::Part),
        },
    }
}

fn describe(wanted: &Window) -> String {
    match wanted {
        Window::Hwnd(hwnd) => format!("the hwnd {hwnd}"),
        Window::Titled(text) => format!("a title that contains {text:?}"),
    }
}

fn not_found(wanted: &Window, note: Option<String>) -> Error {
    let message = format!("no window has {}. {}", describe(wanted), note.unwrap_or_default());
    Error::new(ErrorKind::WindowNotFound, message.trim_end()).with_next_action(
        "See what is open with `Client::list_windows`, or wait longer with `Client::with_timeout`.",
    )
}

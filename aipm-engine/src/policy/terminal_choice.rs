//! Which terminals a request means, be that through a window or without one.

use std::cmp::Reverse;

use aipm_client::api::TextSource;
use aipm_client::naming::Title;
use aipm_client::{self as api, Error, ErrorKind, Hwnd, Result};

use super::settings::SettingsFiles;
use super::window_choice::{self, Choice};
use crate::platform::{Owner, Panes, Terminal};
use crate::ui::{Desktop, Rules, Windows, terminal_panes};

#[derive(Debug)]
pub(crate) struct Target {
    pub(crate) hwnd: Hwnd,
    /// `None` for a terminal that was named by itself.
    pub(crate) window: Option<Choice>,
    /// None of them is hidden.
    pub(crate) panes: Panes,
    /// How many fitted equally well.
    pub(crate) fitting: usize,
}

impl Target {
    /// Whether its text comes from somewhere better than its window.
    pub(crate) fn has_history(&self) -> bool {
        self.panes.shown.first().is_some_and(|it| it.kind != TextSource::Screen)
    }

    /// Its terminal, if that can be typed into without the focus.
    pub(crate) fn typeable(&self) -> Option<&Terminal> {
        let is_direct =
            |it: &&Terminal| !matches!(it.kind, TextSource::Konsole | TextSource::Screen);
        self.panes
            .shown
            .first()
            .filter(is_direct)
            .filter(|it| !it.has_ended() || self.window.is_none())
    }
}

/// A window comes first, except that a run's exact title beats a part of a window's.
pub(crate) async fn choose(
    desktop: &Desktop,
    files: &SettingsFiles,
    wanted: &api::Window,
) -> Result<Target> {
    let chosen = window_choice::choose(desktop, &files.latest(), wanted).await;
    let terminals = &desktop.platform.terminals;
    let missing = match (chosen, wanted) {
        (Ok(choice), api::Window::Titled(title))
            if !Title::new(title).is_all_of(&choice.window.title) =>
        {
            let title = Title::new(title);
            let (mut runs, _) = terminals.runs().await;
            runs.retain(|run| title.is_all_of(&run.title) && check_visible(files, run).is_ok());
            return match by_itself(runs) {
                Some(run) => Ok(run),
                None => of_window(desktop, files, choice, false).await,
            };
        }
        (Ok(choice), _) => return of_window(desktop, files, choice, false).await,
        (Err(error), _)
            if matches!(error.kind(), ErrorKind::WindowNotFound | ErrorKind::NoDesktop) =>
        {
            error
        }
        (Err(error), _) => return Err(error),
    };
    if matches!(wanted, api::Window::Hwnd(hwnd) if !Terminal::is_own_hwnd(*hwnd)) {
        return Err(missing);
    }
    let mut unanswered = 0;
    // Asking tmux costs more, and its titles are made up.
    for is_runs in [true, false] {
        let (mut all, silent) =
            if is_runs { terminals.runs().await } else { terminals.tmux_panes().await };
        unanswered += silent;
        if let api::Window::Titled(title) = wanted {
            all.retain(|it| check_visible(files, it).is_ok());
            all = Title::new(title).choose(all, |terminal| &terminal.title);
        } else {
            all.retain(|it| *wanted == it.hwnd.into());
            all.iter().try_for_each(|it| check_visible(files, it))?;
        }
        if let Some(target) = by_itself(all) {
            return Ok(target);
        }
    }
    let Some(note) = unanswered_note(unanswered) else { return Err(missing) };
    match wanted {
        api::Window::Hwnd(_) => Err(Error::new(ErrorKind::AppTimeout, note)),
        _ => Err(Error::new(missing.kind(), format!("{} {note}", missing.message()))
            .with_advice_of(&missing)),
    }
}

pub(crate) async fn of_window(
    desktop: &Desktop,
    files: &SettingsFiles,
    choice: Choice,
    with_screens: bool,
) -> Result<Target> {
    let mut panes = terminal_panes(desktop, &choice.window, &choice.all, with_screens).await?;
    panes.shown.iter().try_for_each(|it| check_visible(files, it))?;
    panes.ended.take_if(|it| check_visible(files, it).is_err());
    Ok(Target { hwnd: choice.window.hwnd, fitting: choice.fitting, window: Some(choice), panes })
}

/// The first of these, or a later run with the same title. Any other that has ended is no rival.
fn by_itself(terminals: Vec<Terminal>) -> Option<Target> {
    let title = &terminals.first()?.title;
    let namesakes = terminals.iter().filter(|it| it.title == *title);
    let first = namesakes.min_by_key(|it| Reverse(it.started))?.clone();
    let fitting = terminals.iter().filter(|it| !it.has_ended() || it.id == first.id).count();
    Some(Target {
        hwnd: first.hwnd,
        window: None,
        fitting,
        panes: Panes { shown: vec![first], ..Panes::default() },
    })
}

pub(crate) fn unanswered_note(count: usize) -> Option<String> {
    let why = "stopped, or of another version";
    (count > 0).then(|| format!("{count} tmux server(s) or run(s) could not be asked: {why}."))
}

/// Refuses if the person hid its source, or any app through which it is shown.
pub(crate) fn check_visible(files: &SettingsFiles, terminal: &Terminal) -> Result<()> {
    let owners = terminal.viewers.iter().flat_map(|it| it.through.iter().chain(&it.app));
    let mut names = owners.filter_map(|owner| files.hidden_as(owner)).chain(terminal.app());
    names.try_for_each(|name| files.latest().check_visible(name))
}

/// The app that shows it in each place. `None` is a place without a window.
pub(super) fn showing_apps<'a>(
    terminal: &'a Terminal,
    windows: &Windows,
) -> Vec<Option<&'a Owner>> {
    let has_window = |it: &&Owner| windows.open.iter().any(|window| window.pid() == Some(it.pid));
    let apps =
        terminal.viewers.iter().map(|it| it.through.iter().find(has_window).or(it.app.as_ref()));
    Some(apps.collect::<Vec<_>>()).filter(|apps| !apps.is_empty()).unwrap_or(vec![None])
}

/// The first name by which the person must allow typing into it.
pub(crate) fn allowed_as(terminal: &Terminal, windows: &Windows) -> Option<String> {
    let shown_by = showing_apps(terminal, windows).into_iter().flatten().next();
    shown_by.map(|owner| owner.app.as_str()).or(terminal.app()).map(str::to_owned)
}

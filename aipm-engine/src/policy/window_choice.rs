//! Which window a request means. A hidden app's is never one.

use aipm_client::api::Candidate;
use aipm_client::naming::Title;
use aipm_client::{self as api, Error, ErrorKind, Hwnd, Result};

use super::settings::Settings;
use crate::platform::{Terminal, Window};
use crate::ui::{AccessibleWindow, Desktop, MAX_CANDIDATES, Windows};
use crate::util::joined;

const REUSED: &str = "The window with that hwnd has closed, and another has been given its hwnd";
const TWIN: &str = "This window has a twin, and was told from it only by the order they opened in.";
const HEADLESS: &str =
    "A terminal without a window can only be read, waited on and sent keys, while it exists.";

#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) window: Window,
    pub(crate) all: Windows,
    /// How many windows fitted equally well.
    pub(super) fitting: usize,
}

/// A window that is ready to be read.
#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) window: AccessibleWindow,
    /// Set, with `note`, when the request could have meant another window.
    pub(crate) hwnd: Option<Hwnd>,
    pub(crate) note: Option<String>,
}

/// Of several that fit, a read takes the topmost and says so.
pub(crate) async fn open(
    desktop: &Desktop,
    wanted: &api::Window,
    choice: Choice,
) -> Result<Reading> {
    let Choice { window, all, fitting } = choice;
    let hwnd = (fitting > 1).then_some(window.hwnd);
    let is_another = matches!(wanted, api::Window::Hwnd(_)) && desktop.has_reused_hwnd(&window);
    desktop.note_shown(&window);
    let window = desktop.open(&window, &all).await?;
    let note = if is_another {
        Some(format!("{REUSED}; this is the new one."))
    } else if window.is_guess {
        Some(TWIN.to_owned())
    } else {
        hwnd.map(|_| format!("{fitting} windows match; this is the topmost."))
    };
    Ok(Reading { window, hwnd, note })
}

/// Of several that fit, an action takes none.
pub(crate) async fn to_act_on(
    desktop: &Desktop,
    settings: &Settings,
    wanted: &api::Window,
) -> Result<Choice> {
    let choice = choose(desktop, settings, wanted).await?;
    if matches!(wanted, api::Window::Hwnd(_)) && desktop.has_reused_hwnd(&choice.window) {
        return Err(Error::new(ErrorKind::WindowNotFound, REUSED));
    }
    if choice.fitting == 1 {
        return Ok(choice);
    }
    let candidate =
        |it: &Window| make!(Candidate { hwnd: it.hwnd, title: it.title.clone(), rect: it.rect });
    let candidates = fitting(wanted, &choice.all).into_iter().take(MAX_CANDIDATES).map(candidate);
    let message = format!("{} windows have that in their title", choice.fitting);
    Err(Error::new(ErrorKind::Ambiguous, message)
        .with_next_action("Call again with the hwnd of one of `candidates`.")
        .with_detail("candidates", candidates.collect::<Vec<_>>()))
}

pub(crate) async fn choose(
    desktop: &Desktop,
    settings: &Settings,
    wanted: &api::Window,
) -> Result<Choice> {
    let all = desktop.windows().await?;
    if let api::Window::Hwnd(hwnd) = wanted
        && let Some(name) = all.hidden_as(*hwnd)
    {
        settings.check_visible(name)?;
    }
    let found = fitting(wanted, &all);
    match found.first() {
        Some(&window) => Ok(Choice { window: window.clone(), fitting: found.len(), all }),
        None => {
            let none = Some("no window matches.".to_owned());
            let is_headless = matches!(wanted, api::Window::Hwnd(it) if Terminal::is_own_hwnd(*it));
            let headless = is_headless.then(|| HEADLESS.to_owned());
            let message = joined([none, headless, settings.hidden_note(), all.unanswered_note()]);
            Err(Error::new(ErrorKind::WindowNotFound, message.unwrap_or_default()))
        }
    }
}

fn fitting<'a>(wanted: &api::Window, all: &'a Windows) -> Vec<&'a Window> {
    match wanted {
        api::Window::Hwnd(hwnd) => all.get(*hwnd).into_iter().collect(),
        api::Window::Titled(text) => {
            let among =
                |windows| Title::new(text).choose(windows, |window: &&Window| &window.title);
            let of_apps = among(all.open.iter().collect());
            if of_apps.is_empty() { among(all.shell.iter().collect()) } else { of_apps }
        }
        _ => Vec::new(),
    }
}

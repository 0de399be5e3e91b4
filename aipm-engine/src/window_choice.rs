//! Which window a request means.

use aipm_client::api::Candidate;
use aipm_client::{self as api, Error, ErrorKind, Hwnd, Result};

use crate::desktop::{Surface, Window, Windows};
use crate::matching::Needle;
use crate::prose::joined;
use crate::state::Call;

pub(crate) const MOST_CANDIDATES: usize = 20;

#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) window: Window,
    pub(crate) all: Windows,
    /// How many windows fitted equally well.
    fitting: usize,
}

/// A window that is ready to be read.
#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) window: Window,
    pub(crate) surface: Surface,
    /// Set, with `note`, when the request could have meant another window.
    pub(crate) doubtful: Option<Hwnd>,
    pub(crate) note: Option<String>,
}

/// Of several that fit, a read takes the topmost and says so.
pub(crate) async fn to_read(call: &Call, wanted: &api::Window) -> Result<Reading> {
    let Choice { window, all, fitting } = choose(call, wanted, call.windows().await?)?;
    let surface = call.desktop.surface(&window, &all).await?;
    let note = match (fitting, surface.guessed) {
        (_, true) => Some(
            "This window has a twin, and was told from it only by the order they opened in."
                .to_owned(),
        ),
        (2.., _) => Some(format!("{fitting} windows match; this is the topmost.")),
        _ => None,
    };
    Ok(Reading { doubtful: (fitting > 1).then_some(window.hwnd), window, surface, note })
}

/// Of several that fit, an action takes none.
pub(crate) async fn to_act_on(call: &Call, wanted: &api::Window) -> Result<Choice> {
    let choice = choose(call, wanted, call.windows().await?)?;
    if choice.fitting > 1 {
        let candidate = |it: &Window| {
            make!(Candidate { hwnd: it.hwnd, title: it.title.clone(), rect: it.rect })
        };
        let candidates: Vec<_> =
            fitting(wanted, &choice.all).into_iter().take(MOST_CANDIDATES).map(candidate).collect();
        return Err(Error::new(
            ErrorKind::Ambiguous,
            format!("{} windows have that in their title", choice.fitting),
        )
        .with_next_action("Call again with the hwnd of one of `candidates`.")
        .with_detail("candidates", candidates));
    }
    Ok(choice)
}

pub(crate) fn choose(call: &Call, wanted: &api::Window, all: Windows) -> Result<Choice> {
    if let api::Window::Hwnd(hwnd) = wanted
        && let Some(name) = all.hidden_as(*hwnd)
    {
        call.settings().check_visible(name)?;
    }
    let found = fitting(wanted, &all);
    match found.first() {
        Some(&window) => Ok(Choice { window: window.clone(), fitting: found.len(), all }),
        None => {
            let none = Some("no window matches.".to_owned());
            let message = joined([none, call.hidden_note(), unanswered_note(&all)]);
            Err(Error::new(ErrorKind::WindowNotFound, message.unwrap_or_default()))
        }
    }
}

/// Whether a read failed because its window is no more.
pub(crate) fn is_gone(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::WindowNotFound | ErrorKind::AppExited)
}

pub(crate) fn unanswered_note(windows: &Windows) -> Option<String> {
    let count = windows.unanswered;
    (count > 0).then(|| {
        format!("{count} app(s) did not answer, so their windows may be missing or out of date.")
    })
}

fn fitting<'a>(wanted: &api::Window, all: &'a Windows) -> Vec<&'a Window> {
    match wanted {
        api::Window::Hwnd(hwnd) => all.get(*hwnd).into_iter().collect(),
        api::Window::Titled(text) => {
            Needle::new(text).best(all.open.iter().collect(), |it| &it.title)
        }
        _ => Vec::new(),
    }
}

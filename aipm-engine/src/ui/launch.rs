//! Starting an app, and finding the window that came of it.

use std::ffi::OsStr;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Result};
use tokio::time::Instant;

use crate::model::Role;
use crate::platform::{Document, InstalledApp, Permit, Scope, Window};
use crate::ui::window::{AccessibleWindow, Desktop};
use crate::util::Deadline;

const WINDOW_TIMEOUT: Duration = Duration::from_secs(30);
/// An app that is running already takes over the request, and the new process ends.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(5);
/// A window that cannot be read may be an unmarked splash screen, so another may follow it.
const SPLASH_TIMEOUT: Duration = Duration::from_secs(5);
const INTERVAL: Duration = Duration::from_millis(50);

/// What came of starting an app.
#[derive(Debug)]
pub(crate) struct Launch {
    pub(crate) shown: Shown,
    pub(crate) may_end_with_client: bool,
}

#[derive(Debug)]
pub(crate) enum Shown {
    Opened(Window),
    /// Its window exposes nothing to accessibility.
    Unreadable(Window),
    /// It was running already, and one of its windows got a new title.
    Retitled(Window),
    NoWindow,
}

pub(crate) async fn launch(
    desktop: &Desktop,
    permit: &Permit,
    app: &InstalledApp,
    document: Option<&Document>,
) -> Result<Launch> {
    let before = desktop.windows().await?;
    // Without accessibility the app is still of use.
    let _ = desktop.platform.accessibility.enable().await;
    let spares_person = desktop.turns.person_is_at_work().await;
    let shield =
        || async { spares_person && desktop.turns.shield(permit, None, &before.open).await };
    shield().await;
    let mut started = desktop.platform.launcher.start(permit, app, document).await?;
    let mut deadline = Deadline::after(WINDOW_TIMEOUT).every(INTERVAL);
    let mut unreadable: Option<(Hwnd, Instant)> = None;
    let shown = loop {
        let is_late = deadline.left().is_zero();
        let now = desktop.windows().await?;
        let succeeded = started.succeeded();
        let is_apps = |it: &&Window| {
            it.app() == Some(app.likely_program())
                || it.pid().is_some_and(|pid| started.includes(pid))
                || succeeded == Some(true) && has_taken_over(it, app)
        };
        let opened = now.missing_from(&before).filter(|it| !it.splash).find(is_apps);
        let is_retitled =
            |it: &&Window| before.get(it.hwnd).is_some_and(|old| old.title != it.title);
        let retitled = now.open.iter().filter(is_apps).find(is_retitled);
        let has_file = now.open.iter().filter(is_apps).any(|it| has_in_title(it, document));
        let is_running = now.open.iter().any(|it| is_apps(&it));
        match (opened, succeeded, retitled) {
            (Some(window), ..) => {
                let same = unreadable.filter(|(hwnd, _)| *hwnd == window.hwnd);
                let (_, since) = *unreadable.insert(same.unwrap_or((window.hwnd, Instant::now())));
                match desktop.open(window, &now).await {
                    Ok(opened) if !is_late && may_be_splash(&opened).await => unreadable = None,
                    Ok(_) => break Shown::Opened(as_it_is_now(desktop, window).await?),
                    Err(_) if is_late || since.elapsed() >= SPLASH_TIMEOUT => {
                        break Shown::Unreadable(window.clone());
                    }
                    Err(_) => {}
                }
            }
            (None, Some(false), _) => return Err(failed(app)),
            (None, Some(true), Some(window)) => break Shown::Retitled(window.clone()),
            // Kate's new process hands the file over, and stays until that is closed.
            (None, None, Some(window)) if has_in_title(window, document) => {
                break Shown::Retitled(window.clone());
            }
            _ if is_late => break Shown::NoWindow,
            _ if has_file || succeeded == Some(true) && is_running => {
                deadline = Deadline::after(deadline.left().min(HANDOVER_TIMEOUT)).every(INTERVAL);
            }
            _ => {}
        }
        shield().await;
        deadline.pause().await;
    };
    Ok(Launch { shown, may_end_with_client: started.may_end_with_client() })
}

fn has_in_title(window: &Window, document: Option<&Document>) -> bool {
    let Some(Document::Path(path)) = document else { return false };
    let Some(name) = path.file_name().and_then(OsStr::to_str) else { return false };
    let is_in_name = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let around = window.title.rsplit_once(name);
    around.is_some_and(|(before, after)| {
        !before.ends_with(is_in_name) && !after.starts_with(is_in_name)
    })
}

/// A new window often gets its title and its place a moment after it appears.
async fn as_it_is_now(desktop: &Desktop, window: &Window) -> Result<Window> {
    Ok(desktop.windows().await?.get(window.hwnd).unwrap_or(window).clone())
}

/// Whether a window is of another program that serves the app: `gnome-terminal-server` for
/// `gnome-terminal`, or the `soffice.bin` that was running already for LibreOffice Writer.
fn has_taken_over(window: &Window, app: &InstalledApp) -> bool {
    let suffix = window.app().and_then(|it| it.strip_prefix(app.likely_program()));
    let before_name = window.title.strip_suffix(&app.name);
    suffix.is_some_and(|it| it.starts_with(['-', '.']))
        || before_name.is_some_and(|it| it.ends_with(" - ") || it.ends_with(" — "))
}

/// On Wayland nothing marks a splash screen as one. An app that is still loading may not answer.
async fn may_be_splash(window: &AccessibleWindow) -> bool {
    // This spares a browser its first read, which takes long.
    if window.frame().await.is_ok_and(|frame| frame.traits.resizable) {
        return false;
    }
    let Ok(snapshot) = window.snapshot(Scope::Window).await else { return true };
    let roles = || snapshot.tree.elements().map(|element| element.role);
    roles().any(|role| role == Role::ProgressBar) && !roles().any(Role::is_control)
}

fn failed(app: &InstalledApp) -> Error {
    let message = format!("{:?} ended with an error before it showed a window", app.id);
    Error::new(ErrorKind::LaunchFailed, message).with_next_action("Ask the person to start it.")
}

//! The clipboard: a selection on X11 and through GNOME's Xwayland, and elsewhere the data-control
//! protocol.

mod data_control;
mod formats;
mod x11;

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use desktop_session::{Session, WindowSystemKind};
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::timeout;
use tracing::instrument;

use self::formats::{Choose, Contents, MAX_BYTES};
use super::desktop::{Connection, Desktop};
use super::errors::{DISPLAY_TIMEOUT, unsupported};
use crate::platform::clipboard::{Clipboard, ClipboardLoan, OfferCheck};
use crate::platform::{Owner, Permit};
use crate::util::blocking;

/// How long Mutter is given to fetch a new clipboard's contents, once it has asked for the formats.
const FETCH_TIMEOUT: Duration = Duration::from_millis(200);

/// Held while the clipboard is lent, until it has been put back.
static TURN: Mutex<()> = Mutex::const_new(());

#[derive(Debug)]
pub(super) struct DesktopClipboard {
    desktop: Arc<Desktop>,
    holding: Holding,
}

/// Each thread that answers for the contents has a clone, so the count tells whether one does.
type Holding = Arc<()>;

#[async_trait]
impl Clipboard for DesktopClipboard {
    #[instrument(level = "debug", name = "read_clipboard", skip_all)]
    async fn read(&self, _permit: &Permit, check: OfferCheck) -> Result<Option<String>> {
        let choose = move |offered: &[String], owner| match formats::best_for_text(offered) {
            Some(format) => check(&formats::describe(offered, owner)).map(|()| vec![format.into()]),
            None => Ok(Vec::new()),
        };
        let (route, _turn) = (self.route().await?, TURN.lock().await);
        let text = with_timeout(move || route.read(&choose)).await?.pop();
        Ok(text.map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned()))
    }

    #[instrument(level = "debug", name = "write_clipboard", skip_all)]
    async fn write(&self, _permit: &Permit, text: String) -> Result<()> {
        let (route, _turn) = (self.route().await?, TURN.lock().await);
        let holding = self.holding.clone();
        with_timeout(move || route.write(formats::of_text(&text), holding)).await
    }

    #[instrument(level = "debug", name = "lend_clipboard", skip_all)]
    async fn lend(&self, _permit: &Permit, text: String) -> Result<Box<dyn ClipboardLoan>> {
        let (route, turn) = (self.route().await?, TURN.lock().await);
        let holding = self.holding.clone();
        with_timeout(move || {
            let loan = Loan(Some((route.clone(), route.save()?, holding.clone(), turn)));
            route.write(formats::of_text(&text), holding).map(|()| Box::new(loan) as _)
        })
        .await
    }

    fn is_held(&self) -> bool {
        Arc::strong_count(&self.holding) > 1
    }

    #[instrument(level = "debug", name = "take_over_clipboard", skip_all)]
    async fn take_over(&self) -> Result<()> {
        let (route, _turn) = (self.route().await?, TURN.lock().await);
        let holding = self.holding.clone();
        with_timeout(move || route.write(route.save()?, holding)).await
    }
}

impl DesktopClipboard {
    pub(super) fn new(desktop: Arc<Desktop>) -> Self {
        Self { desktop, holding: Holding::default() }
    }

    async fn route(&self) -> Result<Route> {
        let Connection { session, server } = self.desktop.connection().await?;
        Ok(match server.map(|it| it.kind()) {
            Some(WindowSystemKind::Gnome) => {
                let missing = || unsupported("use the clipboard without Xwayland");
                Route::Xwayland(session.xwayland().ok_or_else(missing)?)
            }
            _ if session.x11_display().is_some() => Route::X11(session),
            _ => Route::DataControl(session),
        })
    }
}

/// Its calls block.
#[derive(Clone)]
enum Route {
    X11(Arc<Session>),
    /// Mutter keeps this in step with the clipboard of Wayland apps.
    Xwayland(Session),
    DataControl(Arc<Session>),
}

impl Route {
    fn read(&self, choose: Choose<'_>) -> Result<Contents> {
        match self {
            Self::X11(session) => x11::read(session, choose),
            // The shell stands in for every Wayland app.
            Self::Xwayland(session) => x11::read(session, &|offered, _| choose(offered, None)),
            Self::DataControl(session) => data_control::read(session, choose),
        }
    }

    fn write(&self, contents: Contents, holding: Holding) -> Result<()> {
        match self {
            Self::X11(session) => x11::write(session, contents, holding).map(drop),
            Self::DataControl(session) => data_control::write(session, contents, holding),
            Self::Xwayland(session) => {
                let answers = x11::write(session, contents, holding)?;
                answers.recv_timeout(DISPLAY_TIMEOUT).map_err(|_| unanswered())?;
                _ = answers.recv_timeout(FETCH_TIMEOUT);
                Ok(())
            }
        }
    }

    /// All that the clipboard holds. A secret is not touched: it could be pasted in our text's place.
    fn save(&self) -> Result<Contents> {
        let refusal = |why| {
            let message =
                format!("this text would have to be pasted, but the clipboard holds {why}");
            Error::new(ErrorKind::Unsupported, message).with_next_action(
                "Nothing was typed. Try again later, or ask the person to do this step.",
            )
        };
        let saved = self.read(&|offered, _| {
            let offer = formats::describe(offered, None);
            if offer.is_secret && !offer.is_ours {
                return Err(refusal("a secret"));
            }
            Ok(offered.iter().filter(|it| formats::is_data(it)).cloned().collect())
        })?;
        let is_whole = saved.iter().all(|(_, bytes)| bytes.len() < MAX_BYTES);
        is_whole.then_some(saved).ok_or_else(|| refusal("more than could be put back"))
    }
}

struct Loan(Option<(Route, Contents, Holding, MutexGuard<'static, ()>)>);

#[async_trait]
impl ClipboardLoan for Loan {
    async fn take_copy_of(&self, app: Option<Pid>) -> Result<Option<String>> {
        let Some((route, _, holding, _)) = &self.0 else { return Ok(None) };
        let (route, holding) = (route.clone(), holding.clone());
        let if_apps = move |offered: &[String], owner: Option<Owner>| {
            let is_apps = owner.as_ref().is_none_or(|owner| Some(owner.pid) == app);
            let offer = formats::describe(offered, owner);
            let format = formats::best_for_text(offered)
                .filter(|_| is_apps && !offer.is_ours && !offer.is_secret);
            Ok(format.into_iter().map(Into::into).collect())
        };
        with_timeout(move || {
            let Some((_, bytes)) = route.read(&if_apps)?.pop() else { return Ok(None) };
            route.write(formats::of_text(" "), holding)?;
            Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
        })
        .await
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some((route, saved, holding, turn)) = self.0.take() else { return };
        std::thread::spawn(move || {
            // The person may have copied something since.
            let if_ours = |offered: &[String], _| {
                let format = formats::best_for_text(offered)
                    .filter(|_| formats::describe(offered, None).is_ours);
                Ok(format.into_iter().map(Into::into).collect())
            };
            if route.read(&if_ours).is_ok_and(|ours| !ours.is_empty()) {
                _ = route.write(saved, holding);
            }
            drop(turn);
        });
    }
}

async fn with_timeout<T: Send + 'static>(
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    timeout(DISPLAY_TIMEOUT, blocking(call)).await.unwrap_or_else(|_| Err(unanswered()))
}

fn unanswered() -> Error {
    let message = "the display server, or the app that holds the clipboard, does not answer";
    Error::new(ErrorKind::AppTimeout, message)
}

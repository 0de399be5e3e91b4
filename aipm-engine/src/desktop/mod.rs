//! The adapters to the person's desktop. They know nothing of HTTP, and are all that a port to
//! another system would replace.

mod atspi;
mod diagnosis;
mod input;
pub(crate) mod processes;
mod session;
mod windows;
mod x11;

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::Display;
use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use tokio::sync::{Mutex, watch};

use self::atspi::Bus;
pub(crate) use self::atspi::{Activity, Snapshot, Surface, Target};
pub(crate) use self::diagnosis::{Check, diagnose, variables};
pub(crate) use self::input::{Chord, Hands};
use self::session::Session;
pub(crate) use self::windows::Window;
use self::windows::WindowSystem;
use crate::controls::Settings;
use crate::gate::Permit;
use crate::ids::Counter;
use crate::sync::blocking;

/// The desktop, connected to on first use and again after it was lost.
#[derive(Debug)]
pub(crate) struct Desktop {
    link: Mutex<Option<Link>>,
    bus: Mutex<Option<Arc<Bus>>>,
    /// Held for the length of an action with real input, so that two never interleave.
    input: Arc<Mutex<input::Devices>>,
    changed: watch::Sender<()>,
    ids: Arc<Counter>,
}

#[derive(Clone, Debug)]
struct Link {
    session: Arc<Session>,
    system: Option<Arc<dyn WindowSystem>>,
}

/// The windows at one moment.
#[derive(Debug, Default)]
pub(crate) struct Windows {
    /// Topmost first, without those of hidden apps.
    pub(crate) open: Vec<Window>,
    /// The windows of hidden apps, each with the name that it is hidden by.
    pub(crate) hidden: Vec<(Hwnd, String)>,
    /// Whether they come from the accessibility bus alone.
    pub(crate) partial: bool,
    /// How many apps on the bus did not say which windows they have.
    pub(crate) unanswered: usize,
}

impl Desktop {
    /// `ids` numbers the elements, and the windows that only the accessibility bus knows.
    pub(crate) fn new(ids: Arc<Counter>) -> Self {
        let (link, bus, input, changed) = Default::default();
        Self { link, bus, input, changed, ids }
    }

    /// Signals when a window may have opened, closed, taken the focus or changed its title.
    pub(crate) fn window_changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(crate) async fn windows(&self, settings: &Settings) -> Result<Windows> {
        let mut windows = match self.ask(|system| system.windows()).await? {
            Some(open) => Windows { open, ..Windows::default() },
            None => self.bus().await?.windows(settings).await?,
        };
        windows.open.retain(|window| {
            let name = window.owner.as_ref().and_then(|owner| owner.hidden_as(settings));
            windows.hidden.extend(name.map(|name| (window.hwnd, name.to_owned())));
            name.is_none()
        });
        Ok(windows)
    }

    pub(crate) async fn displays(&self) -> Result<Vec<Display>> {
        self.ask(|system| system.displays()).await?.ok_or_else(|| no_window_system("list displays"))
    }

    /// The accessible side of one of `windows`.
    pub(crate) async fn surface(&self, window: &Window, windows: &Windows) -> Result<Surface> {
        let on_x11 = self.link().await?.system.is_some_and(|system| system.is_x11());
        let list_again = || self.ask(|system| system.windows());
        self.bus().await?.surface(window, &windows.open, on_x11, list_again).await
    }

    /// The window that a click at this point would reach.
    pub(crate) async fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        let found = self.ask(move |system| system.window_at(point)).await?;
        found.ok_or_else(|| no_window_system("tell where windows are"))
    }

    pub(crate) async fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        let focused = self.ask(move |system| system.has_keyboard(window)).await?;
        focused.ok_or_else(|| no_window_system("tell where input would go"))
    }

    pub(crate) async fn activate(&self, permit: &Permit) -> Result<()> {
        let window = permit.window().hwnd;
        let asked = self.ask(move |system| system.activate(window)).await?;
        asked.ok_or_else(|| no_window_system("raise a window"))
    }

    /// The keyboard and the pointer, once no other action has them.
    pub(crate) async fn hands(&self, permit: &Permit) -> Result<Hands> {
        let Link { session, system } = self.link().await?;
        let system = system.ok_or_else(|| no_window_system("make real input"))?;
        Hands::take(self.input.clone().lock_owned().await, session, system, permit.window().hwnd)
            .await
    }

    /// Puts a question to the window system, if there is one.
    async fn ask<T: Send + 'static>(
        &self,
        question: impl Fn(&dyn WindowSystem) -> Result<T> + Copy + Send + 'static,
    ) -> Result<Option<T>> {
        let once = async || {
            let Some(system) = self.link().await?.system else { return Ok(None) };
            in_time(move || question(&*system)).await.map(Some)
        };
        let was_connected = self.link.lock().await.is_some();
        match once().await {
            // The display may have been restarted since the last call.
            Err(error) if was_connected && error.kind() == ErrorKind::NoDesktop => {
                *self.link.lock().await = None;
                once().await
            }
            answer => answer,
        }
    }

    async fn link(&self) -> Result<Link> {
        let mut current = self.link.lock().await;
        if let Some(link) = &*current {
            return Ok(link.clone());
        }
        let session = Arc::new(Session::find().await?);
        let (found, changed) = (session.clone(), self.changed.clone());
        let system = in_time(move || windows::connect(&found, changed)).await?;
        Ok(current.insert(Link { session, system }).clone())
    }

    async fn bus(&self) -> Result<Arc<Bus>> {
        let mut current = self.bus.lock().await;
        if let Some(bus) = current.as_ref().filter(|bus| bus.is_open()) {
            return Ok(bus.clone());
        }
        let session = self.link().await?.session;
        let bus = Bus::connect(&session, self.ids.clone(), self.changed.clone()).await?;
        Ok(current.insert(bus).clone())
    }
}

/// Runs a blocking call to a display server that may be frozen.
async fn in_time<T: Send + 'static>(
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::time::timeout(Duration::from_millis(2500), blocking(call)).await.unwrap_or_else(|_| {
        Err(Error::new(ErrorKind::AppTimeout, "the display server does not answer")
            .with_next_action("Try again later."))
    })
}

fn no_window_system(what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this desktop does not let the engine {what}"))
        .with_next_action(
            "Use ui_invoke, ui_set_value and ui_select_option, or ask the person to do it.",
        )
}

impl Windows {
    /// The name by which this window's app is hidden, if it is.
    pub(crate) fn hidden_as(&self, window: Hwnd) -> Option<&str> {
        self.hidden.iter().find(|(hwnd, _)| *hwnd == window).map(|(_, name)| name.as_str())
    }

    pub(crate) fn get(&self, window: Hwnd) -> Option<&Window> {
        self.open.iter().find(|it| it.hwnd == window)
    }
}

//! The connection to the desktop, made on first use and again after it was lost.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use aipm_client::api::Display;
use aipm_client::{ErrorKind, Hwnd, Pid, Point, Rect, Result};
use async_trait::async_trait;
use desktop_session::{Session, WindowId, WindowSystem as DisplayServer, WindowSystemKind};
use tokio::sync::{Mutex, watch};
use tracing::instrument;

use super::errors::{DISPLAY_TIMEOUT, desktop_error, unsupported, with_display_timeout};
use super::processes::owner;
use crate::platform::Permit;
use crate::platform::windows::{
    Existence, IsHidden, MissingExtension, Window, WindowChange, WindowSystem,
};

#[derive(Default)]
pub(super) struct Desktop {
    /// As it was given. What it lacks is searched for at each connection.
    address: Session,
    is_hidden: Arc<OnceLock<IsHidden>>,
    connection: Mutex<Option<Connection>>,
    pub(super) changed: watch::Sender<()>,
}

#[derive(Clone, Debug)]
pub(super) struct Connection {
    pub(super) session: Arc<Session>,
    /// `None` on a compositor that lists its windows to no one.
    pub(super) server: Option<Arc<DisplayServer>>,
}

impl Desktop {
    pub(super) fn at(address: Session) -> Self {
        Self { address, ..Self::default() }
    }

    pub(super) async fn connection(&self) -> Result<Connection> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = &*current {
            return Ok(connection.clone());
        }
        let (changed, is_hidden) = (self.changed.clone(), self.is_hidden.clone());
        let address = self.address.clone();
        let connect = move || {
            let session = Arc::new(address.discover()?);
            let mut server = DisplayServer::connect(&session, DISPLAY_TIMEOUT)?;
            if let Some(server) = &mut server {
                server.include_shell();
                server.spare_apps(move |pid| {
                    let both = is_hidden.get().zip(owner(Pid(pid)));
                    both.is_some_and(|(is_hidden, app)| is_hidden(&app))
                });
                server.watch(move || changed.send_replace(()))?;
            }
            Ok::<_, desktop_session::Error>(Connection { session, server: server.map(Arc::new) })
        };
        let connection = with_display_timeout(|| connect().map_err(desktop_error)).await?;
        Ok(current.insert(connection).clone())
    }

    /// Puts a question to the display server, if it takes any.
    async fn ask<T: Send + 'static>(
        &self,
        question: impl Fn(&DisplayServer) -> desktop_session::Result<T> + Copy + Send + Sync + 'static,
    ) -> Result<Option<T>> {
        let once = || async {
            let Some(server) = self.connection().await?.server else { return Ok(None) };
            with_display_timeout(move || question(&server).map_err(desktop_error)).await.map(Some)
        };
        let was_connected = self.connection.lock().await.is_some();
        match once().await {
            // The display may have been restarted since the last call.
            Err(error) if was_connected && error.kind() == ErrorKind::NoDesktop => {
                *self.connection.lock().await = None;
                once().await
            }
            answer => answer,
        }
    }
}

#[async_trait]
impl WindowSystem for Desktop {
    async fn name(&self) -> Result<&'static str> {
        // GNOME's list may come from asking apps, and this must call none.
        let check = |server: &DisplayServer| match server.kind() {
            WindowSystemKind::Gnome => server.outputs().map(drop),
            _ => server.windows().map(drop),
        };
        let name = self.ask(move |server| check(server).map(|()| server.kind().name())).await?;
        Ok(name.unwrap_or("the accessibility bus alone, without places or order"))
    }

    #[instrument(level = "debug", name = "list_windows", skip_all)]
    async fn list(&self) -> Result<Option<Vec<Window>>> {
        self.ask(|server| server.windows().map(with_owners)).await
    }

    fn spare_apps(&self, is_hidden: IsHidden) {
        _ = self.is_hidden.set(is_hidden);
    }

    async fn is_partial(&self) -> bool {
        let connection = self.connection.lock().await;
        connection.as_ref().and_then(|it| it.server.as_ref()).is_some_and(|it| it.is_partial())
    }

    async fn missing_extension(&self) -> Result<Option<MissingExtension>> {
        let Connection { session, server } = self.connection().await?;
        if server.is_none_or(|it| it.kind() != WindowSystemKind::Gnome) {
            return Ok(None);
        }
        let state = move || desktop_session::GnomeExtension::state(&session).map_err(desktop_error);
        let state = with_display_timeout(state).await?;
        Ok(state.hindrance().map(|why| MissingExtension {
            why,
            needs_install: state.needs_install(),
            awaits_login: state == desktop_session::GnomeExtension::AwaitsLogin,
        }))
    }

    async fn install_extension(&self) -> Result<()> {
        let session = self.connection().await?.session;
        let unwritable = |error: desktop_session::Error| {
            aipm_client::Error::new(ErrorKind::Storage, error.to_string())
                .with_next_action("Mend that, and run this again.")
        };
        with_display_timeout(move || {
            desktop_session::GnomeExtension::install(&session).map_err(unwritable)
        })
        .await
    }

    async fn has_extension_update(&self) -> Result<bool> {
        let kind = self.connection().await?.server.map(|server| server.kind());
        Ok(kind == Some(WindowSystemKind::Gnome) && desktop_session::GnomeExtension::has_update())
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    #[instrument(level = "debug", skip(self))]
    async fn existence(&self, window: Hwnd) -> Result<Existence> {
        // A window whose place is unknown is listed all the same, and this one is not.
        if self.is_partial().await {
            return Ok(Existence::Gone);
        }
        Ok(match self.ask(move |server| server.placement(WindowId(window.0))).await?.flatten() {
            Some(place) if place.minimized => Existence::Withdrawn,
            Some(_) => Existence::Shown,
            None => Existence::Gone,
        })
    }

    #[instrument(level = "debug", skip_all)]
    async fn displays(&self) -> Result<Vec<Display>> {
        let outputs = self.ask(DisplayServer::outputs).await?;
        let displays = outputs.ok_or_else(|| unsupported("list displays"))?.into_iter().map(|it| {
            let scale = Some(it.scale).filter(|&scale| scale != 1.0);
            make!(Display { name: it.name, rect: rect(it.rect), scale })
        });
        Ok(displays.collect())
    }

    #[instrument(level = "debug", skip_all)]
    async fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        let found = self.ask(move |server| server.window_at(point.x, point.y)).await?;
        Ok(found.ok_or_else(|| unsupported("tell where windows are"))?.map(|id| Hwnd(id.0)))
    }

    async fn popup_owner_at(&self, point: Point) -> Result<Option<Pid>> {
        let owner = self.ask(move |server| server.popup_owner_at(point.x, point.y)).await?;
        Ok(owner.flatten().map(Pid))
    }

    #[instrument(level = "debug", skip(self))]
    async fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        let focused = self.ask(move |server| server.has_keyboard(WindowId(window.0))).await?;
        focused.ok_or_else(|| unsupported("tell where input would go"))
    }

    #[instrument(level = "debug", skip(self, _permit))]
    async fn activate(&self, _permit: &Permit, window: Hwnd) -> Result<()> {
        let asked = self.ask(move |server| server.activate(WindowId(window.0))).await?;
        asked.ok_or_else(|| unsupported("raise a window"))
    }

    #[instrument(level = "debug", name = "change_window", skip(self, _permit))]
    async fn change(&self, _permit: &Permit, window: Hwnd, change: WindowChange) -> Result<()> {
        use desktop_session::WindowChange as Native;
        let change = match change {
            WindowChange::Close => Native::Close,
            WindowChange::Minimize => Native::Minimize,
            WindowChange::Maximize => Native::Maximize,
            WindowChange::Restore => Native::Restore,
            WindowChange::Move(Rect { x, y, w, h }) => {
                Native::Move(desktop_session::Rect { x, y, w, h })
            }
        };
        let asked = self.ask(move |server| server.change(WindowId(window.0), change)).await?;
        asked.ok_or_else(|| unsupported("close or move a window"))
    }
}

impl fmt::Debug for Desktop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Desktop").field("connection", &self.connection).finish_non_exhaustive()
    }
}

/// Owners are looked up each time, since a process can run another program without any event.
fn with_owners(windows: Vec<desktop_session::Window>) -> Vec<Window> {
    let mut owners = HashMap::new();
    let with_owner = |it: desktop_session::Window| Window {
        hwnd: Hwnd(it.id.0),
        title: it.title,
        owner: it.pid.and_then(|pid| owners.entry(pid).or_insert_with(|| owner(Pid(pid))).clone()),
        rect: Some(rect(it.rect)).filter(|rect| rect.w > 0),
        focused: it.focused,
        minimized: it.minimized && !it.elsewhere,
        elsewhere: it.elsewhere,
        maximized: it.maximized,
        splash: it.splash,
        is_shell: it.shell,
        modal_for: it.modal_for.map(|id| Hwnd(id.0)),
        parent: it.parent.map(|id| Hwnd(id.0)),
    };
    windows.into_iter().map(with_owner).collect()
}

pub(super) fn rect(desktop_session::Rect { x, y, w, h }: desktop_session::Rect) -> Rect {
    Rect { x, y, w, h }
}

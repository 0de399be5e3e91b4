//! Window systems: which windows there are, whose they are, and which is in front.

mod hyprland;
mod sway;
mod x11;

use std::fmt::Debug;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use aipm_client::api::{Display, WindowInfo};
use aipm_client::{Hwnd, Pid, Point, Rect, Result};
use tokio::sync::watch;

use super::processes::Owner;
use super::session::{self, Session};

/// A top-level window.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Window {
    pub(crate) hwnd: Hwnd,
    pub(crate) title: String,
    /// From the window system or the bus, never from a property that the window sets.
    pub(crate) owner: Option<Owner>,
    pub(crate) rect: Option<Rect>,
    pub(crate) focused: bool,
    pub(crate) minimized: bool,
    pub(crate) maximized: bool,
}

impl Window {
    pub(crate) fn pid(&self) -> Option<Pid> {
        self.owner.as_ref().map(|owner| owner.pid)
    }

    pub(crate) fn app(&self) -> Option<&str> {
        self.owner.as_ref().map(|owner| owner.app.as_str())
    }

    pub(crate) fn info(&self) -> WindowInfo {
        make!(WindowInfo {
            hwnd: self.hwnd,
            title: self.title.clone(),
            process: self.app().map(str::to_owned),
            pid: self.pid(),
            rect: self.rect,
            focused: self.focused,
            minimized: self.minimized,
            maximized: self.maximized,
        })
    }
}

/// A connection to a window system. Its calls block.
pub(crate) trait WindowSystem: Debug + Send + Sync {
    fn name(&self) -> &'static str;

    fn is_x11(&self) -> bool {
        false
    }

    /// Topmost first.
    fn windows(&self) -> Result<Vec<Window>>;

    fn displays(&self) -> Result<Vec<Display>>;

    /// Asks for the window to be raised and focused, which may take a moment or be refused.
    fn activate(&self, window: Hwnd) -> Result<()>;

    fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        Ok(self.windows()?.iter().any(|it| it.hwnd == window && it.focused))
    }

    /// The window that a click at this point would reach.
    fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        let holds = |it: &Window| !it.minimized && it.rect.is_some_and(|rect| rect.contains(point));
        Ok(self.windows()?.into_iter().find(holds).map(|window| window.hwnd))
    }
}

/// The session's window system, which signals `changed` when its windows may have. `None` on a
/// compositor that shows its windows to no one.
pub(super) fn connect(
    session: &Session,
    changed: watch::Sender<()>,
) -> Result<Option<Arc<dyn WindowSystem>>> {
    // Xwayland sees only its own windows, so X11 is never asked on a Wayland desktop.
    let on_x11 = session.get("WAYLAND_DISPLAY").is_none() && session.get("DISPLAY").is_some();
    Ok(Some(if on_x11 {
        Arc::new(x11::X11::connect(session, changed)?)
    } else if let Some(socket) = session.get("SWAYSOCK") {
        Arc::new(sway::Sway::connect(socket.into(), changed)?)
    } else if let Some(signature) = session.get("HYPRLAND_INSTANCE_SIGNATURE") {
        Arc::new(hyprland::Hyprland::connect(session, signature, changed)?)
    } else if session.get("WAYLAND_DISPLAY").is_some() {
        return Ok(None);
    } else {
        return Err(session::missing("there is no desktop: DISPLAY and WAYLAND_DISPLAY are empty"));
    }))
}

/// A thread that reads events from a socket, and ends when this is dropped.
#[derive(Debug)]
struct EventThread(OwnedFd);

impl EventThread {
    /// Signals `changed` each time that `next` returns true, and once more when it returns false.
    fn spawn(
        socket: OwnedFd,
        changed: watch::Sender<()>,
        mut next: impl FnMut() -> bool + Send + 'static,
    ) -> std::io::Result<Self> {
        std::thread::Builder::new().name("aipm-windows".into()).spawn(move || {
            while next() {
                changed.send_replace(());
            }
            changed.send_replace(());
        })?;
        Ok(Self(socket))
    }
}

impl Drop for EventThread {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(self.0.as_fd(), rustix::net::Shutdown::Both);
    }
}

fn rect(x: i32, y: i32, w: i32, h: i32) -> Rect {
    Rect { x, y, w: w.max(0).unsigned_abs(), h: h.max(0).unsigned_abs() }
}

fn display(name: String, rect: Rect, scale: f64) -> Display {
    make!(Display { name, rect, scale: Some(scale).filter(|&scale| scale != 1.0) })
}

//! Lists, activates and changes windows, through the back end that suits the session.

mod backend;
#[cfg(target_os = "linux")]
mod events;
#[cfg(all(target_os = "linux", feature = "gnome"))]
mod gnome;
#[cfg(all(target_os = "linux", feature = "hyprland"))]
mod hyprland;
#[cfg(all(target_os = "linux", feature = "kde"))]
mod kde;
#[cfg(all(target_os = "linux", feature = "niri"))]
mod niri;
#[cfg(all(target_os = "linux", any(feature = "gnome", feature = "kde")))]
mod stack;
#[cfg(all(target_os = "linux", feature = "sway"))]
mod sway;
#[cfg(all(target_os = "linux", feature = "x11"))]
mod x11;
#[cfg(all(target_os = "linux", any(feature = "gnome", feature = "kde", feature = "niri")))]
mod xwayland;

use std::{fmt, fs, sync::Arc, time::Duration};

use self::backend::Backend;
#[cfg(all(target_os = "linux", feature = "gnome"))]
pub use self::gnome::GnomeExtension;
use crate::{
    Error, ErrorKind, Modifiers, Output, Placement, Result, Session, Window, WindowChange, WindowId,
};

/// The id that our scripts in GNOME and KDE give the shell. Their windows' ids are random.
const SHELL: WindowId = WindowId(1);

/// The window systems that this crate can ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WindowSystemKind {
    /// An X server with an EWMH window manager.
    X11,
    /// The Sway compositor.
    Sway,
    /// The Hyprland compositor.
    Hyprland,
    /// GNOME Shell on Wayland.
    Gnome,
    /// KWin on Wayland.
    Kde,
    /// The niri compositor.
    Niri,
}

impl WindowSystemKind {
    /// The session's window system, if this build has a back end for it. It never blocks.
    pub fn of(session: &Session) -> Option<Self> {
        let (kind, is_built) = if session.x11_display().is_some() {
            (Self::X11, cfg!(feature = "x11"))
        } else if session.get("SWAYSOCK").is_some() && cfg!(feature = "sway") {
            (Self::Sway, true)
        } else if session.get("HYPRLAND_INSTANCE_SIGNATURE").is_some() {
            (Self::Hyprland, cfg!(feature = "hyprland"))
        } else if session.get("NIRI_SOCKET").is_some() {
            (Self::Niri, cfg!(feature = "niri"))
        } else {
            // Hosts strip XDG_CURRENT_DESKTOP, and a nested compositor inherits its host's.
            match fs::read_to_string(format!("/proc/{}/comm", session.compositor_pid()?)).ok()? {
                name if name.contains("gnome-shell") => (Self::Gnome, cfg!(feature = "gnome")),
                name if name.contains("kwin_wayland") => (Self::Kde, cfg!(feature = "kde")),
                _ => return None,
            }
        };
        (is_built && cfg!(target_os = "linux")).then_some(kind)
    }

    /// The name that people know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::X11 => "X11",
            Self::Sway => "Sway",
            Self::Hyprland => "Hyprland",
            Self::Gnome => "GNOME",
            Self::Kde => "KDE",
            Self::Niri => "niri",
        }
    }
}

/// A connection to a window system. Its calls block, and may be made from several threads.
///
/// After an error of kind [`ErrorKind::NoDesktop`], connect again: the desktop may have restarted.
pub struct WindowSystem {
    kind: WindowSystemKind,
    backend: Box<dyn Backend>,
    includes_shell: bool,
}

impl fmt::Debug for WindowSystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WindowSystem").field("kind", &self.kind).finish_non_exhaustive()
    }
}

impl WindowSystem {
    /// Connects to the session's window system. It is `None` on a desktop that this build cannot
    /// ask. No request to the window system waits longer than `timeout`.
    ///
    /// # Errors
    ///
    /// If the session names no desktop, or that cannot be reached.
    #[allow(unreachable_code, unused_variables, reason = "a build may have no back end")]
    pub fn connect(session: &Session, timeout: Duration) -> Result<Option<Self>> {
        let Some(kind) = WindowSystemKind::of(session) else {
            // A compositor that is not running may yet turn out to be a known one.
            session.check_compositor()?;
            let message = "neither DISPLAY nor WAYLAND_DISPLAY names a desktop";
            let display = session.get("WAYLAND_DISPLAY").or(session.get("DISPLAY"));
            return display.map(|_| None).ok_or_else(|| Error::new(ErrorKind::NoDesktop, message));
        };
        let backend: Box<dyn Backend> = match kind {
            #[cfg(all(target_os = "linux", feature = "x11"))]
            WindowSystemKind::X11 => Box::new(x11::X11::connect(session, timeout)?),
            #[cfg(all(target_os = "linux", feature = "sway"))]
            WindowSystemKind::Sway => Box::new(sway::Sway::new(session, timeout)),
            #[cfg(all(target_os = "linux", feature = "hyprland"))]
            WindowSystemKind::Hyprland => Box::new(hyprland::Hyprland::new(session, timeout)),
            #[cfg(all(target_os = "linux", feature = "gnome"))]
            WindowSystemKind::Gnome => Box::new(gnome::Gnome::connect(session, timeout)?),
            #[cfg(all(target_os = "linux", feature = "kde"))]
            WindowSystemKind::Kde => match kde::Kde::connect(session, timeout)? {
                Some(kde) => Box::new(kde),
                None => return Ok(None),
            },
            #[cfg(all(target_os = "linux", feature = "niri"))]
            WindowSystemKind::Niri => Box::new(niri::Niri::new(session, timeout)),
            #[allow(unreachable_patterns, reason = "a build may have every back end")]
            _ => return Ok(None),
        };
        Ok(Some(Self { kind, backend, includes_shell: false }))
    }

    /// Calls `on_change`, from a thread of its own, when a window may have opened, closed, taken
    /// the focus or changed its title, and when the connection is lost. Dropping `self` ends that.
    ///
    /// On X11 this also makes [`Self::windows`] faster: it lists again only after a change.
    ///
    /// # Errors
    ///
    /// If the window system cannot be reached.
    pub fn watch(&mut self, on_change: impl Fn() + Send + Sync + 'static) -> Result<()> {
        self.backend.watch(Arc::new(on_change))
    }

    /// Where apps are asked for their windows, leaves out those whose process `is_spared`. See
    /// [`Self::is_partial`].
    pub fn spare_apps(&mut self, is_spared: impl Fn(u32) -> bool + Send + Sync + 'static) {
        self.backend.spare_apps(Arc::new(is_spared));
    }

    /// Adds a last window to [`Self::windows`] that stands for the desktop's own panels and all
    /// that they open. It has the focus while one of those has. Only Plasma and GNOME with the shell
    /// extension have one, and not while the screen is locked.
    pub fn include_shell(&mut self) {
        self.includes_shell = true;
    }

    /// Which window system this is.
    pub fn kind(&self) -> WindowSystemKind {
        self.kind
    }

    /// The windows of apps, topmost first, without panels and wallpapers.
    ///
    /// # Errors
    ///
    /// If the window system does not answer, or an X display has no window manager.
    pub fn windows(&self) -> Result<Vec<Window>> {
        let mut windows = self.backend.windows()?;
        windows.retain(|window| self.includes_shell || !window.shell);
        Ok(windows)
    }

    /// Whether the last list came from what apps say through accessibility, as on GNOME without
    /// the shell extension. It then lacks the windows of Wayland apps that say nothing.
    pub fn is_partial(&self) -> bool {
        self.backend.is_partial()
    }

    /// The modifiers that would go with a key now. Sway, Hyprland, niri and GNOME without the
    /// shell extension do not tell.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn modifiers(&self) -> Result<Option<Modifiers>> {
        self.backend.modifiers()
    }

    /// Where the pointer is. Sway, Hyprland, niri and GNOME without the shell extension do not tell.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn pointer(&self) -> Result<Option<(i32, i32)>> {
        self.backend.pointer()
    }

    /// Which of the key map's layouts is in use, counted from 0. Only GNOME and KDE tell.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn keyboard_layout(&self) -> Result<Option<usize>> {
        self.backend.keyboard_layout()
    }

    /// The monitors that are switched on.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn outputs(&self) -> Result<Vec<Output>> {
        self.backend.outputs()
    }

    /// Asks for a window to be raised and focused. That may take a moment or be ignored, so check
    /// with [`Self::has_keyboard`].
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn activate(&self, window: WindowId) -> Result<()> {
        self.backend.activate(window)
    }

    /// Asks for a window to be closed, minimised, maximised, restored or moved. That may take a
    /// moment or be ignored, so check with [`Self::windows`]. A hidden window that is maximised or
    /// restored takes the focus.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] if that cannot be done here, or to this window. Otherwise, if the
    /// window system does not answer.
    pub fn change(&self, window: WindowId, change: WindowChange) -> Result<()> {
        self.backend.change(window, change)
    }

    /// Whether key presses go to this window now.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn has_keyboard(&self, window: WindowId) -> Result<bool> {
        self.backend.has_keyboard(window)
    }

    /// The window that a click at this point would reach. On X11 it may be a panel, and is `None`
    /// under a menu.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        let is_shell = |id| {
            matches!(self.kind, WindowSystemKind::Gnome | WindowSystemKind::Kde) && id == SHELL
        };
        Ok(self.backend.window_at(x, y)?.filter(|&id| self.includes_shell || !is_shell(id)))
    }

    /// The process whose menu or tooltip lies at this point. Sway, Hyprland and niri do not tell.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn popup_owner_at(&self, x: i32, y: i32) -> Result<Option<u32>> {
        self.backend.popup_owner_at(x, y)
    }

    /// Where a window is and what lies over it, or `None` if there is no such window. On X11 it
    /// takes any window, listed or not, and counts menus and tooltips among those above.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn placement(&self, window: WindowId) -> Result<Option<Placement>> {
        self.backend.placement(window)
    }

    /// The app's window inside a window manager's frame, which is what X11 pickers such as `slop`
    /// report. It is `None` for the root window, and any other id is returned as it is.
    ///
    /// # Errors
    ///
    /// If the window system does not answer.
    pub fn window_in_frame(&self, frame: WindowId) -> Result<Option<WindowId>> {
        self.backend.window_in_frame(frame)
    }
}

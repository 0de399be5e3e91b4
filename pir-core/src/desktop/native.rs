//! What each kind of desktop offers by itself. All choices by platform and feature are made here.

use std::sync::Arc;

use desktop_session::Session;

use super::permissions::Permissions;
use crate::{Error, ErrorKind, Result, Settings, backend::DynBackend, window::WindowLookup};

pub(super) struct Native {
    pub(super) backend: Result<Arc<dyn DynBackend>>,
    pub(super) reason: &'static str,
    /// Whether the back end itself asks the desktop's screen saver if the screen is locked.
    pub(super) asks_for_lock: bool,
    pub(super) windows: Option<Arc<dyn WindowLookup>>,
    pub(super) select: Option<&'static str>,
    pub(super) pick_window: Option<&'static str>,
    pub(super) permissions: Permissions,
}

impl Native {
    pub(super) fn absent(why: Error) -> Self {
        Self {
            backend: Err(why),
            reason: "",
            asks_for_lock: false,
            windows: None,
            select: None,
            pick_window: None,
            permissions: Permissions::default(),
        }
    }

    fn not_built(feature: &str) -> Self {
        let message = format!("this build of pir-core has no `{feature}` back end");
        Self::absent(Error::new(ErrorKind::Unsupported, message))
    }
}

#[cfg(target_os = "linux")]
#[allow(clippy::needless_update, unused_variables, reason = "both depend on the features")]
pub(super) fn choose(session: &Session, settings: &Settings) -> Result<Native> {
    let timeout = settings.capture_timeout;
    let windows = crate::window::SessionWindows::new(session, timeout).map(|it| Arc::new(it) as _);
    // Wayland first: Xwayland's root window is black, and would be still for ever.
    if let Some(socket) = session.wayland_socket() {
        let wlroots = Native {
            #[cfg(feature = "wayland")]
            backend: Ok(Arc::new(crate::backend::spawn_wlroots(socket.clone(), timeout)?)),
            reason: "WAYLAND_DISPLAY names a Wayland desktop",
            windows,
            select: Some(r#"slurp -f "%x,%y %wx%h""#),
            pick_window: Some("slurp -r -f '%l'"),
            ..Native::not_built("wayland")
        };
        #[cfg(feature = "portal")]
        return Ok(through_portal(session, settings, socket, wlroots));
        #[cfg(not(feature = "portal"))]
        return Ok(wlroots);
    }
    if session.x11_display().is_some() {
        return Ok(Native {
            #[cfg(feature = "x11")]
            backend: Ok(Arc::new(crate::backend::spawn_x11(session.clone(), timeout)?)),
            reason: "DISPLAY names an X server, and WAYLAND_DISPLAY is not set",
            windows,
            select: Some(r#"slop -f "%x,%y %wx%h""#),
            // With a tolerance this large, every drag is a click on a window.
            pick_window: Some("slop -t 999999 -f %i"),
            ..Native::not_built("x11")
        });
    }
    Err(Error::new(ErrorKind::NoDisplay, "neither DISPLAY nor WAYLAND_DISPLAY names a desktop"))
}

/// Changes what `wlroots` has for a compositor that captures only through the portal. It blocks.
#[cfg(all(target_os = "linux", feature = "portal"))]
fn through_portal(
    session: &Session,
    settings: &Settings,
    socket: std::path::PathBuf,
    wlroots: Native,
) -> Native {
    use desktop_session::{
        WindowSystemKind as Kind,
        portal::{Access, Portal},
    };

    macro_rules! ask_extension {
        ($method:literal) => {
            concat!(
                "dbus-send --print-reply=literal --reply-timeout=2000000000 --dest=org.aipm.ShellWindows ",
                "/org/aipm/ShellWindows org.aipm.ShellWindows.",
                $method
            )
        };
    }
    let kind = Kind::of(session);
    let (Some(home), false) = (&settings.home, matches!(kind, Some(Kind::Sway | Kind::Hyprland)))
    else {
        return wlroots;
    };
    let portal = Portal::new(session, Access::Screens, home.join(".local/state/pir/consent.json"));
    let is_gnome_or_kde = matches!(kind, Some(Kind::Gnome | Kind::Kde));
    let Some(backend) = crate::backend::ScreenCast::if_needed(
        portal.clone(),
        socket,
        settings.capture_timeout,
        is_gnome_or_kde,
    ) else {
        return wlroots;
    };
    let is_gnome = kind == Some(Kind::Gnome);
    Native {
        backend: Ok(Arc::new(backend)),
        reason: "this Wayland compositor shares its screen through the portal and PipeWire",
        asks_for_lock: is_gnome_or_kde,
        // GNOME has no layer shell for `slurp` to draw on.
        select: is_gnome.then_some(ask_extension!("SelectArea")).or(wlroots.select),
        pick_window: is_gnome.then_some(ask_extension!("SelectWindow")).or(wlroots.pick_window),
        permissions: Permissions { portal: Some(portal), gnome: is_gnome.then(|| session.clone()) },
        ..wlroots
    }
}

#[cfg(windows)]
pub(super) fn choose(_: &Session, _: &Settings) -> Result<Native> {
    Ok(Native {
        #[cfg(feature = "gdi")]
        backend: Ok(Arc::new(crate::backend::Gdi)),
        #[cfg(feature = "gdi")]
        windows: Some(Arc::new(crate::window::Win32)),
        reason: "this is Windows",
        ..Native::not_built("gdi")
    })
}

#[cfg(not(any(target_os = "linux", windows)))]
pub(super) fn choose(_: &Session, _: &Settings) -> Result<Native> {
    Ok(Native {
        reason: "this system has no native back end",
        select: cfg!(target_os = "macos").then_some("pir-select"),
        ..Native::not_built(std::env::consts::OS)
    })
}

//! What each kind of desktop offers by itself. All choices by platform and feature are made here.

use std::{sync::Arc, time::Duration};

use desktop_session::Session;

use crate::{Error, ErrorKind, Result, backend::DynBackend, window::WindowSource};

pub(super) struct Native {
    pub(super) backend: Result<Arc<dyn DynBackend>>,
    pub(super) reason: &'static str,
    pub(super) windows: Option<Arc<dyn WindowSource>>,
    pub(super) select: Option<&'static str>,
    pub(super) pick_window: Option<&'static str>,
}

impl Native {
    pub(super) fn absent(why: Error) -> Self {
        Self { backend: Err(why), reason: "", windows: None, select: None, pick_window: None }
    }

    fn not_built(feature: &str) -> Self {
        let message = format!("this build of pir-core has no `{feature}` back end");
        Self::absent(Error::new(ErrorKind::Unsupported, message))
    }
}

#[cfg(target_os = "linux")]
#[allow(clippy::needless_update, unused_variables, reason = "both depend on the features")]
pub(super) fn choose(session: &Session, timeout: Duration) -> Result<Native> {
    let windows = crate::window::SessionWindows::new(session, timeout).map(|it| Arc::new(it) as _);
    // Wayland first: Xwayland's root window is black, and would be still for ever.
    if let Some(socket) = session.wayland_socket() {
        return Ok(Native {
            #[cfg(feature = "wayland")]
            backend: Ok(Arc::new(crate::backend::Wlroots::new(socket, timeout)?)),
            reason: "WAYLAND_DISPLAY names a Wayland desktop",
            windows,
            select: Some(r#"slurp -f "%x,%y %wx%h""#),
            pick_window: Some("slurp -r -f '%l'"),
            ..Native::not_built("wayland")
        });
    }
    if session.x11_display().is_some() {
        return Ok(Native {
            #[cfg(feature = "x11")]
            backend: Ok(Arc::new(crate::backend::X11::new(session.clone(), timeout)?)),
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

#[cfg(windows)]
pub(super) fn choose(_: &Session, _: Duration) -> Result<Native> {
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
pub(super) fn choose(_: &Session, _: Duration) -> Result<Native> {
    Ok(Native {
        reason: "this system has no native back end",
        select: cfg!(target_os = "macos").then_some("pir-select"),
        ..Native::not_built(std::env::consts::OS)
    })
}

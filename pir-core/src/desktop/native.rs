//! What each kind of desktop offers by itself. All choices by platform and feature are made here.

use std::sync::Arc;

use super::Session;
use crate::{
    Error, ErrorKind, Result, Settings, backend::DynBackend, shell::Shell, window::WindowSource,
};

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
#[allow(unused_mut, unused_variables, reason = "which are used depends on the features")]
pub(super) fn choose(session: &Session, settings: &Settings, shell: &Shell) -> Result<Native> {
    let patience = settings.capture_timeout;
    // Wayland first: Xwayland's root window is black, and would be still for ever.
    if let Some(display) = session.get("WAYLAND_DISPLAY") {
        let mut native = Native {
            reason: "WAYLAND_DISPLAY names a Wayland desktop",
            select: Some(r#"slurp -f "%x,%y %wx%h""#),
            pick_window: Some("slurp -r -f '%l'"),
            ..Native::not_built("wayland")
        };
        if session.get("HYPRLAND_INSTANCE_SIGNATURE").is_some() {
            native.windows = Some(Arc::new(crate::window::Hyprland(shell.clone())));
        }
        #[cfg(feature = "wayland")]
        {
            let runtime = std::path::Path::new(session.get("XDG_RUNTIME_DIR").unwrap_or_default());
            native.backend =
                Ok(Arc::new(crate::backend::Wlroots::new(runtime.join(display), patience)?));
            if let Some(socket) = session.get("SWAYSOCK") {
                native.windows = Some(Arc::new(crate::window::Sway(socket.into())));
            }
        }
        return Ok(native);
    }
    if let Some(display) = session.get("DISPLAY") {
        let mut native = Native {
            reason: "DISPLAY names an X server, and WAYLAND_DISPLAY is not set",
            select: Some(r#"slop -f "%x,%y %wx%h""#),
            // With a tolerance this large, every drag is a click on a window.
            pick_window: Some("slop -t 999999 -f %i"),
            ..Native::not_built("x11")
        };
        #[cfg(feature = "x11")]
        {
            let x11 =
                Arc::new(crate::backend::X11::new(display, session.get("XAUTHORITY"), patience)?);
            native.backend = Ok(x11.clone());
            native.windows = Some(x11);
        }
        return Ok(native);
    }
    Err(Error::new(ErrorKind::NoDisplay, "neither DISPLAY nor WAYLAND_DISPLAY names a desktop"))
}

#[cfg(windows)]
pub(super) fn choose(_: &Session, _: &Settings, _: &Shell) -> Result<Native> {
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
pub(super) fn choose(_: &Session, _: &Settings, _: &Shell) -> Result<Native> {
    Ok(Native {
        reason: "this system has no native back end",
        select: cfg!(target_os = "macos").then_some("pir-select"),
        ..Native::not_built(std::env::consts::OS)
    })
}

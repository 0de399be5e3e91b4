//! Finds the desktop, and puts together the back end, window source and selectors that suit it.

mod native;
#[cfg_attr(not(all(target_os = "linux", feature = "portal")), path = "no_permissions.rs")]
mod permissions;
mod screen_lock;

use std::{collections::BTreeMap, sync::Arc};

use desktop_session::{PrivateDesktop, ScreenLock, Session};
use serde::{Deserialize, Serialize};

use self::screen_lock::LockCheck;
use crate::{
    Error, ErrorKind, Result, Settings,
    backend::{CommandBackend, DynBackend},
    off_thread,
    settings::CommandSetting,
    shell::Shell,
    window::Windows,
};

const MACOS_CAPTURE: &str =
    "screencapture -x -R{x},{y},{w},{h} -t png /dev/stdout | magick png:- ppm:-";

/// What a [`Sensor`](crate::Sensor) works with on this desktop. A command is `None` where the job
/// is done natively or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// `x11`, `wlroots`, `portal`, `gdi`, `command`, or the name of your own back end. `None` if
    /// there is no desktop to look at.
    pub backend: Option<String>,
    /// Why that back end was chosen, or why none could be.
    #[serde(skip)]
    pub reason: String,
    /// The variables that lead another process to the same desktop.
    #[serde(skip)]
    pub desktop: BTreeMap<String, String>,
    /// Whether the person has yet to share the screen: see
    /// [`Sensor::ask_consent`](crate::Sensor::ask_consent).
    #[serde(skip)]
    pub needs_consent: bool,
    /// On GNOME, why the shell extension does not run: see
    /// [`Sensor::install_extension`](crate::Sensor::install_extension).
    #[serde(skip)]
    pub missing_extension: Option<String>,
    /// Captures a rectangle.
    pub capture_command: Option<String>,
    /// Lets the person draw a rectangle.
    pub select_command: Option<String>,
    /// Locates a window.
    pub window_geometry_command: Option<String>,
    /// Lets the person choose a window.
    pub pick_window_command: Option<String>,
    /// Captures a window itself.
    pub window_capture_command: Option<String>,
    /// Lists the visible windows.
    pub stack_command: Option<String>,
}

/// Everything through which a sensor reaches one desktop. Making it connects to nothing.
pub(crate) struct Desktop {
    pub(crate) backend: Result<Arc<dyn DynBackend>>,
    pub(crate) windows: Windows,
    pub(crate) shell: Shell,
    pub(crate) setup: Setup,
    pub(crate) permissions: permissions::Permissions,
    /// `None` if the frames are not a desktop's.
    lock: Option<LockCheck>,
    /// Why no desktop was found. Configured commands may still work without one.
    missing_desktop: Option<Error>,
    _kept_running: Option<PrivateDesktop>,
}

impl Desktop {
    pub(crate) async fn find(settings: &Settings, own: Option<Arc<dyn DynBackend>>) -> Self {
        let given = settings.clone();
        let private = off_thread(move || given.open_private_desktop()).await.flatten();
        let address = match &private {
            Ok(Some(desktop)) => desktop.session(),
            Ok(None) => settings.session.clone(),
            // Not even a configured command may fall back on the person's desktop.
            Err(_) => Session::from_vars(|_| Some("".into())),
        };
        let given = private.clone().map(|_| address.clone());
        let found = off_thread(|| given?.discover().map_err(Error::from_session)).await.flatten();
        let session = found.clone().unwrap_or(address);
        let shell = Shell::new(session.clone(), settings.capture_timeout);
        let given = settings.clone();
        let native = off_thread(move || native::choose(&found?, &given)).await.flatten();
        let missing_desktop = native.as_ref().err().cloned();
        let native = native.unwrap_or_else(native::Native::absent);

        let default_command = cfg!(target_os = "macos").then_some(MACOS_CAPTURE);
        let configured = settings.capture.or(None);
        let capture_command =
            configured.clone().or(default_command.map(String::from)).filter(|_| own.is_none());
        let permissions = match own.is_some() || capture_command.is_some() {
            true => native.permissions.without_capture(),
            false => native.permissions,
        };
        let window_capture_command = settings.window_capture.or(None);
        let has_display = session.get("DISPLAY").or(session.get("WAYLAND_DISPLAY")).is_some();
        // Asking KWin a second time would delay the news of each change.
        let backend_asks =
            native.asks_for_lock && capture_command.is_none() && window_capture_command.is_none();
        let lock = if backend_asks { ScreenLock::by_logind } else { ScreenLock::new };
        let lock = (has_display && own.is_none())
            .then(|| LockCheck::new(lock(&session, settings.capture_timeout)));
        let (backend, reason) = match (own, &capture_command) {
            (Some(own), _) => (Ok(own), "the program brought its own"),
            (None, Some(template)) => {
                let backend = CommandBackend { shell: shell.clone(), template: template.clone() };
                let reason =
                    if configured.is_some() { "PIR_CAPTURE_CMD is set" } else { native.reason };
                (Ok(Arc::new(backend) as _), reason)
            }
            (None, None) => (native.backend, native.reason),
        };

        let windows = Windows::new(settings, shell.clone(), native.windows);
        let text = |(name, value): (&str, &std::ffi::OsStr)| {
            (name.to_owned(), value.to_string_lossy().into_owned())
        };
        let setup = Setup {
            backend: backend.as_ref().ok().map(|backend| backend.name().to_owned()),
            reason: backend.as_ref().map_or_else(ToString::to_string, |_| reason.to_owned()),
            desktop: session.variables().map(text).collect(),
            capture_command,
            select_command: settings.select.or(native.select),
            window_geometry_command: settings.window_geometry.or(windows.native_command()),
            pick_window_command: settings.pick_window.or(native.pick_window),
            window_capture_command,
            stack_command: settings.stack.or(windows.native_command()),
            ..Setup::default()
        };
        let _kept_running = private.ok().flatten();
        Self { backend, windows, shell, setup, permissions, lock, missing_desktop, _kept_running }
    }

    /// Fails if the screen is locked or blanked, which any capture would take for a steady picture.
    pub(crate) async fn check_unlocked(&self) -> Result<()> {
        match &self.lock {
            Some(lock) => lock.run().await,
            None => Ok(()),
        }
    }

    /// Where something is unsupported only because there is no desktop, says that instead.
    pub(crate) fn explain(&self, error: Error) -> Error {
        match &self.missing_desktop {
            Some(missing) if error.kind() == ErrorKind::Unsupported => missing.clone(),
            _ => error,
        }
    }
}

/// What a sensor can be asked to do, judged by its settings and the operating system alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// Whether the person can draw a region or a mask.
    pub pick_region: bool,
    /// Whether a region can follow a window.
    pub windows: bool,
    /// Whether the person can choose a window.
    pub pick_window: bool,
}

impl Abilities {
    pub(crate) fn of(settings: &Settings) -> Self {
        let has = |choice: &CommandSetting, by_default: bool| {
            choice.or(by_default.then_some("")).is_some()
        };
        let linux = cfg!(target_os = "linux");
        let has_source =
            linux || cfg!(all(windows, feature = "gdi")) || settings.own_windows.is_some();
        let windows = has(&settings.window_geometry, has_source);
        Self {
            pick_region: has(&settings.select, linux || cfg!(target_os = "macos")),
            windows,
            pick_window: windows && has(&settings.pick_window, linux),
        }
    }
}

//! The environment variables that lead to a desktop.

#[cfg(target_os = "linux")]
mod mark;
#[cfg(target_os = "linux")]
mod peer;
#[cfg(target_os = "linux")]
mod search;

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
};

#[cfg(target_os = "linux")]
pub(crate) use self::mark::Mark;
use crate::Result;

const VARIABLES: [&str; 10] = [
    "AT_SPI_BUS_ADDRESS",
    "DBUS_SESSION_BUS_ADDRESS",
    "DBUS_SYSTEM_BUS_ADDRESS",
    "DISPLAY",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "NIRI_SOCKET",
    "SWAYSOCK",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

/// The address of a desktop, as the environment variables that its programs are given.
///
/// # Example
///
/// ```
/// use desktop_session::Session;
///
/// let session = Session::from_vars(|name| (name == "DISPLAY").then(|| ":1".into()));
/// assert_eq!(session.x11_display(), Some(":1".as_ref()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session(BTreeMap<&'static str, OsString>);

impl Session {
    /// Reads this process's environment.
    pub fn from_env() -> Self {
        Self::from_vars(|name| std::env::var_os(name))
    }

    /// Asks `lookup` for each variable that concerns a desktop.
    pub fn from_vars(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        Self(VARIABLES.iter().filter_map(|&name| Some((name, lookup(name)?))).collect())
    }

    /// Fills in the variables that are missing. It may block for a second, and does nothing on
    /// systems other than Linux.
    ///
    /// If none of `DISPLAY`, `WAYLAND_DISPLAY` and `DBUS_SESSION_BUS_ADDRESS` is set, it looks for
    /// the calling user's own desktop: in their systemd manager, then among their Wayland sockets,
    /// then among their X sockets. Set one to the empty string to forbid that. On Wayland it also
    /// finds the compositor's IPC socket, and if only Xwayland's `DISPLAY` is set, the compositor
    /// that it belongs to. A socket on which nothing listens is ignored.
    ///
    /// The search never finds a [`PrivateDesktop`](crate::PrivateDesktop). A process that was started
    /// on one always gets that one, even if its variables name the person's.
    ///
    /// # Errors
    ///
    /// If it has to search, and the user has no desktop or several.
    pub fn discover(self) -> Result<Self> {
        #[cfg(target_os = "linux")]
        return match self.private() {
            Some(mark) => Ok(Self::of_private(mark)),
            None => search::discover(self),
        };
        #[cfg(not(target_os = "linux"))]
        Ok(self)
    }

    /// The value of a variable, unless it is unset or empty.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(name).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The variables that lead another process to this desktop, sorted by name.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &OsStr)> {
        VARIABLES.into_iter().filter_map(|name| Some((name, self.get(name)?)))
    }

    /// Points a child process at this desktop and at no other.
    pub fn apply_to(&self, command: &mut Command) {
        for name in VARIABLES {
            command.env_remove(name);
        }
        command.envs(&self.0);
        #[cfg(target_os = "linux")]
        if let Some(mark) = self.private() {
            Mark::put(Some(mark), command);
        }
    }

    /// Whether a process was started on another desktop, as far as that is known: one of the two
    /// must be a private desktop.
    #[cfg(target_os = "linux")]
    pub fn excludes(&self, pid: u32) -> bool {
        self.private() != Mark::of_process(pid)
    }

    /// It has no display and no bus once the desktop has ended.
    #[cfg(target_os = "linux")]
    pub(crate) fn of_private(mark: Mark) -> Self {
        let variables: BTreeMap<_, _> = mark.variables().into_iter().flatten().collect();
        let mut session = Self::from_vars(|name| variables.get(OsStr::new(name)).cloned());
        session.0.entry("XDG_RUNTIME_DIR").or_insert(mark.folder().into());
        session.0.entry("DBUS_SESSION_BUS_ADDRESS").or_default();
        // What logind says of the person's screen does not hold here.
        session.0.insert("DBUS_SYSTEM_BUS_ADDRESS", OsString::new());
        session
    }

    /// The private desktop that this is the address of, or else the one that this process is on.
    #[cfg(target_os = "linux")]
    fn private(&self) -> Option<Mark> {
        self.runtime_dir().and_then(Mark::of_path).or_else(Mark::of_this_process)
    }

    /// The compositor's socket, if this is a Wayland desktop.
    pub fn wayland_socket(&self) -> Option<PathBuf> {
        Some(self.runtime_dir().unwrap_or(Path::new("")).join(self.get("WAYLAND_DISPLAY")?))
    }

    /// The display, if this is an X11 desktop. Under Wayland it is `None`, because Xwayland sees
    /// only its own windows.
    pub fn x11_display(&self) -> Option<&OsStr> {
        self.get("DISPLAY").filter(|_| self.get("WAYLAND_DISPLAY").is_none())
    }

    /// The X11 side of a Wayland desktop, as a session of its own, if it has one. On GNOME,
    /// connecting to it starts Xwayland.
    pub fn xwayland(&self) -> Option<Self> {
        let mut x11 = self.clone();
        x11.0.remove("WAYLAND_DISPLAY").filter(|name| !name.is_empty())?;
        #[cfg(target_os = "linux")]
        if x11.get("DISPLAY").is_none() {
            x11.0.insert("DISPLAY", search::xwayland_display(self)?);
        }
        #[cfg(target_os = "linux")]
        if let (None, Some(file)) = (x11.get("XAUTHORITY"), search::xwayland_authority(self)) {
            x11.0.insert("XAUTHORITY", file.into());
        }
        Some(x11)
    }

    /// The address of the session's D-Bus, if it has one.
    pub fn bus_address(&self) -> Option<String> {
        if self.0.contains_key("DBUS_SESSION_BUS_ADDRESS") {
            return self.get("DBUS_SESSION_BUS_ADDRESS")?.to_str().map(str::to_owned);
        }
        let socket = self.runtime_dir()?.join("bus");
        socket.exists().then(|| format!("unix:path={}", socket.display()))
    }

    /// The address of the accessibility bus, if `AT_SPI_BUS_ADDRESS` gives it. Otherwise the
    /// session's D-Bus knows it.
    pub fn accessibility_bus_address(&self) -> Option<&str> {
        self.get("AT_SPI_BUS_ADDRESS")?.to_str()
    }

    /// The address of the system's D-Bus, if there is one.
    pub(crate) fn system_bus_address(&self) -> Option<String> {
        const USUAL: &str = "/run/dbus/system_bus_socket";
        if self.0.contains_key("DBUS_SYSTEM_BUS_ADDRESS") {
            return self.get("DBUS_SYSTEM_BUS_ADDRESS")?.to_str().map(str::to_owned);
        }
        Path::new(USUAL).exists().then(|| format!("unix:path={USUAL}"))
    }

    /// The desktop that the user logged in to, if this is known to be another one, such as an Xvfb.
    /// It may block for a second.
    #[cfg(target_os = "linux")]
    pub(crate) fn host(&self) -> Option<Self> {
        search::host(self)
    }

    pub(crate) fn check_compositor(&self) -> Result<()> {
        #[cfg(target_os = "linux")]
        if let Some(socket) = self.wayland_socket().filter(|socket| !search::is_live(socket)) {
            let message = format!("no compositor listens at {}", socket.display());
            return Err(crate::Error::new(crate::ErrorKind::NoDesktop, message));
        }
        Ok(())
    }

    /// The process that listens on the Wayland socket.
    pub(crate) fn compositor_pid(&self) -> Option<u32> {
        #[cfg(target_os = "linux")]
        return search::compositor(self).map(i32::unsigned_abs);
        #[cfg(not(target_os = "linux"))]
        None
    }

    pub(crate) fn runtime_dir(&self) -> Option<&Path> {
        self.get("XDG_RUNTIME_DIR").map(Path::new)
    }
}

//! Where the person's desktop is.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

/// With one of these set, even to nothing, the environment has spoken and nothing is searched for.
const DECIDING: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];
const SUPPORTING: [&str; 5] = [
    "XDG_RUNTIME_DIR",
    "XAUTHORITY",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "AT_SPI_BUS_ADDRESS",
];

/// The variables that lead to a desktop.
#[derive(Clone, Debug, Default)]
pub(crate) struct Session(BTreeMap<&'static str, String>);

impl Session {
    /// Reads the environment or, where an MCP host stripped it, looks in the conventional places.
    pub(crate) async fn find() -> Result<Self> {
        let uid = rustix::process::geteuid().as_raw();
        let mut session = Self::from(|name| std::env::var(name).ok());
        if session.get("XDG_RUNTIME_DIR").is_none() {
            session.0.insert("XDG_RUNTIME_DIR", format!("/run/user/{uid}"));
        }
        if DECIDING.iter().any(|name| session.0.contains_key(name)) {
            return Ok(session);
        }
        let managed = session.of_systemd().await.unwrap_or_default();
        session.search(managed, Path::new("/tmp/.X11-unix"), uid)
    }

    fn from(variable: impl Fn(&str) -> Option<String>) -> Self {
        let names = DECIDING.into_iter().chain(SUPPORTING);
        Self(names.filter_map(|name| Some((name, variable(name)?))).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn variables(&self) -> Vec<(&'static str, String)> {
        self.0.keys().filter_map(|&name| Some((name, self.get(name)?.to_owned()))).collect()
    }

    pub(crate) fn runtime_dir(&self) -> &Path {
        Path::new(self.get("XDG_RUNTIME_DIR").unwrap_or_default())
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn wayland_socket(&self) -> Option<std::path::PathBuf> {
        Some(self.runtime_dir().join(self.get("WAYLAND_DISPLAY")?))
    }

    pub(crate) fn bus_address(&self) -> Option<String> {
        if self.0.contains_key("DBUS_SESSION_BUS_ADDRESS") {
            return self.get("DBUS_SESSION_BUS_ADDRESS").map(str::to_owned);
        }
        let socket = self.runtime_dir().join("bus");
        socket.exists().then(|| format!("unix:path={}", socket.display()))
    }

    /// What the desktop told the user's systemd manager when it started.
    async fn of_systemd(&self) -> Option<Self> {
        let ask = async {
            let bus = zbus::connection::Builder::address(&*self.bus_address()?)
                .ok()?
                .build()
                .await
                .ok()?;
            let (systemd, path) = (Some("org.freedesktop.systemd1"), "/org/freedesktop/systemd1");
            let property = ("org.freedesktop.systemd1.Manager", "Environment");
            let properties = Some("org.freedesktop.DBus.Properties");
            let reply = bus.call_method(systemd, path, properties, "Get", &property).await.ok()?;
            let value: zbus::zvariant::OwnedValue = reply.body().deserialize().ok()?;
            Vec::<String>::try_from(value).ok()
        };
        let lines = tokio::time::timeout(Duration::from_secs(1), ask).await.ok()??;
        let value =
            |line: &str, name: &str| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned());
        Some(Self::from(|name| lines.iter().find_map(|line| value(line, name))))
    }

    fn search(mut self, managed: Self, x11_sockets: &Path, uid: u32) -> Result<Self> {
        let owned = |folder: &Path, prefix: &str| -> Vec<String> {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            entries
                .filter(|entry| entry.metadata().is_ok_and(|metadata| metadata.uid() == uid))
                .filter_map(|entry| entry.file_name().into_string().ok())
                .filter(|name| name.starts_with(prefix) && !name.ends_with(".lock"))
                .collect()
        };
        let runtime = self.runtime_dir().to_owned();
        if DECIDING[..2].iter().any(|name| managed.get(name).is_some()) {
            self.0.extend(managed.0);
        } else {
            let wayland = owned(&runtime, "wayland-");
            let x11 = owned(x11_sockets, "X");
            match (&wayland[..], &x11[..]) {
                ([only], _) => self.0.insert("WAYLAND_DISPLAY", only.clone()),
                ([], [only]) => self.0.insert("DISPLAY", format!(":{}", &only[1..])),
                ([], []) => return Err(missing("no desktop of this user was found")),
                _ => return Err(missing("this user has more than one desktop")),
            };
        }
        if let [only] = &owned(&runtime, "sway-ipc.")[..] {
            self.0.entry("SWAYSOCK").or_insert(runtime.join(only).display().to_string());
        }
        if let [only] = &owned(&runtime.join("hypr"), "")[..] {
            self.0.entry("HYPRLAND_INSTANCE_SIGNATURE").or_insert(only.clone());
        }
        Ok(self)
    }
}

pub(crate) fn missing(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::NoDesktop, cause).with_next_action(
        "Ask the person to pass DISPLAY or WAYLAND_DISPLAY, and DBUS_SESSION_BUS_ADDRESS, to this \
         server: `aipm doctor` on their desktop prints the configuration. Processes, files and \
         notes work without.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(files: &[&str], managed: &[(&'static str, &str)]) -> Result<Session> {
        let dir = tempfile::tempdir().unwrap();
        for file in files {
            std::fs::write(dir.path().join(file), "").unwrap();
        }
        let session = Session([("XDG_RUNTIME_DIR", dir.path().display().to_string())].into());
        let managed = Session(managed.iter().map(|&(name, value)| (name, value.into())).collect());
        session.search(managed, dir.path(), rustix::process::geteuid().as_raw())
    }

    #[test]
    fn finds_the_one_desktop() {
        assert_eq!(search(&["X7"], &[]).unwrap().get("DISPLAY"), Some(":7"));

        let sway =
            search(&["wayland-1", "wayland-1.lock", "sway-ipc.0.9.sock", "X0"], &[]).unwrap();
        assert_eq!((sway.get("WAYLAND_DISPLAY"), sway.get("DISPLAY")), (Some("wayland-1"), None));
        assert!(sway.get("SWAYSOCK").unwrap().ends_with("sway-ipc.0.9.sock"));

        let managed = search(&["X0", "X1"], &[("DISPLAY", ":1"), ("XAUTHORITY", "/a")]).unwrap();
        assert_eq!((managed.get("DISPLAY"), managed.get("XAUTHORITY")), (Some(":1"), Some("/a")));
    }

    #[test]
    fn none_or_several_name_the_variables() {
        for files in [&[][..], &["X0", "X1"], &["wayland-0", "wayland-1"]] {
            let error = search(files, &[]).unwrap_err();
            assert!(error.next_action().contains("DISPLAY or WAYLAND_DISPLAY"), "{error}");
        }
    }
}

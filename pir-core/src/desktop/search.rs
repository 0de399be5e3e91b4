//! Finds the user's own desktop for a process that was started without its variables, as MCP
//! clients start their servers.

use std::{
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
    time::Duration,
};

use super::Session;
use crate::{Error, ErrorKind, Result, shell::Shell};

/// Where to look, and for whose sockets.
pub(super) struct Places {
    user: u32,
    runtime: PathBuf,
    x11: PathBuf,
    /// Prints the environment of the user's service manager.
    manager: String,
}

impl Places {
    pub(super) fn conventional(session: &Session) -> Self {
        let user = rustix::process::getuid().as_raw();
        let runtime = session.get("XDG_RUNTIME_DIR").map(PathBuf::from);
        Self {
            user,
            runtime: runtime.unwrap_or_else(|| format!("/run/user/{user}").into()),
            x11: "/tmp/.X11-unix".into(),
            manager: "systemctl --user show-environment".into(),
        }
    }

    /// Fills in what `session` leaves unsaid.
    pub(super) async fn complete(&self, mut session: Session) -> Result<Session> {
        if self.runtime.is_dir() {
            session.set_if_unset("XDG_RUNTIME_DIR", &self.runtime);
        }
        let decisive = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];
        if !decisive.iter().any(|name| session.mentions(name)) {
            self.find_display(&mut session).await?;
        }
        if session.get("WAYLAND_DISPLAY").is_some() {
            if let [socket] = &self.sockets(&self.runtime, "sway-ipc.")[..] {
                session.set_if_unset("SWAYSOCK", self.runtime.join(socket));
            } else if let [instance] = &self.hyprland_instances()[..] {
                session.set_if_unset("HYPRLAND_INSTANCE_SIGNATURE", instance);
            }
        }
        Ok(session)
    }

    async fn find_display(&self, session: &mut Session) -> Result<()> {
        // Under Wayland an X socket is Xwayland's, and no desktop of its own.
        let mut sockets = self.sockets(&self.runtime, "wayland-");
        sockets.retain(|name| name["wayland-".len()..].parse::<u32>().is_ok());
        if !sockets.is_empty() {
            session.set_if_unset("WAYLAND_DISPLAY", only(sockets)?);
            return Ok(());
        }
        // An X server often belongs to root, so only the manager knows that it is the user's.
        let managed = self.managed(session).await.unwrap_or_default();
        let mut displays: Vec<_> =
            self.sockets(&self.x11, "X").iter().map(|name| format!(":{}", &name[1..])).collect();
        if let Some(display) = managed.get("DISPLAY") {
            displays = vec![display.to_string_lossy().into()];
            if let Some(authority) = managed.get("XAUTHORITY") {
                session.set_if_unset("XAUTHORITY", authority);
            }
        }
        session.set_if_unset("DISPLAY", only(displays)?);
        Ok(())
    }

    async fn managed(&self, session: &Session) -> Option<Session> {
        let read = |text: &str| {
            let value =
                |name: &str| text.lines().find_map(|l| l.strip_prefix(name)?.strip_prefix('='));
            Some(Session::new(|name| value(name).map(Into::into)))
        };
        session.get("XDG_RUNTIME_DIR")?;
        let shell = Shell::new(session.clone(), Duration::from_secs(3));
        shell.command("systemctl", "DISPLAY", &self.manager).parse("variables", read).await.ok()
    }

    fn hyprland_instances(&self) -> Vec<String> {
        let home = self.runtime.join("hypr");
        names(&home).filter(|name| !self.sockets(&home.join(name), ".socket.").is_empty()).collect()
    }

    /// The names of the user's own sockets in `folder`.
    fn sockets(&self, folder: &Path, prefix: &str) -> Vec<String> {
        let is_ours = |name: &String| {
            let found = folder.join(name).metadata();
            found.is_ok_and(|file| file.file_type().is_socket() && file.uid() == self.user)
        };
        names(folder).filter(|name| name.starts_with(prefix)).filter(is_ours).collect()
    }
}

fn names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn only(mut displays: Vec<String>) -> Result<String> {
    displays.sort();
    let found = match displays.len() {
        1 => return Ok(displays.remove(0)),
        0 => "no desktop".to_owned(),
        _ => format!("several desktops ({})", displays.join(", ")),
    };
    let message = format!("neither DISPLAY nor WAYLAND_DISPLAY is set, and this user has {found}");
    Err(Error::new(ErrorKind::NoDisplay, message))
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    async fn search(sockets: &[&str], manager: &str, given: &[(&str, &str)]) -> Result<String> {
        let root = tempfile::tempdir().unwrap();
        for socket in sockets {
            let path = root.path().join(socket);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            UnixListener::bind(path).unwrap();
        }
        let places = Places {
            user: rustix::process::getuid().as_raw(),
            runtime: root.path().into(),
            x11: root.path().join("x11"),
            manager: manager.into(),
        };
        let given = Session::new(|name| Some(given.iter().find(|var| var.0 == name)?.1.into()));
        let session = places.complete(given).await?;
        let vars = session.vars().filter(|(name, _)| *name != "XDG_RUNTIME_DIR");
        let vars: Vec<_> =
            vars.map(|(name, value)| format!("{name}={}", value.display())).collect();
        Ok(vars.join(" ").replace(root.path().to_str().unwrap(), "~"))
    }

    #[tokio::test]
    async fn a_compositor_is_found_with_its_ipc_and_without_its_xwayland() {
        let sway = search(&["wayland-1", "sway-ipc.1.2.sock", "x11/X0"], "false", &[]).await;
        assert_eq!(sway.unwrap(), "SWAYSOCK=~/sway-ipc.1.2.sock WAYLAND_DISPLAY=wayland-1");
        let hyprland = search(&["wayland-1", "hypr/abc/.socket.sock"], "false", &[]).await;
        assert_eq!(hyprland.unwrap(), "HYPRLAND_INSTANCE_SIGNATURE=abc WAYLAND_DISPLAY=wayland-1");
    }

    #[tokio::test]
    async fn an_x_server_is_found_through_the_manager_or_by_its_socket() {
        let manager = "printf 'LANG=C\\nDISPLAY=:7\\nXAUTHORITY=/key\\n'";
        assert_eq!(search(&["x11/X3"], manager, &[]).await.unwrap(), "DISPLAY=:7 XAUTHORITY=/key");
        assert_eq!(search(&["x11/X3"], "false", &[]).await.unwrap(), "DISPLAY=:3");
    }

    #[tokio::test]
    async fn none_or_several_is_an_error_that_names_the_variables() {
        let none = search(&[], "false", &[]).await.unwrap_err();
        assert!(none.to_string().contains("no desktop") && none.next_action().contains("DISPLAY"));
        let several = search(&["wayland-0", "wayland-1"], "false", &[]).await.unwrap_err();
        assert!(several.to_string().contains("wayland-0, wayland-1"), "{several}");
    }

    #[tokio::test]
    async fn an_empty_variable_stops_the_search() {
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"] {
            assert_eq!(search(&["wayland-1"], "false", &[(name, "")]).await.unwrap(), "");
        }
    }
}

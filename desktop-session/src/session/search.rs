//! Finds the user's own desktop for a process that was started without its variables.

use std::{
    ffi::OsString,
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use rustix::{
    io::Errno,
    net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType},
    process::geteuid,
};

use super::{Session, mark::Mark, peer};
use crate::{Error, ErrorKind, Result, command};

const X11_SOCKETS: &str = "/tmp/.X11-unix";
const SYSTEMD_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn discover(mut session: Session) -> Result<Session> {
    let usual = PathBuf::from(format!("/run/user/{}", geteuid().as_raw()));
    if session.runtime_dir().is_none() && usual.is_dir() {
        session.0.insert("XDG_RUNTIME_DIR", usual.into());
    }
    search(session, Path::new(X11_SOCKETS), systemd_environment)
}

fn search(
    mut session: Session,
    x11_sockets: &Path,
    systemd_environment: impl Fn(&Session) -> Option<String>,
) -> Result<Session> {
    let deciding = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];
    if !deciding.iter().any(|name| session.0.contains_key(name)) {
        let environment = systemd_environment(&session).unwrap_or_default();
        let found = find_display(&session, x11_sockets, &environment)?;
        session.0 = found.0.into_iter().chain(session.0).collect();
    } else if let (Some(display), None) = (session.x11_display(), session.0.get("XAUTHORITY")) {
        // Gemini CLI passes DISPLAY, and removes whatever has AUTH in its name.
        let environment = systemd_environment(&session).unwrap_or_default();
        let is_same = value_in(&environment, "DISPLAY").is_some_and(|managed| managed == display);
        let file = value_in(&environment, "XAUTHORITY").filter(|_| is_same);
        session.0.extend(file.map(|file| ("XAUTHORITY", file.into())));
    }
    if !session.0.contains_key("WAYLAND_DISPLAY")
        && let Some(name) = find_host_of_xwayland(&session, x11_sockets)
    {
        session.0.insert("WAYLAND_DISPLAY", name.into());
    }
    if let Some((name, value)) = find_compositor_ipc(&session) {
        session.0.entry(name).or_insert(value);
    }
    Ok(session)
}

/// What the desktop told the user's systemd manager when it started, as `NAME=value` lines.
fn systemd_environment(session: &Session) -> Option<String> {
    session.runtime_dir()?;
    let mut systemctl = Command::new("systemctl");
    session.apply_to(systemctl.args(["--user", "show-environment"]));
    command::output(systemctl, SYSTEMD_TIMEOUT).ok()
}

fn value_in<'a>(environment: &'a str, name: &str) -> Option<&'a str> {
    environment.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
}

/// The desktop that the systemd manager knows, if it is running and is not `session`.
pub(super) fn host(session: &Session) -> Option<Session> {
    find_host(session, Path::new(X11_SOCKETS), &systemd_environment(session)?)
}

fn find_host(session: &Session, x11_sockets: &Path, environment: &str) -> Option<Session> {
    let mut host = Session::from_vars(|name| value_in(environment, name).map(Into::into));
    host.0.insert("XDG_RUNTIME_DIR", session.runtime_dir()?.into());
    let x11 = |it: &Session| x11_socket(x11_sockets, it.get("DISPLAY")?.to_str()?);
    let (ours, theirs) = session
        .wayland_socket()
        .zip(host.wayland_socket())
        .or_else(|| x11(session).zip(x11(&host)))?;
    (ours != theirs && is_live(&theirs)).then_some(host)
}

fn find_display(session: &Session, x11_sockets: &Path, environment: &str) -> Result<Session> {
    let value = |name: &str| value_in(environment, name);
    // The manager keeps these after their compositor has ended, so they are found by their sockets.
    let mut managed = Session::from_vars(|name| value(name).map(Into::into));
    managed.0.retain(|&name, _| !IPC_VARIABLES.contains(&name));
    let runtime = session.runtime_dir();

    if runtime.zip(value("WAYLAND_DISPLAY")).is_some_and(|(dir, name)| is_live(&dir.join(name))) {
        return Ok(managed);
    }
    managed.0.remove("WAYLAND_DISPLAY");
    // An X server often belongs to root, so only the manager knows that it is this user's.
    let has_managed_x11 = managed.get("DISPLAY").is_some()
        && !value("DISPLAY").is_some_and(|display| is_stale_x11(x11_sockets, display));
    // Beside a Wayland socket an X display is Xwayland's, unless the session says otherwise.
    let wayland = runtime.map_or(Vec::new(), |dir| numbered_sockets(dir, "wayland-"));
    if has_managed_x11 && (wayland.is_empty() || value("XDG_SESSION_TYPE") == Some("x11")) {
        return Ok(managed);
    }
    let (variable, displays): (_, Vec<_>) = if wayland.is_empty() {
        ("DISPLAY", numbered_sockets(x11_sockets, "X").iter().map(|n| format!(":{n}")).collect())
    } else {
        ("WAYLAND_DISPLAY", wayland.iter().map(|n| format!("wayland-{n}")).collect())
    };
    let found = match &displays[..] {
        [only] => return Ok(Session([(variable, only.into())].into())),
        [] => "no desktop".to_owned(),
        several => format!("several desktops ({})", several.join(", ")),
    };
    let message = format!("neither DISPLAY nor WAYLAND_DISPLAY is set, and this user has {found}");
    Err(Error::new(ErrorKind::NoDesktop, message))
}

/// A compositor makes its Xwayland's socket itself, so both sockets name the same process.
fn find_host_of_xwayland(session: &Session, x11_sockets: &Path) -> Option<String> {
    let (runtime, x11) =
        (session.runtime_dir()?, x11_socket(x11_sockets, session.get("DISPLAY")?.to_str()?)?);
    let names = numbered_sockets(runtime, "wayland-").into_iter().map(|n| format!("wayland-{n}"));
    let mut names = names.peekable();
    names.peek()?;
    let server = listener(&x11).ok().filter(|&pid| pid != 0)?;
    names.find(|name| listener(&runtime.join(name)) == Ok(server))
}

/// The process that listens on the session's Wayland socket.
pub(super) fn compositor(session: &Session) -> Option<i32> {
    listener(&session.wayland_socket()?).ok().filter(|&pid| pid != 0)
}

/// The lowest display whose lock file names the compositor. GNOME keeps a second for its services.
pub(super) fn xwayland_display(session: &Session) -> Option<OsString> {
    let compositor = compositor(session)?;
    let number = |name: String| {
        let number: u32 = name.strip_prefix('X')?.parse().ok()?;
        let lock = std::fs::read_to_string(format!("/tmp/.X{number}-lock")).ok()?;
        (lock.trim_matches([' ', '\n', '\0']).parse() == Ok(compositor)).then_some(number)
    };
    let lowest = own_entries(Path::new(X11_SOCKETS)).filter_map(number).min()?;
    Some(format!(":{lowest}").into())
}

/// The newest file in which Mutter or KWin keeps its Xwayland's cookie.
pub(super) fn xwayland_authority(session: &Session) -> Option<PathBuf> {
    let runtime = session.runtime_dir()?;
    let is_cookie =
        |name: &String| name.starts_with(".mutter-Xwaylandauth.") || name.starts_with("xauth_");
    let files = own_entries(runtime).filter(is_cookie).map(|name| runtime.join(name));
    files.max_by_key(|file| file.metadata().map(|it| it.mtime()).ok())
}

const IPC_VARIABLES: [&str; 3] = ["SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE", "NIRI_SOCKET"];

/// The variable for the IPC socket that the session's compositor listens on. A socket of another
/// process belongs to another desktop, such as a nested one.
fn find_compositor_ipc(session: &Session) -> Option<(&'static str, OsString)> {
    if IPC_VARIABLES.iter().any(|name| session.get(name).is_some()) {
        return None;
    }
    let (runtime, wayland) = (session.runtime_dir()?, session.wayland_socket()?);
    let sockets = [("sway-ipc.", "SWAYSOCK"), ("niri.", "NIRI_SOCKET")].into_iter().flat_map(
        |(prefix, variable)| {
            let names = own_entries(runtime).filter(move |name| name.starts_with(prefix));
            names.map(move |name| (runtime.join(&name), variable, runtime.join(name).into()))
        },
    );
    let hypr = runtime.join("hypr");
    let hyprland = own_entries(&hypr).map(|name| {
        (hypr.join(&name).join(".socket.sock"), "HYPRLAND_INSTANCE_SIGNATURE", name.into())
    });
    let mut candidates = sockets.chain(hyprland).peekable();
    candidates.peek()?;
    let compositor = listener(&wayland).ok()?;
    let (_, variable, value) =
        candidates.find(|(socket, ..)| listener(socket) == Ok(compositor))?;
    Some((variable, value))
}

/// The numbers of the user's live sockets named `prefix` and a number. That leaves out lock files,
/// private desktops, and other programs' sockets such as `wayland-1-swww-daemon.sock`.
fn numbered_sockets(folder: &Path, prefix: &str) -> Vec<u32> {
    let number = |name: String| {
        let socket = folder.join(&name);
        name.strip_prefix(prefix)?.parse().ok().filter(|_| is_live(&socket) && !is_private(&socket))
    };
    let mut numbers: Vec<_> = own_entries(folder).filter_map(number).collect();
    numbers.sort_unstable();
    numbers
}

/// The names of the files in `folder` that belong to this user.
fn own_entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.path().metadata().is_ok_and(|file| file.uid() == geteuid().as_raw()))
        .filter_map(|entry| entry.file_name().into_string().ok())
}

/// Whether `display` has a socket that its server left behind. One with no socket may be remote.
fn is_stale_x11(x11_sockets: &Path, display: &str) -> bool {
    x11_socket(x11_sockets, display).is_some_and(|it| listener(&it) == Err(Errno::CONNREFUSED))
}

fn x11_socket(x11_sockets: &Path, display: &str) -> Option<PathBuf> {
    Some(x11_sockets.join(format!("X{}", display.strip_prefix(':')?.split('.').next()?)))
}

fn is_private(socket: &Path) -> bool {
    listener(socket).is_ok_and(|pid| Mark::of_process(pid.unsigned_abs()).is_some())
}

pub(super) fn is_live(socket: &Path) -> bool {
    !matches!(listener(socket), Err(Errno::CONNREFUSED | Errno::NOENT | Errno::NOTDIR))
}

/// The process that listens on `socket`, which is 0 if it is outside this process's pid namespace.
/// It never blocks, even on a frozen server.
fn listener(socket: &Path) -> Result<i32, Errno> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let stream = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    net::connect(&stream, &SocketAddrUnix::new(socket)?)?;
    Ok(peer::pid(stream.as_fd()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    /// Searches a folder with these sockets, of which those marked `stale ` have no listener.
    fn find(sockets: &[&str], managed: &str, given: &[(&str, &str)]) -> Result<String> {
        let root = tempfile::tempdir().unwrap();
        let listen = |socket: &&str| {
            let path = root.path().join(socket.trim_start_matches("stale "));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            Some(UnixListener::bind(path).unwrap()).filter(|_| !socket.starts_with("stale "))
        };
        let _listeners: Vec<_> = sockets.iter().map(listen).collect();
        let mut session =
            Session::from_vars(|name| Some(given.iter().find(|var| var.0 == name)?.1.into()));
        session.0.insert("XDG_RUNTIME_DIR", root.path().into());

        let found =
            search(session, &root.path().join("x11"), |_| Some(managed.replace(' ', "\n")))?;
        let variables = found.variables().filter(|(name, _)| *name != "XDG_RUNTIME_DIR");
        let variables: Vec<_> =
            variables.map(|(name, value)| format!("{name}={}", value.display())).collect();
        Ok(variables.join(" ").replace(root.path().to_str().unwrap(), "~"))
    }

    #[test]
    fn a_compositor_is_found_with_its_ipc_and_without_its_xwayland() {
        let sway = find(&["wayland-1", "sway-ipc.1.2.sock", "x11/X0"], "", &[]);
        assert_eq!(sway.unwrap(), "SWAYSOCK=~/sway-ipc.1.2.sock WAYLAND_DISPLAY=wayland-1");
        let niri = find(&["wayland-1", "niri.wayland-1.7.sock"], "", &[]);
        assert_eq!(niri.unwrap(), "NIRI_SOCKET=~/niri.wayland-1.7.sock WAYLAND_DISPLAY=wayland-1");
        let hyprland = find(&["wayland-1", "hypr/abc/.socket.sock"], "DISPLAY=:0", &[]);
        assert_eq!(hyprland.unwrap(), "HYPRLAND_INSTANCE_SIGNATURE=abc WAYLAND_DISPLAY=wayland-1");
    }

    #[test]
    fn xwaylands_display_leads_to_its_compositor_unless_that_is_forbidden() {
        let sockets = ["wayland-1", "x11/X0"];
        let found = find(&sockets, "", &[("DISPLAY", ":0")]);
        assert_eq!(found.unwrap(), "DISPLAY=:0 WAYLAND_DISPLAY=wayland-1");
        let found = find(&sockets, "", &[("DISPLAY", ":0"), ("WAYLAND_DISPLAY", "")]);
        assert_eq!(found.unwrap(), "DISPLAY=:0");
    }

    #[test]
    fn other_programs_sockets_are_not_desktops() {
        let found = find(&["wayland-1", "wayland-1-swww-daemon.sock", "wayland-1.lock"], "", &[]);
        assert_eq!(found.unwrap(), "WAYLAND_DISPLAY=wayland-1");
    }

    #[test]
    fn what_an_ended_session_left_behind_is_ignored() {
        let left = [
            "stale wayland-0",
            "stale sway-ipc.1.1.sock",
            "stale hypr/old/.socket.sock",
            "stale hypr/older/hyprland.log",
            "stale x11/X0",
        ];
        let managed = "WAYLAND_DISPLAY=wayland-0 DISPLAY=:0 HYPRLAND_INSTANCE_SIGNATURE=old";
        let beside = |live: &[&str]| find(&[&left, live].concat(), managed, &[]).unwrap();
        assert_eq!(beside(&["x11/X1"]), "DISPLAY=:1");
        assert_eq!(beside(&["wayland-1"]), "WAYLAND_DISPLAY=wayland-1");
        assert_eq!(
            beside(&["wayland-1", "hypr/new/.socket.sock"]),
            "HYPRLAND_INSTANCE_SIGNATURE=new WAYLAND_DISPLAY=wayland-1"
        );
        assert_eq!(
            beside(&["wayland-1", "sway-ipc.1.2.sock"]),
            "SWAYSOCK=~/sway-ipc.1.2.sock WAYLAND_DISPLAY=wayland-1"
        );
    }

    #[test]
    fn the_systemd_manager_decides_between_desktops() {
        let x11 = find(&["x11/X3"], "LANG=C DISPLAY=:7 XAUTHORITY=/key", &[]);
        assert_eq!(x11.unwrap(), "DISPLAY=:7 XAUTHORITY=/key");
        let nested = find(&["wayland-0"], "DISPLAY=:7 XDG_SESSION_TYPE=x11", &[]);
        assert_eq!(nested.unwrap(), "DISPLAY=:7");
        let wayland = find(&["wayland-0", "wayland-1"], "WAYLAND_DISPLAY=wayland-1", &[]);
        assert_eq!(wayland.unwrap(), "WAYLAND_DISPLAY=wayland-1");
    }

    #[test]
    fn a_display_without_its_cookie_gets_the_managers_if_it_is_the_same() {
        let found = |display| find(&[], "DISPLAY=:7 XAUTHORITY=/key", &[("DISPLAY", display)]);
        assert_eq!(found(":7").unwrap(), "DISPLAY=:7 XAUTHORITY=/key");
        assert_eq!(found(":8").unwrap(), "DISPLAY=:8");
    }

    #[test]
    fn none_or_several_is_an_error_that_names_them() {
        let error = |sockets| find(sockets, "", &[]).unwrap_err().to_string();
        assert!(error(&[]).ends_with("has no desktop"));
        assert!(error(&["wayland-1", "wayland-0"]).ends_with("(wayland-0, wayland-1)"));
        assert!(error(&["x11/X0", "x11/X1"]).ends_with("(:0, :1)"));
    }

    #[test]
    fn a_desktop_has_a_host_only_if_the_manager_knows_another_that_runs() {
        let root = tempfile::tempdir().unwrap();
        let _live = ["wayland-0", "X0"].map(|it| UnixListener::bind(root.path().join(it)).unwrap());
        for (ours, managed, has_host) in [
            ("DISPLAY=:99", "DISPLAY=:0", true),
            ("DISPLAY=:99", "DISPLAY=:0\nWAYLAND_DISPLAY=wayland-0", true),
            (
                "DISPLAY=:0\nWAYLAND_DISPLAY=wayland-1",
                "DISPLAY=:0\nWAYLAND_DISPLAY=wayland-0",
                true,
            ),
            ("DISPLAY=:0.0", "DISPLAY=:0", false),
            ("WAYLAND_DISPLAY=wayland-0", "WAYLAND_DISPLAY=wayland-0", false),
            ("WAYLAND_DISPLAY=wayland-0", "WAYLAND_DISPLAY=wayland-7", false),
            ("WAYLAND_DISPLAY=wayland-0", "DISPLAY=:0", false),
            ("DISPLAY=:99", "", false),
        ] {
            let mut session = Session::from_vars(|name| value_in(ours, name).map(Into::into));
            session.0.insert("XDG_RUNTIME_DIR", root.path().into());
            let host = find_host(&session, root.path(), managed);
            assert_eq!(host.is_some(), has_host, "{ours:?} beside {managed:?}");
        }
    }

    #[test]
    fn an_empty_variable_stops_the_search() {
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"] {
            assert_eq!(find(&["wayland-1"], "DISPLAY=:7", &[(name, "")]).unwrap(), "");
        }
    }
}

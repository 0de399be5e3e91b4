//! An X server without a screen, and its window manager.

use std::{
    fs::File,
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use x11rb::{
    connection::Connection as _,
    protocol::xproto::{
        ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask, Setup, Window,
        WindowClass,
    },
};

use super::stage::{Process, Stage, cannot_start, random, runtime_dir, start_until};
use crate::{Result, Session, x11::Server};

/// The usual window manager, which is small and starts at once.
pub const OPENBOX: &[&str] = &["openbox", "--sm-disable"];

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// Starts Xvfb at 1920×1080, and sets `DISPLAY` and `XAUTHORITY`. Only who can read that file is
/// let in. If the stage has a `DISPLAY` already, the server takes that one.
///
/// `options` are the server's, such as `["-screen", "0", "800x600x24"]`. With a `host`, the server
/// is Xephyr, in a window of that X11 desktop.
///
/// # Errors
///
/// If the server does not start.
pub fn start_x_server<S: Stage>(
    stage: &mut S,
    options: &[&str],
    host: Option<&Session>,
) -> Result<S::Process> {
    let authority = runtime_dir(stage)?.join("Xauthority");
    write_cookie(&authority)?;
    stage.set_variable("XAUTHORITY", authority.as_ref());
    stage.set_variable("XDG_SESSION_TYPE", "x11".as_ref());
    let display = match stage.variable("DISPLAY").filter(|display| !display.is_empty()) {
        Some(given) => given.to_string_lossy().into_owned(),
        None => free_display()?,
    };
    stage.set_variable("DISPLAY", display.as_ref());

    let mut server = stage.command(if host.is_some() { "Xephyr" } else { "Xvfb" });
    server.args([&display, "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth"]);
    server.arg(authority);
    if let Some(host) = host {
        server.args(["-screen", "1600x900x24", "-title", "aipm desktop", "-no-host-grab"]);
        server.env_remove("XAUTHORITY");
        server.envs(host.variables().filter(|(name, _)| matches!(*name, "DISPLAY" | "XAUTHORITY")));
    } else {
        server.args(["-screen", "0", "1920x1080x24"]);
    }
    let number = display.trim_start_matches(':');
    start_until(stage, server.args(options), |server| {
        server.output().lines().any(|line| line == number)
    })
}

/// Starts a window manager that follows EWMH, such as [`OPENBOX`], `["icewm"]` or `["xfwm4"]`. Some
/// need the [buses](super::start_buses) first.
///
/// # Errors
///
/// If it does not start, or the X server cannot be reached.
pub fn start_window_manager<S: Stage>(stage: &S, command: &[&str]) -> Result<S::Process> {
    let [program, arguments @ ..] = command else {
        return Err(cannot_start("a window manager", "its command is empty"));
    };
    let server =
        Server::connect(&Session::from_vars(|name| stage.variable(name)), REQUEST_TIMEOUT)?;
    // The next client gets our range of ids, and Openbox would take its first window for the probe.
    let Setup { resource_id_base, resource_id_mask, .. } = server.connection.setup();
    let (probe, plain) = (resource_id_base | resource_id_mask, CreateWindowAux::new());
    let class = WindowClass::INPUT_OUTPUT;
    server.connection.create_window(0, probe, server.root, 0, 0, 1, 1, 0, class, 0, &plain)?;
    start_until(stage, stage.command(program).args(arguments), |_| {
        has_answered(&server, probe).unwrap_or(false)
    })
}

/// A manager announces itself before it manages windows, and may miss one that opens meanwhile. It
/// says how it would frame a window only once it does.
fn has_answered(server: &Server, probe: Window) -> Result<bool> {
    let request = server.atom("_NET_REQUEST_FRAME_EXTENTS")?;
    let question = ClientMessageEvent::new(32, probe, request, [0; 5]);
    server.connection.send_event(false, server.root, EventMask::SUBSTRUCTURE_REDIRECT, question)?;
    Ok(server.property(probe, server.atom("_NET_FRAME_EXTENTS")?)?.is_some())
}

/// A random one. The lowest free one is what the person's next login, or `ssh -X`, counts on.
fn free_display() -> Result<String> {
    loop {
        let number = 1000 + u16::from_ne_bytes(random()?) % 49_000;
        let socket = PathBuf::from(format!("/tmp/.X11-unix/X{number}"));
        if !socket.exists() {
            return Ok(format!(":{number}"));
        }
    }
}

fn write_cookie(path: &Path) -> Result<()> {
    // For any host and any display.
    let entry = [b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10".as_slice(), &random::<16>()?];
    let file = File::options().create(true).write(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(&entry.concat()))
        .map_err(|error| cannot_start("an X server", format!("{}: {error}", path.display())))
}

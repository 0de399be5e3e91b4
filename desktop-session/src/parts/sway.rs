//! Sway without a screen.

use std::{fs, path::Path};

use super::stage::{Stage, cannot_start, start_until};
use crate::{Result, Session};

/// Xwayland would take the lowest free display, which the person's next login counts on.
const CONFIG: &str = "xwayland disable\ndefault_border none\n";

/// Starts Sway with this many outputs, and sets `WAYLAND_DISPLAY` and `SWAYSOCK`.
///
/// Its sockets go into `folder`, which is the stage's `XDG_RUNTIME_DIR` or is linked from there.
/// `config` is added to its configuration. With a `host`, each output is a window of that desktop.
///
/// # Errors
///
/// If Sway does not start. Before version 1.8, it refuses to as root.
pub fn start_sway<S: Stage>(
    stage: &mut S,
    folder: &Path,
    outputs: usize,
    config: &str,
    host: Option<&Session>,
) -> Result<S::Process> {
    let (ipc, config_file) = (folder.join("sway.sock"), folder.join("sway.conf"));
    fs::write(&config_file, [CONFIG, config].concat())
        .map_err(|error| cannot_start("sway", error))?;
    // Sway picks another name for its socket if a crashed one left the old.
    let _ = fs::remove_file(&ipc);
    stage.set_variable("SWAYSOCK", ipc.as_ref());
    stage.set_variable("WAYLAND_DISPLAY", "wayland-1".as_ref());
    stage.set_variable("XDG_SESSION_TYPE", "wayland".as_ref());

    let mut sway = stage.command("sway");
    sway.arg("--config").arg(config_file).env("XDG_RUNTIME_DIR", folder);
    sway.env("WLR_RENDERER", "pixman").env("WLR_LIBINPUT_NO_DEVICES", "1");
    sway.env_remove("WAYLAND_DISPLAY");
    let (backend, count) = match host.map(|host| (host, host.wayland_socket())) {
        None => ("headless", "WLR_HEADLESS_OUTPUTS"),
        Some((_, Some(socket))) => {
            sway.env("WAYLAND_DISPLAY", socket);
            ("wayland", "WLR_WL_OUTPUTS")
        }
        Some((host, None)) => {
            sway.envs(
                host.variables().filter(|(name, _)| matches!(*name, "DISPLAY" | "XAUTHORITY")),
            );
            ("x11", "WLR_X11_OUTPUTS")
        }
    };
    sway.env("WLR_BACKENDS", backend).env(count, outputs.to_string());
    start_until(stage, &mut sway, |_| {
        let listed = stage.command("swaymsg").args(["--raw", "-t", "get_outputs"]).output();
        let listed = listed.map(|listed| listed.stdout).unwrap_or_default();
        String::from_utf8_lossy(&listed).matches(r#""active": true"#).count() == outputs
    })
}

//! Hyprland, on the graphics card of the machine that `scripts/hyprland` emulates.

use std::{fs, path::Path};

use serde_json::Value;

use super::Desktop;
use crate::{Process, Sandbox, eventually, until};

/// Nothing moves by itself, and nothing tells the person anything.
const SETTINGS: [(&str, &str, &str); 8] = [
    ("animations", "enabled", "false"),
    ("misc", "disable_hyprland_logo", "true"),
    ("misc", "disable_splash_rendering", "true"),
    ("misc", "enable_anr_dialog", "false"),
    ("misc", "disable_watchdog_warning", "true"),
    ("misc", "disable_hyprland_guiutils_check", "true"),
    ("ecosystem", "no_update_news", "true"),
    ("input", "follow_mouse", "0"),
];

impl Desktop {
    /// The reply to `hyprctl -j`.
    pub fn hyprctl(&self, request: &str) -> Value {
        self.run(&["hyprctl", "-j", request]).parse().unwrap()
    }
}

pub(super) fn start(sandbox: &mut Sandbox, scale: u32) -> Process {
    assert!(
        Path::new("/run/seatd.sock").exists(),
        "Hyprland runs only under `scripts/test --hyprland`"
    );
    let settings = SETTINGS
        .map(|(group, name, value)| format!("hl.config({{ {group} = {{ {name} = {value} }} }})\n"));
    let config = format!(
        "hl.monitor({{ output = '', mode = '640x480', position = '0x0', scale = {scale} }})
        hl.config({{ decoration = {{ blur = {{ enabled = false }}, shadow = {{ enabled = false }} }} }})
        {}",
        settings.concat()
    );
    let config = sandbox.write("hyprland.lua", config);
    let hyprland = sandbox.start(
        sandbox.command("Hyprland").env_remove("WAYLAND_DISPLAY").arg("--config").arg(config),
    );
    let first = || fs::read_dir(sandbox.path("run/hypr")).ok()?.next()?.ok();
    let instance = eventually("Hyprland", first).file_name();
    sandbox.set("HYPRLAND_INSTANCE_SIGNATURE", instance);
    let monitors = || sandbox.try_run(&["hyprctl", "monitors"]).unwrap_or_default();
    until("its monitor", || monitors().starts_with("Monitor"));
    hyprland
}

pub(super) fn windows(desktop: &Desktop) -> Vec<(u64, String)> {
    let window = |client: &Value| {
        let address = u64::from_str_radix(client["address"].as_str()?.strip_prefix("0x")?, 16);
        Some((address.ok()?, client["title"].as_str()?.to_owned()))
    };
    desktop.hyprctl("clients").as_array().unwrap().iter().filter_map(window).collect()
}

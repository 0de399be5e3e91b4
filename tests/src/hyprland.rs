//! A stand-in for the two sockets of Hyprland 0.55, for CI and for its classic configuration.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::Sandbox;

/// A window on workspace 1 as `hyprctl -j clients` gives it, with `differences` from a tiled one.
pub fn hyprland_client(address: &str, differences: Value) -> Value {
    let mut client = json!({
        "address": address, "mapped": true, "hidden": false, "visible": true, "acceptsInput": true,
        "at": [0, 0], "size": [8, 4], "workspace": { "id": 1, "name": "1" }, "floating": false,
        "monitor": 0, "class": "app", "title": address, "pid": -1, "xwayland": false, "pinned": false,
        "fullscreen": 0, "fullscreenClient": 0, "overFullscreen": false, "grouped": [],
        "focusHistoryID": 0, "stableId": format!("1800{}", &address[2..]),
    });
    client.as_object_mut().unwrap().extend(differences.as_object().unwrap().clone());
    client
}

/// Makes the sandbox a Hyprland session whose first client has the focus. With `is_lua` it takes
/// only the Lua form of a dispatch. It refuses to focus a window that is hidden.
pub fn hyprland_stand_in(
    sandbox: &mut Sandbox,
    clients: Vec<Value>,
    monitors: Value,
    is_lua: bool,
) {
    sandbox.set("WAYLAND_DISPLAY", "wayland-1").set("HYPRLAND_INSTANCE_SIGNATURE", "x");
    fs::create_dir_all(sandbox.path("run/hypr/x")).unwrap();
    let bind = |name| UnixListener::bind(sandbox.path("run/hypr/x").join(name)).unwrap();
    let (events, requests) = (bind(".socket2.sock"), bind(".socket.sock"));
    thread::spawn(move || {
        let (_events, mut active) = (events, clients[0].clone());
        for mut stream in requests.incoming().flatten() {
            let mut request = [0; 1024];
            let length = stream.read(&mut request).unwrap_or(0);
            let request = String::from_utf8_lossy(&request[..length]);
            let focuses = |client: &&Value| {
                let address = client["address"].as_str().unwrap();
                let form = match is_lua {
                    true => format!("dispatch hl.dsp.focus({{ window = 'address:{address}' }})"),
                    false => format!("dispatch focuswindow address:{address}"),
                };
                request == form && client["hidden"] != true
            };
            let reply = match (&*request, clients.iter().find(focuses)) {
                ("j/clients", _) => json!(clients).to_string(),
                ("j/monitors", _) => monitors.to_string(),
                ("j/activewindow", _) => active.to_string(),
                (_, Some(client)) => {
                    active = client.clone();
                    "ok".into()
                }
                _ => "Invalid dispatcher".into(),
            };
            let _ = stream.write_all(reply.as_bytes());
        }
    });
}

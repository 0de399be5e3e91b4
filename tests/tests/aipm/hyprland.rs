//! Hyprland cannot run without a screen, so its two sockets are stood in for.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::{fs, thread};

use e2e::{Sandbox, json};

use crate::each;

#[test]
fn windows_and_displays_come_from_its_socket() {
    let mut sandbox = Sandbox::new();
    sandbox.set("WAYLAND_DISPLAY", "wayland-1").set("HYPRLAND_INSTANCE_SIGNATURE", "x");
    let app = sandbox.spawn(&["sleep", "1000"]);
    let client = |address: &str, title: &str, workspace: i32, floating: bool| {
        json!({
            "address": address, "title": title, "pid": app.pid(), "at": [-100, 20], "size": [640, 480],
            "mapped": true, "floating": floating, "fullscreen": 0, "workspace": { "id": workspace },
        })
    };
    let active = client("0x55d0c0ffee00", "tiled", 1, false);
    let clients =
        json!([client("0xa", "elsewhere", 2, true), active, client("0xb", "floating", 1, true)]);
    let monitors = json!([{
        "name": "DP-1", "x": -1080, "y": 0, "width": 3840, "height": 2160, "scale": 2.0,
        "transform": 1, "activeWorkspace": { "id": 1 },
    }]);

    fs::create_dir_all(sandbox.path("run/hypr/x")).unwrap();
    let _events = UnixListener::bind(sandbox.path("run/hypr/x/.socket2.sock")).unwrap();
    let requests = UnixListener::bind(sandbox.path("run/hypr/x/.socket.sock")).unwrap();
    thread::spawn(move || {
        for mut stream in requests.incoming().flatten() {
            let mut request = [0; 64];
            let length = stream.read(&mut request).unwrap_or(0);
            let reply = match &request[..length] {
                b"j/clients" => clients.to_string(),
                b"j/monitors" => monitors.to_string(),
                b"j/activewindow" => active.to_string(),
                _ => "unknown request".into(),
            };
            let _ = stream.write_all(reply.as_bytes());
        }
    });

    let server = sandbox.aipm();
    let windows = server.call("list_windows", json!({}))["windows"].take();
    assert_eq!(each(&windows, "title"), ["floating", "tiled", "elsewhere"]);
    let tiled = json!({
        "hwnd": 0x55d0_c0ff_ee00_u64, "title": "tiled", "process": "sleep", "pid": app.pid(),
        "rect": { "x": -100, "y": 20, "w": 640, "h": 480 }, "focused": true,
    });
    assert_eq!((&windows[1], &windows[2]["minimized"]), (&tiled, &json!(true)));
    let display = &server.call("get_system_status", json!({}))["displays"][0];
    assert_eq!(display["rect"], json!({ "x": -1080, "y": 0, "w": 1080, "h": 1920 }));
}

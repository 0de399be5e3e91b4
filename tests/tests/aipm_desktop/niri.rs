//! Windows on niri, against a stand-in for its socket. The apps and their X server are real.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::sync::{Arc, Mutex};
use std::thread;

use e2e::{Desktop, Pir, Sandbox, Value, app, assert_has, assert_says, json};

use crate::scene::{PYTHON, Scene, each, reported};

/// A tile as niri 26.04 describes it.
fn tile(id: u64, title: &str, pid: u32) -> Value {
    json!({
        "id": id, "title": title, "app_id": "app", "pid": pid, "workspace_id": 1, "is_focused": false,
        "is_floating": false, "is_urgent": false, "focus_timestamp": {"secs": id, "nanos": 0},
        "layout": {
            "pos_in_scrolling_layout": [1, 1], "tile_size": [604.0, 404.0], "window_size": [600, 400],
            "tile_pos_in_workspace_view": null, "window_offset_in_tile": [2.0, 2.0],
        },
    })
}

fn answer(request: &Value, windows: &mut Vec<Value>) -> Value {
    let workspace = |id, is_active| json!({"id": id, "output": "DP-2", "is_active": is_active});
    let logical = json!({"x": 100, "y": 0, "width": 1280, "height": 720, "scale": 1.5});
    match request.as_str() {
        Some("Windows") => json!({"Windows": windows}),
        Some("Workspaces") => json!({"Workspaces": [workspace(1, true), workspace(2, false)]}),
        Some("Outputs") => {
            json!({"Outputs": {"DP-1": {"logical": null}, "DP-2": {"logical": logical}}})
        }
        _ => {
            windows.retain(|window| window["id"] != request["Action"]["CloseWindow"]["id"]);
            if let Some(id) = request.pointer("/Action/FocusWindow/id") {
                windows.iter_mut().for_each(|it| it["is_focused"] = (it["id"] == *id).into());
            }
            json!("Handled")
        }
    }
}

fn stand_in(sandbox: &mut Sandbox, windows: Vec<Value>) -> Arc<Mutex<Vec<Value>>> {
    let socket = sandbox.path("run/niri.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    sandbox.set("NIRI_SOCKET", socket).set("WAYLAND_DISPLAY", "wayland-1");
    let windows = Arc::new(Mutex::new(windows));
    let (shared, mut open) = (windows.clone(), Vec::new());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let Some(Ok(line)) = BufReader::new(&stream).lines().next() else { continue };
            let reply = answer(&line.parse().unwrap(), &mut shared.lock().unwrap());
            _ = writeln!(stream, "{}", json!({"Ok": reply}));
            open.extend(line.contains("EventStream").then_some(stream));
        }
    });
    windows
}

#[test]
fn only_a_floating_window_has_a_place() {
    let mut sandbox = Sandbox::new();
    sandbox.write("aipm/actions.cfg", "actions = on\nallow = sleep");
    let app = sandbox.spawn(&["sleep", "1000"]);
    let [mut floating, tiled, mut away] =
        [(1, "floating"), (2, "tiled"), (3, "away")].map(|(id, title)| tile(id, title, app.pid()));
    floating["is_floating"] = true.into();
    floating["layout"]["tile_pos_in_workspace_view"] = json!([10.4, 20.0]);
    away["workspace_id"] = 2.into();
    let windows = stand_in(&mut sandbox, vec![away, tiled, floating]);

    let aipm = sandbox.aipm();
    let listed = aipm.call("list_windows", json!({}))["windows"].take();
    assert_eq!(each(&listed, "title"), ["floating", "tiled", "away"]);
    assert_has(&listed[0], json!({"rect": {"x": 112, "y": 22, "w": 600, "h": 400}}));
    assert_has(&listed[1], json!({"process": "sleep", "rect": null}));
    assert_has(&listed[2], json!({"other_workspace": true}));

    let refusal = Pir::start(&sandbox).fail("define_window", json!({"name": "w", "window": 2}));
    assert_says(&refusal["message"], "tiled");

    aipm.call("focus_window", json!({"hwnd": 2}));
    aipm.call("manage_window", json!({"hwnd": 1, "action": "close"}));
    let windows = json!(*windows.lock().unwrap());
    assert_eq!(each(&windows, "title"), ["away", "tiled"]);
    assert_eq!(windows[1]["is_focused"], true);
}

#[test]
fn an_x11_window_belongs_to_its_app_and_not_to_the_bridge() {
    // Like the bridge, this window manager puts no frame around a window.
    let mut desktop = Desktop::x11_without_manager();
    let form = desktop.spawn(&[PYTHON, &app("form.py"), "Form"]);
    desktop.run(&["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Form$"]);
    desktop.run(&["cp", "/usr/bin/sleep", "xwayland-satellite"]);
    let bridge = desktop.spawn(&["./xwayland-satellite", "1000"]);
    stand_in(&mut desktop, vec![tile(7, "Form", bridge.pid()), tile(6, "Gone", bridge.pid())]);

    let scene = Scene::on(desktop);
    let listed = scene.aipm.call("list_windows", json!({}))["windows"].take();
    assert_eq!([&listed[0]["pid"], &listed[1]["pid"]], [&json!(form.pid()), &Value::Null]);
    let form = scene.answering(e2e::App { process: form, window: 7 }, "Form");
    scene.allow(&[&form]);
    scene.call("ui_invoke", &form, json!({"name_contains": "Submit"}));
    reported(&form, "submit");
}

//! Windows on Hyprland, against a stand-in for its sockets.

use e2e::{Sandbox, Value, hyprland_client, hyprland_stand_in, json};

use crate::each;

fn monitors() -> Value {
    json!([{
        "name": "DP-1", "x": -1080, "y": 0, "width": 3840, "height": 2160, "scale": 2.0,
        "transform": 1, "activeWorkspace": { "id": 1 }, "specialWorkspace": { "id": -98 },
    }])
}

#[test]
fn windows_and_displays_come_from_its_socket() {
    let mut sandbox = Sandbox::new();
    let app = sandbox.spawn(&["sleep", "1000"]);
    let tiled = json!({ "title": "tiled", "pid": app.pid(), "at": [-100, 20], "size": [640, 480] });
    let clients = vec![
        hyprland_client("0x55d0c0ffee00", tiled),
        hyprland_client(
            "0xa",
            json!({ "title": "elsewhere", "floating": true, "workspace": { "id": 2 } }),
        ),
        hyprland_client("0xb", json!({ "title": "floating", "floating": true })),
    ];
    hyprland_stand_in(&mut sandbox, clients, monitors(), false);

    let server = sandbox.aipm();
    let windows = server.call("list_windows", json!({}))["windows"].take();
    assert_eq!(each(&windows, "title"), ["floating", "tiled", "elsewhere"]);
    let tiled = json!({
        "hwnd": 0x55d0_c0ff_ee00_u64, "title": "tiled", "process": "sleep", "pid": app.pid(),
        "rect": { "x": -100, "y": 20, "w": 640, "h": 480 }, "focused": true,
    });
    assert_eq!((&windows[1], &windows[2]["other_workspace"]), (&tiled, &json!(true)));
    let display = &server.call("get_system_status", json!({}))["displays"][0];
    assert_eq!(display["rect"], json!({ "x": -1080, "y": 0, "w": 1080, "h": 1920 }));
}

#[test]
fn windows_are_stacked_as_it_draws_them() {
    let bottom_up = [
        json!({ "title": "tab behind", "visible": false }),
        json!({ "title": "tiled" }),
        json!({ "title": "lower, focused last", "floating": true, "focusHistoryID": 0 }),
        json!({ "title": "upper", "floating": true, "focusHistoryID": 5 }),
        json!({ "title": "full", "fullscreen": 2 }),
        json!({ "title": "over full", "floating": true, "overFullscreen": true }),
        json!({ "title": "special", "workspace": { "id": -98 } }),
        json!({ "title": "pinned", "floating": true, "pinned": true }),
    ];
    let client = |at: usize| hyprland_client(&format!("0x1{at}"), bottom_up[at].clone());
    let mut sandbox = Sandbox::new();
    hyprland_stand_in(&mut sandbox, [7, 5, 2, 6, 4, 3, 1, 0].map(client).into(), monitors(), false);

    let windows = sandbox.aipm().call("list_windows", json!({}))["windows"].take();
    assert_eq!(
        each(&windows, "title"),
        Vec::from_iter(bottom_up.iter().rev().map(|it| it["title"].clone()))
    );
    assert_eq!(
        (&windows[6]["other_workspace"], &windows[7]["other_workspace"]),
        (&Value::Null, &json!(true))
    );
}

#[test]
fn focus_works_with_either_kind_of_configuration_and_a_refusal_is_an_error() {
    for is_lua in [false, true] {
        let mut sandbox = Sandbox::new();
        sandbox.write("aipm/actions.cfg", "actions = on\nallow = sleep");
        let app = sandbox.spawn(&["sleep", "1000"]);
        let client = |(address, hidden)| {
            hyprland_client(address, json!({ "pid": app.pid(), "hidden": hidden }))
        };
        let clients = [("0xa", false), ("0xb", false), ("0xc", true)].map(client);
        hyprland_stand_in(&mut sandbox, clients.into(), monitors(), is_lua);

        let server = sandbox.aipm();
        server.call("focus_window", json!({ "hwnd": 0xb }));
        let refusal = server.fail("focus_window", json!({ "hwnd": 0xc }));
        assert!(refusal["message"].as_str().unwrap().contains("refused"), "{refusal}");
    }
}

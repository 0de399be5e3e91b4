//! Hyprland's defaults, against stand-ins for its sockets, `hyprctl` and `slurp`.

use std::{fs, os::unix::fs::PermissionsExt};

use e2e::{Pir, assert_has, hyprland_client, hyprland_stand_in, json};

use crate::Screen;

#[test]
fn windows_are_found_stacked_and_offered_through_hyprctl() {
    let screen = Screen::new();
    for (name, script) in [
        ("hyprctl", r#"test "$1" = -j && cat "$2.json""#),
        ("slurp", r#"test "$*" = '-r -f %l' && cat > boxes && echo 0xf10a7"#),
    ] {
        let path = screen.0.write(&format!("bin/{name}.sh"), format!("#!/bin/sh\n{script}\n"));
        // Copied by another process: a file that this one wrote may be held open by a fork of it.
        screen.0.run(&["cp", path.to_str().unwrap(), &format!("bin/{name}")]);
        fs::set_permissions(path.with_extension(""), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let client = |address, at: [i32; 2], workspace, floating, focus| {
        json!({
            "address": address, "mapped": true, "hidden": false, "at": at, "size": [8, 4],
            "workspace": { "id": workspace, "name": "any" }, "floating": floating, "pinned": false,
            "fullscreen": 0, "title": "any", "focusHistoryID": focus,
        })
    };
    let clients = json!([
        client("0x711ed", [-8, 0], 1, false, 0),
        client("0xf10a7", [-2, 0], 1, true, 1),
        client("0xa3a7", [-8, 0], 2, true, 2),
    ]);
    screen.replace("clients.json", clients.to_string());
    let monitors = json!([{ "activeWorkspace": { "id": 1 }, "specialWorkspace": { "id": 0 } }]);
    screen.replace("monitors.json", monitors.to_string());

    let path = format!("{}:{}", screen.0.path("bin").display(), screen.0.vars()["PATH"]);
    let vars =
        [("PATH", &*path), ("WAYLAND_DISPLAY", "wayland-9"), ("HYPRLAND_INSTANCE_SIGNATURE", "x")];
    let pir = Pir::with(&screen.0, &vars);
    for (id, x, state, fraction) in [
        ("0x711ed", -8, "covered", 0.25),
        ("0xf10a7", -2, "visible", 0.0),
        ("0xa3a7", -8, "hidden", 1.0),
    ] {
        pir.call("define_window", json!({ "name": "w", "window": id }));
        let occlusion = json!({ "state": state, "covered_fraction": fraction });
        assert_has(
            &pir.sample("w"),
            json!({ "geometry": { "x": x, "w": 8 }, "occlusion": occlusion }),
        );
    }
    let gone = pir.fail("define_window", json!({ "name": "w", "window": "0x1" }));
    assert_has(&gone, json!({ "code": "window_gone" }));

    assert_has(
        &pir.call("pick_window", json!({ "name": "p" })),
        json!({ "window": "0xf10a7", "x": -2 }),
    );
    assert_eq!(screen.lines("boxes"), ["-8,0 8x4 0x711ed", "-2,0 8x4 0xf10a7"]);
}

#[test]
fn a_window_is_captured_by_its_stable_id_as_the_node_server_does() {
    let mut screen = Screen::new();
    let clients = vec![
        hyprland_client("0xa1", json!({})),
        hyprland_client("0xb2", json!({ "floating": true })),
    ];
    hyprland_stand_in(&mut screen.0, clients, json!([{ "activeWorkspace": { "id": 1 } }]), false);
    screen.replace("script", "#!/bin/sh\necho \"$2\" > asked; cat screen.ppm");
    screen.0.run(&["install", "script", "grim"]);

    let grim = ("PIR_WINDOW_CAPTURE_CMD", "./grim -T {id} -t ppm -");
    let stack = ("PIR_STACK_CMD", "printf '1800b2 0,0 8x4\\n1800a1 0,0 8x4\\n'");
    let geometry = |line| ("PIR_WINDOW_GEOMETRY_CMD", line);
    let own = ("PIR_WINDOW_CAPTURE_CMD", "./grim --by-address {id}");
    for (settings, window, asked) in [
        (&[grim][..], "0xa1", "1800a1"),
        (&[grim], "1800a1", "1800a1"),
        (&[grim, stack], "0xa1", "1800a1"),
        (&[own, stack, geometry("echo 0,0 8x4 1800a1")], "0xa1", "1800a1"),
        (&[own, geometry("echo 0,0 8x4 null")], "0xa1", "0xa1"),
        (&[own], "0xa1", "0xa1"),
    ] {
        let pir = Pir::with(&screen.0, settings);
        pir.call("define_window", json!({ "name": "w", "window": window }));
        assert_has(
            &pir.sample("w"),
            json!({ "occlusion": { "state": "covered", "affects_score": false } }),
        );
        assert_eq!(screen.lines("asked"), [asked], "{settings:?}");
    }
}

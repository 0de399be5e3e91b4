//! Finding the display, and living through its changes.

use std::os::unix::net::UnixListener;

use e2e::{
    Canvas, Desktop, Pending, Pir, Signal, Value, assert_has, assert_says, binary, json, until,
};
use pir_core::{ErrorKind, Rect, Sensor, Settings, Since, Wait, Warning, blocking};
use rustix::process::{Pid, kill_process};

use crate::WINDOW;

/// A wait that only an event can end.
fn endless(name: &str) -> Value {
    json!({ "name": name, "since": "last", "interval_ms": 500_000, "timeout_ms": 500_000 })
}

fn a_lost_display_is_an_error_and_the_next_call_reconnects(mut desktop: Desktop) {
    let pir = Pir::start(&desktop);
    pir.define("r", WINDOW);
    pir.sample("r");
    desktop.restart_display();
    assert_has(&pir.sample("r"), json!({ "region": "r" }));

    let mut call = endless("r");
    call["threshold"] = 1.into();
    let wait = pir.begin("wait_for_change", call);
    pir.call("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 }));
    desktop.stop_display();
    // A compositor takes its outputs away before its socket.
    let code = wait.error()["code"].take();
    assert!(code == "no_display" || code == "not_visible", "{code}");
    assert_has(&pir.fail("sample", json!({ "name": "r" })), json!({ "code": "no_display" }));

    desktop.restart_display();
    crate::waits::assert_wakes(&pir, &mut Canvas::open(&desktop, WINDOW));
}

fn a_stream_of_changes_outlives_its_display(mut desktop: Desktop) {
    let settings = Settings::from_vars(desktop.vars()).unwrap();
    let sensor = blocking::Sensor::new(Sensor::new(settings).unwrap()).unwrap();
    sensor.define("r", WINDOW).unwrap();
    sensor.sample("r").unwrap();
    let mut changes = sensor.changes_with("r", Wait::default().since(Since::Last));

    desktop.stop_display();
    assert_eq!(changes.next().unwrap().unwrap_err().kind(), ErrorKind::NoDisplay);
    desktop.restart_display();
    let mut canvas = Canvas::open(&desktop, WINDOW);
    canvas.fill(Rect::new(0, 0, WINDOW.w, WINDOW.h), 0xff_ff00);
    let change = changes.find_map(Result::ok).unwrap();
    assert!(change.changed && change.report.warnings.contains(&Warning::Gap), "{change:?}");
}

fn a_frozen_display_is_a_timeout_and_not_stillness(desktop: Desktop) {
    let pir = Pir::with(&desktop, &[("PIR_CAPTURE_TIMEOUT_MS", "500")]);
    pir.define("r", WINDOW);
    let works = || !pir.begin("sample", json!({ "name": "r" })).reply().is_error;
    until("a first sample", works);
    let server = Pid::from_raw(desktop.display_pid().cast_signed()).unwrap();
    kill_process(server, Signal::STOP).unwrap();
    let error = pir.fail("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 }));
    kill_process(server, Signal::CONT).unwrap();
    assert_has(&error, json!({ "code": "timeout" }));
    until("the server to recover", works);
}

fn doctor_prints_a_configuration_that_works(desktop: Desktop) {
    let report = desktop.run(&[binary("pir-mcp").to_str().unwrap(), "doctor"]);
    let (backend, selector) =
        if desktop.is_sway() { ("wlroots", "bin/slurp") } else { ("x11", "bin/slop") };
    assert!(report.contains(backend) && report.contains(selector), "{report}");
    assert_eq!(report.contains("grants capture per program"), desktop.is_sway());

    let configuration: Value =
        serde_json::from_str(&report[report.find("\n{").unwrap()..]).unwrap();
    let entry = &configuration["mcpServers"]["pir"];
    let vars = entry["env"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| (name, value.as_str().unwrap()));
    let pir = Pir(
        desktop.mcp(desktop.command(entry["command"].as_str().unwrap()).env_clear().envs(vars))
    );
    pir.define("r", WINDOW);
    assert_has(&pir.sample("r"), json!({ "geometry": WINDOW }));
}

on_both!(
    a_lost_display_is_an_error_and_the_next_call_reconnects,
    a_stream_of_changes_outlives_its_display,
    a_frozen_display_is_a_timeout_and_not_stillness,
    doctor_prints_a_configuration_that_works,
);

/// Does `act` while a wait on the region `r` is asleep.
fn interrupt(pir: &Pir, act: impl FnOnce()) -> Pending<'_> {
    pir.sample("r");
    let wait = pir.begin("wait_for_change", endless("r"));
    pir.call("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 }));
    act();
    wait
}

#[test]
fn an_output_that_is_rescaled_or_resized_ends_the_wait_and_a_new_one_is_seen() {
    let desktop = Desktop::sway();
    let (pir, sway) = (Pir::start(&desktop), |command| _ = desktop.run(&["swaymsg", command]));
    pir.define("r", Rect::new(-400, 100, 200, 200));
    let rescaled = interrupt(&pir, || sway("output HEADLESS-2 scale 1")).result();
    assert_has(&rescaled, json!({ "changed": true, "vs_baseline": { "rmse": 1 } }));
    let shrunk = interrupt(&pir, || sway("output HEADLESS-2 mode 640x480")).error();
    assert_has(&shrunk, json!({ "code": "not_visible" }));

    sway("create_output");
    sway("output HEADLESS-3 position -640 0 mode 640x480");
    assert_has(&pir.sample("r"), json!({ "size": { "width": 200 } }));
}

/// Headless outputs cannot be unplugged. Those of a nested Sway are X11 windows, which close.
#[test]
fn an_output_that_is_unplugged_ends_the_wait() {
    let host = Desktop::x11();
    let desktop = Desktop::sway_inside(&host);
    let (pir, sway) = (Pir::start(&desktop), |command| _ = desktop.run(&["swaymsg", command]));
    sway("output X11-1 position 0 0; output X11-2 position 2000 0");
    pir.define("r", Rect::new(2000, 0, 200, 200));

    let window = host.window("X11-2").to_string();
    let unplugged = interrupt(&pir, || _ = host.run(&["wmctrl", "-i", "-c", &window])).error();
    assert_has(&unplugged, json!({ "code": "not_visible" }));
    pir.define("r", Rect::new(0, 0, 200, 200));
    assert_has(&pir.sample("r"), json!({ "size": { "width": 200 } }));
}

#[test]
fn an_x11_output_that_is_switched_off_is_not_still() {
    let desktop = Desktop::x11();
    let pir = Pir::start(&desktop);
    pir.define("r", WINDOW);
    pir.sample("r");
    // It switches the output off, then fails to shrink the screen to nothing.
    let _ = desktop.try_run(&["xrandr", "--output", "screen", "--off"]);
    let error = pir.fail("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 }));
    assert_says(&error["message"], "switched off");
}

#[test]
fn the_users_compositor_is_found_without_any_variable_that_names_it() {
    let desktop = Desktop::sway();
    let canvas_rect = Rect::new(-900, 100, 400, 300);
    // The search accepts only the user's own sockets, and under root Sway runs as nobody.
    let (socket, ipc) = (desktop.path("run/wayland-1"), desktop.path("run/sway-ipc.1.1.sock"));
    std::os::unix::fs::symlink(&desktop.vars()["SWAYSOCK"], &ipc).unwrap();
    // Another program's socket, and what earlier sessions left behind.
    let _wallpaper = UnixListener::bind(desktop.path("run/wayland-1-swww-daemon.sock")).unwrap();
    std::fs::create_dir_all(desktop.path("run/hypr/old")).unwrap();
    for stale in ["run/wayland-0", "run/sway-ipc.0.0.sock", "run/hypr/old/.socket.sock"] {
        UnixListener::bind(desktop.path(stale)).unwrap();
    }
    for path in [socket, ipc] {
        std::os::unix::fs::chown(path, Some(rustix::process::getuid().as_raw()), None).unwrap();
    }
    let canvas = Canvas::open(&desktop, canvas_rect);
    let mut bare = desktop.command(binary("pir-mcp"));
    bare.env_clear().env("XDG_RUNTIME_DIR", desktop.path("run")).env("DBUS_SYSTEM_BUS_ADDRESS", "");
    let pir = Pir(desktop.mcp(&mut bare));
    pir.call("define_window", json!({ "name": "w", "window": canvas.id() }));
    assert_has(&pir.sample("w"), json!({ "geometry": canvas_rect, "size": { "width": 800 } }));
}

#[test]
fn a_wayland_desktop_never_falls_back_to_x11() {
    let desktop = Desktop::x11();
    let pir = Pir::with(&desktop, &[("WAYLAND_DISPLAY", "wayland-7")]);
    pir.define("r", WINDOW);
    assert_says(&pir.fail("sample", json!({ "name": "r" }))["message"], "wayland-7");
}

#[test]
fn a_compositor_without_screencopy_is_an_error_that_names_the_way_out() {
    let desktop = Desktop::x11();
    let weston = ["weston", "--backend=headless-backend.so", "--socket=weston", "--no-config"];
    let _weston = desktop.spawn(&weston);
    let pir = Pir::with(&desktop, &[("WAYLAND_DISPLAY", "weston")]);
    pir.define("r", WINDOW);
    let sample = || pir.fail("sample", json!({ "name": "r" }));
    until("weston", || sample()["code"] == "unsupported");
    assert_says(&sample()["message"], "PIR_CAPTURE_CMD");
}

#[test]
fn an_x_server_that_wants_a_cookie_gets_the_one_in_xauthority() {
    let sandbox = e2e::Sandbox::new();
    let field = |bytes: &[u8]| [&(bytes.len() as u16).to_be_bytes(), bytes].concat();
    let any_host = vec![0xff, 0xff];
    let entry = [any_host, field(b""), field(b""), field(b"MIT-MAGIC-COOKIE-1"), field(&[7; 16])];
    let key = sandbox.write("key", entry.concat());
    let server =
        sandbox.spawn(&["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth", "key"]);
    let number = e2e::eventually("Xvfb", || {
        server.output().lines().find_map(|line| line.parse::<u16>().ok())
    });
    let display = format!(":{number}");

    let stranger = Pir::with(&sandbox, &[("DISPLAY", &display)]);
    stranger.define("r", WINDOW);
    assert_says(&stranger.fail("sample", json!({ "name": "r" }))["next_action"], "XAUTHORITY");
    let owner =
        Pir::with(&sandbox, &[("DISPLAY", &display), ("XAUTHORITY", key.to_str().unwrap())]);
    owner.define("r", WINDOW);
    assert_has(&owner.sample("r"), json!({ "geometry": WINDOW }));
}

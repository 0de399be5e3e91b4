//! Both servers on the real Hyprland. `scripts/test --hyprland` runs these, in an emulated machine.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use e2e::{App, Desktop, Mcp, Pir, Pointer, Value, assert_has, eventually, json, until};
use pir_core::Rect;

const SCREEN: Rect = Rect::new(0, 0, 640, 480);

/// Prints what happens to it. A window of a fixed size floats.
const APP: &str = "
import gi, sys
gi.require_versions({'Gtk': '3.0', 'Gdk': '3.0'})
from gi.repository import Gdk, Gtk
title, floats = sys.argv[1], sys.argv[2] == 'floats'
say = lambda *words: print(title, *words, flush=True)
Gtk.Settings.get_default().props.gtk_cursor_blink = False
window, row, field = Gtk.Window(title=title, resizable=not floats), Gtk.VBox(), Gtk.Entry(width_chars=8)
field.connect('changed', lambda it: say('holds', it.get_text()))
card, tray = Gtk.Button(label='Card'), Gtk.Button(label='Tray')
tray.connect('clicked', lambda _: say('clicked'))
card.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, None, Gdk.DragAction.COPY)
card.drag_source_add_text_targets()
card.connect('drag-data-get', lambda _, __, data, *___: data.set_text('card', -1))
tray.drag_dest_set(Gtk.DestDefaults.ALL, None, Gdk.DragAction.COPY)
tray.drag_dest_add_text_targets()
tray.connect('drag-data-received', lambda *_: say('dropped'))
for part in (field, card, tray):
    row.add(part)
window.add(row)
window.set_size_request(200, 150)
window.connect('destroy', Gtk.main_quit)
window.show_all()
Gtk.main()";

fn open(desktop: &Desktop, title: &str, how: &str, variables: &[&str]) -> App {
    desktop
        .open(&[&["env"], variables, &["/usr/bin/python3", "-c", APP, title, how]].concat(), title)
}

/// Hyprland's own record of a window.
fn client(desktop: &Desktop, app: &App) -> Value {
    let clients = desktop.hyprctl("clients");
    let is_it = |it: &&Value| it["address"] == format!("{:#x}", app.window);
    clients.as_array().unwrap().iter().find(is_it).cloned().unwrap_or_default()
}

fn aipm_allowed_in(desktop: &Desktop, app: &App) -> Mcp {
    let program = std::fs::read_link(format!("/proc/{}/exe", app.pid())).unwrap();
    let program = program.file_name().unwrap().display();
    desktop.write("aipm/actions.cfg", format!("actions = on\nallow = {program}\n"));
    desktop.aipm()
}

/// The middle of a control. The emulated app may be too slow for the first look.
fn middle(aipm: &Mcp, app: &App, name: &str) -> (i64, i64) {
    let rect = eventually(name, || {
        let found = aipm.begin("ui_find", json!({"hwnd": app.window, "name_contains": name}));
        found.reply().body.pointer("/elements/0/rect").cloned()
    });
    let side = |name| rect[name].as_i64().unwrap();
    (side("x") + side("w") / 2, side("y") + side("h") / 2)
}

fn has_said(app: &App, words: &str) {
    until(words, || app.process.output().contains(words));
}

#[test]
#[ignore = "scripts/test --hyprland runs it"]
fn windows_are_raised_moved_maximised_and_closed() {
    let desktop = Desktop::hyprland(1);
    let [tiled, near, far] = [("Tiled", "tiles"), ("Near", "floats"), ("Far", "floats")]
        .map(|(title, how)| open(&desktop, title, how, &[]));
    let aipm = aipm_allowed_in(&desktop, &near);
    let listed = || aipm.call("list_windows", json!({}))["windows"].take();
    assert_has(&listed()[0], json!({"hwnd": far.window, "pid": far.pid(), "focused": true}));

    aipm.call("focus_window", json!({"hwnd": near.window}));
    assert_eq!(desktop.windows().last().unwrap().1, "Near");
    assert_eq!(listed()[0]["hwnd"], near.window);
    let place = |app: &App| json!({"hwnd": app.window, "action": "move", "x": 40, "y": 50});
    aipm.call("manage_window", place(&near));
    assert_has(&client(&desktop, &near), json!({"at": [40, 50], "size": [200, 150]}));
    assert_eq!(aipm.fail("manage_window", place(&tiled))["code"], "unsupported");
    for (action, mode) in [("maximize", 1), ("maximize", 1), ("restore", 0)] {
        aipm.call("manage_window", json!({"hwnd": tiled.window, "action": action}));
        assert_eq!(client(&desktop, &tiled)["fullscreen"], mode, "{action}");
    }

    let away = format!(
        "hl.dsp.window.move({{workspace = 2, follow = false, window = 'address:{:#x}'}})",
        far.window
    );
    desktop.run(&["hyprctl", "dispatch", &away]);
    assert_has(&listed()[2], json!({"hwnd": far.window, "other_workspace": true}));
    assert!(listed()[2]["minimized"].is_null());
    aipm.call("manage_window", json!({"hwnd": near.window, "action": "close"}));
    until("it to close", || client(&desktop, &near).is_null());
}

fn takes_real_input(desktop: &Desktop, app: &App) {
    let aipm = aipm_allowed_in(desktop, app);
    let (x, y) = middle(&aipm, app, "Tray");
    aipm.call("ui_send_keys", json!({"hwnd": app.window, "text": "Zoë", "confirm": false}));
    has_said(app, "holds Zoë");
    aipm.call("ui_act", json!({"hwnd": app.window, "intent": "click", "x": x, "y": y}));
    has_said(app, "clicked");
    let index = |name| {
        let found = aipm.call("ui_find", json!({"hwnd": app.window, "name_contains": name}));
        found["elements"][0]["element_index"].clone()
    };
    aipm.call(
        "ui_drag",
        json!({"hwnd": app.window, "from_index": index("Card"), "to_index": index("Tray")}),
    );
    has_said(app, "dropped");
}

#[test]
#[ignore = "scripts/test --hyprland runs it"]
fn an_app_on_a_scaled_monitor_takes_keys_a_click_and_a_drag() {
    let desktop = Desktop::hyprland(2);
    takes_real_input(&desktop, &open(&desktop, "Native", "floats", &[]));
}

#[test]
#[ignore = "scripts/test --hyprland runs it"]
fn an_app_of_xwayland_takes_keys_a_click_and_a_drag() {
    let desktop = Desktop::hyprland(1);
    let app = open(&desktop, "Old", "floats", &["GDK_BACKEND=x11", "DISPLAY=:0"]);
    assert_eq!(client(&desktop, &app)["xwayland"], true);
    takes_real_input(&desktop, &app);
}

#[test]
#[ignore = "scripts/test --hyprland runs it"]
fn pir_watches_a_window_that_was_picked_on_a_scaled_monitor() {
    let desktop = Desktop::hyprland(2);
    let (app, pir) = (open(&desktop, "Watched", "floats", &[]), Pir::start(&desktop));
    let mut pointer =
        Pointer::plug_into(&desktop, Rect { w: SCREEN.w / 2, h: SCREEN.h / 2, ..SCREEN });
    let picking = pir.begin("pick_window", json!({"name": "w"}));
    until("the selector", || desktop.hyprctl("layers").to_string().contains("selection"));
    until("it to answer", || {
        pointer.drag((160, 120), (160, 120));
        picking.is_done()
    });
    let at = client(&desktop, &app)["at"].take();
    let window = format!("{:#x}", app.window);
    assert_has(&picking.result(), json!({"window": window, "x": at[0], "y": at[1], "w": 200}));

    let long = 50_000;
    let still = pir
        .call("wait_for_stillness", json!({"name": "w", "still_for_ms": 5000, "timeout_ms": long}));
    assert_has(&still, json!({"still": true}));
    let aipm = aipm_allowed_in(&desktop, &app);
    middle(&aipm, &app, "Tray");
    aipm.call(
        "ui_act",
        json!({"hwnd": app.window, "intent": "type", "role": "Edit", "text": "news"}),
    );
    let changed =
        pir.call("wait_for_change", json!({"name": "w", "since": "last", "timeout_ms": long}));
    assert_has(&changed, json!({"changed": true}));
}

/// It is here because this machine's kernel has AppArmor.
#[test]
#[ignore = "scripts/test --hyprland runs it"]
fn a_denial_by_apparmor_is_named_and_an_engine_without_a_label_is_served() {
    let desktop = Desktop::hyprland(1);
    let snap = open(&desktop, "Snap", "tiles", &["aa-exec", "--profile", "e2e-snap", "--"]);
    let in_editor = || {
        let mut command = desktop.command("aa-exec");
        desktop.mcp(command.args(["--profile", "e2e-editor", "--"]).arg(e2e::binary("aipm-mcp")))
    };
    let read = |aipm: &Mcp| aipm.begin("read_window", json!({"hwnd": snap.window})).reply().text;
    let confined = in_editor();
    until("the denial", || read(&confined).contains("security policy"));
    drop(confined);

    let engine = desktop.start(desktop.command(e2e::binary("aipm")).arg("serve"));
    until("the engine", || engine.output().contains("http://"));
    let served = in_editor();
    until("the text", || read(&served).contains("Card"));
}

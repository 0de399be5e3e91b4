//! Each toolkit, held to an independent walk and to a real click at the place that we give.

use e2e::{App, Desktop, app, assert_says, json, until};

use crate::scene::{PYTHON, Scene, flatten, middle, reported};

fn has_every_control(scene: &Scene, window: &App, at_least: usize) {
    // The engine reads first, before the other walk can fill the app's cache for it.
    let tree = scene.call("get_ui_tree", window, json!({"depth": 30, "max_nodes": 1000}));
    assert_eq!(tree["truncated"], false);
    let nodes = flatten(&tree["tree"]);
    let walked = scene.run(&[PYTHON, &app("walk.py"), &window.pid().to_string()]);
    let mut walked: Vec<String> = serde_json::from_str(&walked).unwrap();
    // GTK 4.8 names a widget without a label after its class.
    walked.retain(|name| !name.starts_with("Gtk"));
    assert!(walked.len() >= at_least, "{walked:?}");
    for name in &walked {
        let ours = nodes.iter().filter(|it| it["name"] == **name || it["value"] == **name).count();
        assert!(
            ours >= walked.iter().filter(|it| *it == name).count(),
            "{name} is missing from {tree}"
        );
    }
}

/// Clicks where the engine says that Submit is, with another program's pointer.
fn click_submit(scene: &Scene, window: &App) {
    let (x, y) = middle(&scene.element(window, "Submit"));
    scene.run(&["xdotool", "mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    scene.shows(window, "Submitted");
}

fn keeps_passwords(scene: &Scene, window: &App) {
    for tool in ["read_window", "get_ui_tree", "ui_find"] {
        let reply = scene.call(tool, window, json!({})).to_string();
        assert!(
            reply.contains("Submit") && !reply.contains("hunter") && !reply.contains(['●', '•']),
            "{reply}"
        );
    }
}

#[test]
fn gtk3() {
    let scene = Scene::x11();
    has_every_control(&scene, &scene.launch(&["gtk3-widget-factory"], "widget-factory"), 50);
    let form = scene.form();
    click_submit(&scene, &form);
    keeps_passwords(&scene, &form);
}

#[test]
fn gtk3_at_scale_2() {
    let mut desktop = Desktop::x11();
    desktop.set("GDK_SCALE", "2");
    let scene = Scene::on(desktop);
    click_submit(&scene, &scene.form());
}

#[test]
fn gtk4() {
    let scene = Scene::x11();
    has_every_control(&scene, &scene.launch(&["gtk4-widget-factory"], "Widget Factory"), 20);
    let form = scene.script("gtk4_form.py", "Form", &[]);
    click_submit(&scene, &form);
    keeps_passwords(&scene, &form);
    assert!(scene.text(&form).starts_with("Form\n"), "the header bar comes first");
}

#[test]
fn qt5() {
    let scene = Scene::x11();
    has_every_control(&scene, &scene.launch(&["featherpad", "--standalone"], "Untitled"), 8);
    let form = scene.script("qt_form.py", "Form", &[]);
    has_every_control(&scene, &form, 6);
    click_submit(&scene, &form);
    keeps_passwords(&scene, &form);
}

#[test]
fn a_chromium_without_accessibility_has_it_once_restarted() {
    let desktop = Desktop::x11();
    let scene = Scene { aipm: desktop.aipm(), desktop };
    let page = scene.open_page(0);
    let error = scene.refused("no_accessibility", "read_window", &page, json!({}));
    assert_says(&error["next_action"], "restarted");
    drop(page);
    until("the window to close", || scene.windows().is_empty());
    assert!(scene.text(&scene.chromium(0)).contains("Order form"));
}

#[test]
fn chromium() {
    let scene = Scene::x11();
    let page = scene.chromium(5);
    has_every_control(&scene, &page, 25);
    click_submit(&scene, &page);
    keeps_passwords(&scene, &page);
}

/// Only the first page is in Chromium's bulk list, so the two are read in different ways.
#[test]
fn a_page_reads_the_same_after_a_reload() {
    let scene = Scene::x11();
    let page = scene.chromium(60);
    let read = || {
        let whole = json!({"depth": 30, "max_nodes": 1000, "format": "outline"});
        let tree = scene.call("get_ui_tree", &page, whole);
        let lines = tree["outline"].as_str().unwrap().lines();
        let unnumbered = lines.map(|line| line.trim_start().split_once(' ').unwrap().1.to_owned());
        let button = scene.call("ui_find", &page, json!({"name_contains": "Order 59"}));
        (unnumbered.collect::<Vec<_>>(), button["elements"][0].clone())
    };
    let (before, old_button) = read();
    assert!(before.len() > 240 && old_button["states"][0] == "offscreen", "{before:?}");

    scene.run(&["xdotool", "key", "F5"]);
    until("the same page in new objects", || {
        let (after, button) = read();
        button["element_index"] != old_button["element_index"] && after == before
    });
    has_every_control(&scene, &page, 80);
    click_submit(&scene, &page);
    keeps_passwords(&scene, &page);
}

#[test]
fn vte() {
    let scene = Scene::x11();
    has_every_control(&scene, &scene.terminal().app, 5);
}

#[test]
fn a_shadow_does_not_shift_places() {
    let scene = Scene::sway();
    scene.run(&["swaymsg", "for_window [title=widget-factory] floating enable"]);
    let factory = scene.launch(&["gtk3-widget-factory"], "widget-factory");
    until("Close to sit in the window's corner", || {
        let window = scene.aipm.call("list_windows", json!({}))["windows"][0].take();
        let close = scene.element(&factory, "Close");
        let side = |of: &e2e::Value, name| of["rect"][name].as_i64().unwrap();
        let right = |of| side(of, "x") + side(of, "w");
        let gaps = [right(&window) - right(&close), side(&close, "y") - side(&window, "y")];
        side(&window, "x") > 0 && gaps.iter().all(|gap| (0..12).contains(gap))
    });
}

#[test]
fn places_are_right_on_sway_too() {
    let scene = Scene::sway();
    scene.run(&["swaymsg", "for_window [title=Form] floating enable"]);
    for script in ["form.py", "gtk4_form.py"] {
        let form = scene.script(script, "Form", &[]);
        scene.allow(&[&form]);
        until("the window to float", || {
            scene.aipm.call("list_windows", json!({}))["windows"][0]["rect"]["x"] != 0
        });
        let (x, y) = middle(&scene.element(&form, "Submit"));
        let at = scene.call("ui_find_at", &form, json!({"x": x, "y": y}));
        assert_eq!(at["element_name"], "Submit");
        scene.call(
            "ui_drag",
            &form,
            json!({"from_x": x, "from_y": y, "to_x": x, "to_y": y, "steps": 4}),
        );
        reported(&form, "submit");
    }
}

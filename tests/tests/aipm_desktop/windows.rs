use e2e::{Signal, Value, assert_has, assert_says, eventually, json, until};

use crate::scene::{Scene, each};

fn listed(scene: &Scene) -> Value {
    scene.aipm.call("list_windows", json!({}))["windows"].take()
}

#[test]
fn x11_windows_come_topmost_first_with_owner_place_and_state() {
    let scene = Scene::x11();
    assert_eq!(listed(&scene), json!([]));
    let (form, other) = (scene.form(), scene.bystander());

    let id = form.window.to_string();
    let info = scene.run(&["xwininfo", "-id", &id]);
    let number = |label: &str| -> i64 {
        info.split(label).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
    };
    let rect = json!({"x": number("upper-left X:"), "y": number("upper-left Y:"), "w": number("Width:"), "h": number("Height:")});
    let windows = listed(&scene);
    assert_has(&windows[0], json!({"hwnd": other.window, "process": "xterm", "focused": true}));
    let process = scene.name_of(&form);
    assert_eq!(
        windows[1],
        json!({"hwnd": form.window, "title": "Form", "process": process, "pid": form.pid(), "rect": rect})
    );

    scene.run(&["wmctrl", "-ir", &id, "-b", "add,maximized_vert,maximized_horz"]);
    scene.run(&["xdotool", "windowminimize", &other.window.to_string()]);
    until("the new states", || {
        let windows = listed(&scene);
        let has = |title: &str, state| {
            windows.as_array().unwrap().iter().any(|it| it["title"] == title && it[state] == true)
        };
        has("Form", "maximized") && has("Other", "minimized")
    });
}

#[test]
fn x11_changes_show_in_the_very_next_list() {
    let scene = Scene::x11();
    let id = {
        let other = scene.bystander();
        assert_eq!(listed(&scene)[0]["title"], "Other");
        other.window
    };
    until("the window to close", || scene.windows().is_empty());
    // The server tends to give this one the id of the last.
    let other = scene.bystander();
    let hwnd = other.window.to_string();
    let after = |command: &str, arguments: &[&str]| {
        listed(&scene);
        scene.run(&[&["xdotool", command], arguments].concat());
        listed(&scene)[0].take()
    };
    assert_eq!(after("set_window", &["--name", "New", &hwnd])["title"], "New", "after {id}");
    let moved = after("windowmove", &["--sync", &hwnd, "500", "400"]);
    assert!(moved["rect"]["x"].as_i64() >= Some(500), "{moved}");
    let resized = after("windowsize", &["--sync", &hwnd, "600", "300"]);
    assert!(resized["rect"]["w"].as_i64() > Some(500), "{resized}");
    for (state, minimized) in [("_NET_WM_STATE_HIDDEN", true), ("_NET_WM_STATE_ABOVE", false)] {
        let name = "_NET_WM_STATE";
        scene.run(&["xprop", "-id", &hwnd, "-f", name, "32a", "-set", name, state]);
        assert_eq!(listed(&scene)[0]["minimized"] == true, minimized, "mapped, with {state}");
    }
    assert_eq!(after("windowminimize", &["--sync", &hwnd])["minimized"], true);
}

#[test]
fn sway_windows_have_their_container_ids_and_places() {
    let scene = Scene::sway();
    let form = scene.form();
    let whole = json!({"x": 0, "y": 0, "w": 1920, "h": 1080});
    until("the layout", || listed(&scene)[0]["rect"] == whole);
    assert_has(
        &listed(&scene)[0],
        json!({"hwnd": form.window, "title": "Form", "pid": form.pid(), "focused": true}),
    );

    scene.run(&["swaymsg", "move", "container", "to", "workspace", "9"]);
    assert_has(&listed(&scene)[0], json!({"other_workspace": true, "minimized": null}));
    scene.run(&["swaymsg", "[title=Form]", "move", "scratchpad"]);
    assert_has(&listed(&scene)[0], json!({"other_workspace": null, "minimized": true}));
    let displays = scene.aipm.call("get_system_status", json!({}))["displays"].take();
    assert_eq!(
        displays[1],
        json!({"name": "HEADLESS-2", "rect": {"x": -1280, "y": 0, "w": 1280, "h": 720}, "scale": 2})
    );
}

#[test]
fn a_closed_compositor_gives_a_partial_list_that_can_be_read_and_acted_on() {
    let scene = Scene::closed_compositor();
    let mut form = scene.form();
    let list = scene.aipm.call("list_windows", json!({}));
    assert_has(&list, json!({"partial": true}));
    assert_has(&list["windows"][0], json!({"title": "Form", "pid": form.pid(), "rect": null}));
    form.window = list["windows"][0]["hwnd"].as_u64().unwrap();

    scene.allow(&[&form]);
    scene.click(&form, "Submit");
    scene.shows(&form, "Submitted");
    assert_eq!(scene.element(&form, "Submit")["rect"], Value::Null);
    scene.refused("unsupported", "ui_send_keys", &form, json!({"key": "enter"}));
    let health = scene.aipm.call("health_check", json!({}));
    assert_has(&health["executor"], json!({"uia": true, "real_input": false}));
    assert_eq!(each(&health["warnings"], "code"), ["no_real_input"]);

    form.process.signal(Signal::STOP);
    let list = scene.aipm.call("list_windows", json!({}));
    assert_eq!(each(&list["windows"], "title"), ["Form"]);
    assert_says(&list["note"], "did not answer");
    form.process.signal(Signal::CONT);
}

#[test]
fn an_app_that_the_registry_has_dropped_is_still_listed_until_it_ends() {
    // What the registry does by itself to a busy app, from at-spi2-core 2.60 on.
    const DROP_ALL: &str = r#"
        bus=$(gdbus call -e -d org.a11y.Bus -o /org/a11y/bus -m org.a11y.Bus.GetAddress | cut -d"'" -f2)
        ask() { gdbus call -a "$bus" -d org.a11y.atspi.Registry -o /org/a11y/atspi/accessible/root -m "$@"; }
        app=$(ask org.a11y.atspi.Accessible.GetChildren | cut -d"'" -f2)
        ask org.a11y.atspi.Socket.Unembed "('$app', objectpath '/org/a11y/atspi/accessible/root')"
        ask org.a11y.atspi.Accessible.GetChildren"#;
    let scene = Scene::closed_compositor();
    let form = scene.form();
    assert!(scene.run(&["sh", "-ec", DROP_ALL]).ends_with("[],)"));
    assert_eq!(each(&listed(&scene), "title"), ["Form"]);
    drop(form);
    until("it to go", || listed(&scene) == json!([]));
}

#[test]
fn health_taskbar_and_processes_know_the_windows() {
    let scene = Scene::x11();
    let other = scene.bystander();
    let health = scene.aipm.call("health_check", json!({}));
    assert_has(&health["executor"], json!({"uia": true, "real_input": true}));
    assert_eq!(each(&health["warnings"], "code"), ["actions_off"]);

    let taskbar = scene.aipm.call("get_taskbar", json!({}));
    assert_eq!(taskbar["running"], json!([{"process": "xterm", "titles": ["Other"]}]));
    let check = scene.aipm.call("check_process", json!({"title_contains": "OTHER"}));
    assert_has(
        &check["processes"][0],
        json!({"pid": other.pid(), "name": "xterm", "title": "Other"}),
    );
    let system = scene.aipm.call("get_system_status", json!({}));
    assert_eq!(system["displays"][0]["rect"], json!({"x": 0, "y": 0, "w": 1920, "h": 1080}));
}

#[test]
fn a_lost_display_is_an_error_and_a_new_one_is_found() {
    let mut scene = Scene::x11();
    assert_eq!(listed(&scene), json!([]));
    scene.desktop.stop_display();
    assert_eq!(scene.aipm.fail("list_windows", json!({}))["code"], "no_desktop");
    scene.desktop.restart_display();
    let _other = scene.bystander();
    assert_eq!(each(&listed(&scene), "title"), ["Other"]);
}

#[test]
fn window_events_follow_one_cursor() {
    let scene = Scene::x11();
    let events = |after: &Value, kind: &str| {
        scene.aipm.call("get_recent_events", json!({"after_seq": after, "type": kind}))
    };
    let titles = |after: &Value, kind| each(&events(after, kind)["events"], "title").join(",");
    let start = scene.aipm.call("get_recent_events", json!({}))["max_seq"].take();
    let other = scene.bystander();
    until("the opening", || titles(&start, "window_opened") == "Other");
    until("the focus", || titles(&start, "window_focused").ends_with("Other"));

    let later = events(&start, "window_opened")["max_seq"].take();
    scene.run(&["wmctrl", "-ir", &other.window.to_string(), "-N", "Renamed"]);
    // wmctrl removes the old title first, which may be an event of its own.
    until("the new title", || titles(&later, "window_retitled").ends_with("Renamed"));
    drop(other);
    let closed =
        eventually("the closing", || events(&later, "window_closed")["events"].get(0).cloned());
    assert_has(&closed, json!({"title": "Renamed", "process": "xterm"}));
    assert_eq!(titles(&later, "window_opened"), "");
}

//! GNOME as it comes, without our shell extension, and the way to get that.

use e2e::{
    Answer, App, Desktop, Pir, Value, app, assert_has, assert_says, binary, eventually, json, until,
};

use crate::apps::Toolkit;
use crate::scene::{PYTHON, Scene, each, middle, reported};

fn listed(scene: &Scene) -> Value {
    scene.aipm.call("list_windows", json!({}))
}

/// Says yes to the first question of `aipm setup` and to both dialogs, and gives what it printed.
fn set_up_in_a_terminal(desktop: &Desktop) -> String {
    let aipm = binary("aipm").display().to_string();
    let command = format!("echo y | SHELL=/bin/sh script -qec '{aipm} setup' /dev/null");
    let mut setup = desktop.spawn(&["sh", "-c", &command]);
    desktop.answer_consent(Answer::Allow);
    desktop.answer_consent(Answer::Allow);
    assert!(setup.wait().success(), "{}", setup.output());
    setup.output()
}

/// Gives the app the `hwnd` that aipm knows it by, once its window is within `slack` of the
/// compositor's own place for it.
#[track_caller]
fn adopt(scene: &Scene, app: &mut App, slack: u64) {
    let truth = app.window;
    app.window = eventually("its true place", || {
        let (list, frame) = (listed(scene), scene.frame_of(truth));
        let window = list["windows"].as_array()?.iter().find(|it| it["pid"] == app.pid())?;
        let side = |name| window["rect"][name].as_i64();
        // A title bar that the app does not count is part of the compositor's frame.
        let bottom = i64::from(frame.y) + i64::from(frame.h);
        let is_there = side("x")?.abs_diff(frame.x.into()) <= slack
            && (side("y")? + side("h")?).abs_diff(bottom) <= slack;
        is_there.then(|| window["hwnd"].as_u64())?
    });
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn windows_of_each_toolkit_have_places_and_take_real_input() {
    let scene = Scene::with_consent(Desktop::plain_gnome());
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6, Toolkit::Firefox, Toolkit::Chromium]
    {
        let mut form = scene.controls(toolkit, 1.0);
        // Nothing tells how wide Chromium's shadow is.
        adopt(&scene, &mut form, if toolkit == Toolkit::Chromium { 32 } else { 1 });
        scene.allow(&[&form]);
        scene.click(&form, "Begin");
        reported(&form, "Begin");
        let (x, y) = middle(&scene.element(&form, "Pad"));
        scene.call("ui_act", &form, json!({"intent": "click", "x": x, "y": y}));
        reported(&form, "Pad");
        scene.call("ui_act", &form, json!({"intent": "focus", "name_contains": "Name"}));
        scene.call("ui_send_keys", &form, json!({"text": "Zoë 日本"}));
        until("the text", || reported(&form, "Name")["value"] == "Zoë 日本");
        drop(form);
        until("it to close", || scene.windows().is_empty());
    }
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn what_cannot_be_known_or_done_is_said_and_setup_mends_it() {
    let mut scene = Scene::with_consent(Desktop::plain_gnome().set_up("pir-mcp"));
    let mut form = scene.form();
    adopt(&scene, &mut form, 0);
    let mut old = scene.launch(&["env", "GDK_BACKEND=x11", PYTHON, &app("form.py"), "Old"], "Old");
    adopt(&scene, &mut old, 0);
    let silent = scene.open(&["foot", "-T", "Silent", "-w", "1200x900", "cat"], "Silent");
    let list = listed(&scene);
    assert_eq!(each(&list["windows"], "title"), ["Old", "Form"]);
    assert_has(&list, json!({"partial": true}));
    assert_says(&list["note"], "aipm setup");

    let pir = Pir::start(&scene);
    pir.call("define_window", json!({"name": "w", "window": form.window}));
    assert_has(&pir.sample("w"), json!({"occlusion": {"state": "covered"}}));
    assert_says(
        &pir.fail("pick_region", json!({"name": "p", "purpose": "a test"}))["next_action"],
        "pir-mcp setup",
    );
    scene.allow(&[&form]);
    scene.refused(
        "janela_nao_esta_em_primeiro_plano",
        "ui_send_keys",
        &form,
        json!({"key": "enter"}),
    );
    assert_says(
        &scene.refused("unsupported", "focus_window", &form, json!({}))["message"],
        "aipm setup",
    );
    scene.call("focus_window", &old, json!({}));
    assert_eq!(
        scene.call("manage_window", &old, json!({"action": "close"})),
        json!({"closed": true})
    );

    scene.run(&["rm", "home/.local/state/pir/consent.json"]);
    let aipm = binary("aipm").display().to_string();
    let setup = set_up_in_a_terminal(&scene.desktop);
    pir.sample("w");
    for said in [setup, scene.run(&[&aipm, "doctor"]), scene.run(&[&aipm, "selftest"])] {
        assert!(said.contains("Only this waits until you log in again: listing"), "{said}");
        assert!(!said.contains("aipm setup") && !said.contains("pir-mcp setup"), "{said}");
    }
    drop((form, old, silent, pir));
    scene.desktop.restart_display();
    let _silent = scene.open(&["foot", "-T", "Silent", "cat"], "Silent");
    let list = listed(&scene);
    assert_eq!(
        (each(&list["windows"], "title"), &list["partial"]),
        (scene.with_panels(&["Silent"]), &Value::Null)
    );
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn an_extension_for_an_older_shell_is_named() {
    let desktop = Desktop::plain_gnome();
    let metadata = r#"{"uuid": "windows@aipm", "shell-version": ["45"]}"#;
    desktop.write("home/.local/share/gnome-shell/extensions/windows@aipm/metadata.json", metadata);
    let enabled = "['eval@e2e', 'windows@aipm']";
    desktop.run(&["gsettings", "set", "org.gnome.shell", "enabled-extensions", enabled]);
    let said = desktop.command(binary("aipm")).arg("doctor").output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap();
    assert!(said.contains("Run `aipm setup`") && said.contains("an older GNOME"), "{said}");
}

#[test]
#[ignore = "scripts/test --newest runs it"]
fn setup_keeps_accessibility_on_where_it_is_forgotten_in_sid() {
    let desktop = Desktop::gnome();
    assert!(set_up_in_a_terminal(&desktop).contains("from your next login"));
    let generator =
        "/usr/lib/systemd/user-environment-generators/30-systemd-environment-d-generator";
    assert!(desktop.run(&[generator]).lines().any(|line| line == "ACCESSIBILITY_ENABLED=1"));
}

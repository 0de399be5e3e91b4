//! A real Flatpak, and a bus whose policy stands in for AppArmor's around a snap.

use std::fs;

use e2e::{Desktop, app, assert_has, assert_says, json, until};

use crate::scene::{PYTHON, Scene, reported};

const ID: &str = "org.example.Form";

fn with_flatpak() -> Scene {
    let scene = Scene::x11();
    scene.run(&[&app("install_flatpak.sh")]);
    scene
}

#[test]
fn a_flatpak_is_allowed_by_its_id_and_answers_while_its_dialog_is_open() {
    let scene = with_flatpak();
    let form = scene.launch(&["flatpak", "run", "--die-with-parent", ID], "Sandboxed");
    assert_eq!(scene.aipm.call("list_windows", json!({}))["windows"][0]["process"], ID);
    scene.allow_named([ID]);
    scene.fill(&form, "Name", "Zoë");
    scene.click(&form, "Confirm");
    scene.aipm.call("ui_invoke", json!({"hwnd": scene.window("Sure?"), "name_contains": "Yes"}));
    assert_has(&reported(&form, "confirm"), json!({"answer": 1}));
}

#[test]
fn a_flatpak_is_started_from_its_entry_and_told_how_to_become_readable() {
    let scene = with_flatpak();
    let mute = scene
        .open(&["flatpak", "run", "--die-with-parent", "--env=NO_AT_BRIDGE=1", ID], "Sandboxed");
    let refusal = scene.refused("no_accessibility", "read_window", &mute, json!({}));
    assert_says(&refusal["next_action"], "flatpak override --user --env=ACCESSIBILITY_ENABLED=1");
    drop(mute);
    until("it to close", || scene.windows().is_empty());

    let launch = json!({"app": "Sandboxed form", "observe": true});
    scene.allow_named([ID]);
    let refusal = scene.aipm.fail("launch_app", launch.clone());
    scene.allow_named([ID, refusal["next_action"].as_str().unwrap().split('\'').nth(1).unwrap()]);
    let launched = scene.aipm.call("launch_app", launch);
    assert_says(&launched["outline"], "Button 'Submit'");
    scene
        .aipm
        .call("manage_window", json!({"hwnd": launched["window"]["hwnd"], "action": "close"}));
}

#[test]
fn a_denial_by_the_bus_is_named_and_no_restart_is_advised() {
    const RULES: &str = r#"<policy context="mandatory">
        <deny send_type="method_call"/>
        <allow send_destination="org.freedesktop.DBus"/>
        <allow send_destination="org.a11y.atspi.Registry"/></policy></busconfig>"#;
    let mut desktop = Desktop::x11();
    let usual = fs::read_to_string("/usr/share/defaults/at-spi2/accessibility.conf").unwrap();
    desktop.write("denying.conf", usual.replace("</busconfig>", RULES));
    let address = format!("unix:path={}", desktop.path("run/denying").display());
    desktop.set("AT_SPI_BUS_ADDRESS", &address);
    let bus = desktop.spawn(&[
        "dbus-daemon",
        "--config-file=denying.conf",
        "--print-address",
        "--address",
        &address,
    ]);
    until("the bus", || bus.output().contains("guid="));

    let scene = Scene::on(desktop);
    let form = scene.open(&[PYTHON, &app("form.py"), "Form"], "Form");
    until("the denial", || {
        let refusal = scene.refused("no_accessibility", "read_window", &form, json!({}));
        refusal["next_action"].as_str().unwrap().contains("systemd-run --user aipm serve")
    });
}

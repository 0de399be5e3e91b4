//! GNOME's and KDE's consent to real input.

use std::os::unix::fs::PermissionsExt;

use e2e::{Answer, Desktop, assert_has, assert_says, binary, eventually, json, until};

use crate::scene::{Scene, aimed, each, reported, reports};

fn doctor(scene: &Scene) -> (bool, String) {
    let output = scene.command(binary("aipm")).arg("doctor").output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn is_asked_for_once_and_only_the_person_answers(desktop: Desktop) {
    let scene = Scene::on(desktop);
    let (works, advice) = doctor(&scene);
    assert!(!works && advice.contains("aipm setup"), "{advice}");
    let form = scene.form();
    let portals = ["xdg-desktop-portal-gnome", "xdg-desktop-portal-kde"].map(String::from);
    scene.allow_named(portals.into_iter().chain([scene.name_of(&form)]));
    let keys = || json!({"text": "a"});

    // Unanswered, and then refused.
    for _ in 0..2 {
        scene.refused("consent_needed", "ui_send_keys", &form, keys());
    }
    let dialog = eventually("one dialog", || match &scene.windows()[..] {
        both @ [_, _] => both.iter().map(|it| it.0).find(|&id| id != form.window),
        _ => None,
    });
    for (tool, mut arguments) in [
        ("ui_invoke", json!({"name_contains": "Cancel"})),
        ("ui_send_keys", json!({"key": "enter"})),
        ("manage_window", json!({"action": "close"})),
    ] {
        arguments["hwnd"] = dialog.into();
        assert_says(&scene.aipm.fail(tool, arguments)["message"], "never act on a consent dialog");
    }
    scene.answer_consent(Answer::Refuse);
    until("the refusal", || {
        scene.aipm.fail("ui_send_keys", aimed(&form, keys()))["code"] == "consent_refused"
    });
    assert_eq!(scene.windows().len(), 1);
    let health = scene.aipm.call("health_check", json!({}));
    assert_eq!(each(&health["warnings"], "code"), ["no_real_input"]);

    let mut setup = scene.start(scene.command(binary("aipm")).arg("setup"));
    scene.answer_consent(Answer::Allow);
    assert!(setup.wait().success() && doctor(&scene).0);
    let stored = scene.data_dir().join("consent.json").metadata().unwrap();
    assert_eq!(stored.permissions().mode() & 0o777, 0o600);
    scene.call("focus_window", &form, json!({}));
    scene.call("ui_send_keys", &form, keys());
    // By the portal's own record, it is not given to whichever app started the server.
    let store = "org.freedesktop.impl.portal.PermissionStore";
    let ask = |method, arguments: &[&str]| {
        let path = "/org/freedesktop/impl/portal/PermissionStore";
        scene.dbus(store, path, &format!("{store}.{method}"), arguments)
    };
    let tokens = ask("List", &["remote-desktop"]);
    let record = ask("Lookup", &["remote-desktop", tokens.split('\'').nth(1).unwrap()]);
    assert!(record.starts_with("({'org.aipm.aipm': ['yes']}"), "{record}");
    assert_eq!((reports(&form, "name").len(), scene.streams()), (1, 0));
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn consent_is_asked_for_once_on_gnome() {
    is_asked_for_once_and_only_the_person_answers(Desktop::gnome());
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn consent_is_asked_for_once_on_kde() {
    is_asked_for_once_and_only_the_person_answers(Desktop::kde());
}

fn typing_ends_when_control_is_stopped_or_the_screen_locks(scene: &Scene) {
    let form = scene.form();
    scene.allow(&[&form]);
    let long_text = || {
        let before = reports(&form, "name").len();
        let typing = scene
            .aipm
            .begin("ui_send_keys", aimed(&form, json!({"text": "a".repeat(4000), "key": "enter"})));
        until("the first keys", || reports(&form, "name").len() > before);
        typing
    };
    let typing = long_text();
    scene.stop_sharing();
    assert_says(&typing.reply().err()["message"], "remote control was stopped");

    scene.call("ui_send_keys", &form, json!({"text": "b"}));
    let own = if scene.is_gnome() { "gnome" } else { "kde" };
    scene.kill_service(&format!("org.freedesktop.impl.portal.desktop.{own}"));
    scene.kill_service("org.freedesktop.portal.Desktop");
    // The first call may be the one that learns of it.
    until("a new session", || {
        !scene.aipm.begin("ui_send_keys", aimed(&form, json!({"key": "c"}))).reply().is_error
    });
    until("its key", || reported(&form, "name")["text"].as_str().unwrap().ends_with('c'));

    let typing = long_text();
    scene.set_locked(true);
    typing.reply().err();
    let locked = scene.aipm.fail("ui_send_keys", aimed(&form, json!({"key": "enter"})));
    assert_has(&locked, json!({"code": "janela_nao_esta_em_primeiro_plano"}));
    assert_eq!(reports(&form, "submit").len(), 0);
}

/// The portal that asks for consent also shows other apps' file choosers.
fn a_portals_file_chooser_can_be_worked(scene: &Scene) {
    let open = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk
chooser = Gtk.FileChooserNative(title='Pick one', action=Gtk.FileChooserAction.SAVE)
print('answered', chooser.run(), flush=True)";
    let app =
        scene.launch(&["env", "GTK_USE_PORTAL=1", crate::scene::PYTHON, "-c", open], "Pick one");
    scene.allow_named(["xdg-desktop-portal-gtk", "xdg-desktop-portal-kde"]);
    scene.click(&app, "Cancel");
    until("the answer", || app.process.output().contains("answered"));
}

on_gnome_and_kde!(
    typing_ends_when_control_is_stopped_or_the_screen_locks,
    a_portals_file_chooser_can_be_worked
);

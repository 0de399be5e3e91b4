//! Real WPF and WinForms windows, which PowerShell opens.

use std::fs;

use e2e::{Value, json, until};

use crate::scene::{App, Scene, reported, reports};

#[test]
fn a_wpf_form_saves_what_was_typed_and_runs_its_boxs_handler() {
    let scene = Scene::new();
    let script = e2e::workspace().join("aipm-engine/src/cli/selftest/apps/wpf.ps1");
    let script = scene.write("WPF/form.ps1", fs::read(script).unwrap());
    let app = scene.powershell(&script, "WPF");
    refuses_to_set_a_field(&scene, &app);
    scene.refused(
        "elemento_nao_suporta_invoke",
        "ui_invoke",
        &app,
        json!({"name_contains": "Agree"}),
    );
    scene.click(&app, "Agree");
    scene.fill(&app, "Customer", "Zoë");
    // The field would keep the focus, and the record its old text.
    scene.refused(
        "elemento_nao_suporta_invoke",
        "ui_invoke",
        &app,
        json!({"name_contains": "Submit"}),
    );
    scene.click(&app, "Submit");
    let saved = || fs::read_to_string(scene.path("WPF/saved.txt")).unwrap_or_default();
    until("the record", || !saved().is_empty());
    assert_eq!(saved(), "clicked Zoë");
}

#[test]
fn a_winforms_form_saves_what_was_typed_and_is_clicked_from_behind() {
    let scene = Scene::new();
    let app = scene.powershell(e2e::app("controls/winforms.ps1").as_ref(), "WinForms");
    refuses_to_set_a_field(&scene, &app);
    scene.fill(&app, "Customer", "Ada");
    let front = scene.notepad("front.txt", "");
    until("the editor to be in front", || front.is_in_front());
    let invoke = |name| scene.call("ui_invoke", &app, json!({"name_contains": name}));
    invoke("Agree");
    assert_eq!(reported(&app, "Agree")["value"], true);
    invoke("Save");
    assert_eq!(reported(&app, "Save")["value"], "Ada");
    assert!(front.is_in_front());

    let text = scene.text(&app);
    assert_eq!(text.lines().filter(|it| it.contains('\t')).count(), 2, "{text}");

    invoke("Ask");
    let dialog = scene.window("Sure?");
    assert_eq!(reports(&app, "Answer"), [Value::Null; 0]);
    scene.aipm.call("ui_invoke", json!({"hwnd": dialog, "name_contains": "No"}));
    assert_eq!(reported(&app, "Answer")["value"], "No");
}

fn refuses_to_set_a_field(scene: &Scene, app: &App) {
    let set = json!({"name_contains": "Customer", "value": "unsaved"});
    scene.refused("elemento_nao_suporta_set_value", "ui_set_value", app, set);
}

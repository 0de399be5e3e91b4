//! Every way that an action is refused, and that the app then sees nothing.

use e2e::{App, Value, assert_has, assert_says, json};

use crate::scene::{Scene, each, middle, reported, reports};

fn click(name: &str) -> Value {
    json!({"intent": "click", "name_contains": name})
}

/// The app handles calls in order, so after this click it has had every earlier one.
fn never_reported(scene: &Scene, form: &App, events: &[&str]) {
    scene.allow(&[form]);
    scene.click(form, "Submit");
    assert_eq!(reported(form, "submit")["name"], "");
    for event in events {
        assert_eq!(reports(form, event), [] as [Value; 0]);
    }
}

#[test]
fn every_action_needs_the_tier_and_the_app() {
    let scene = Scene::x11();
    let (other, form) = (scene.bystander(), scene.form());
    let actions = [
        ("ui_act", click("Add left")),
        ("ui_invoke", json!({"name_contains": "Add left"})),
        ("ui_set_value", json!({"name_contains": "Name", "value": "x"})),
        ("ui_select_option", json!({"name_contains": "Country", "option": "Japan"})),
        ("ui_send_keys", json!({"text": "x"})),
        ("ui_drag", json!({"from_index": 1, "to_index": 2})),
        ("focus_window", json!({})),
        ("ui_find_at", json!({"x": 1, "y": 1})),
    ];
    let name = scene.name_of(&form);
    for (settings, command) in [
        (format!("actions = off\nallow = {name}"), "aipm actions on".to_owned()),
        (format!("actions = on\nallow = {}", scene.name_of(&other)), format!("aipm allow {name}")),
    ] {
        scene.write("aipm/actions.cfg", settings);
        for (tool, arguments) in &actions {
            let error = scene.refused("action_denied", tool, &form, arguments.clone());
            assert_eq!(error["http_status"], 403);
            assert_says(&error["next_action"], &command);
        }
    }
    never_reported(&scene, &form, &["left", "name"]);
    let ledger = std::fs::read_to_string(scene.path("aipm/ledger.jsonl")).unwrap();
    assert_eq!(ledger.matches("action_denied").count(), 2 * actions.len());
}

#[test]
fn a_window_that_claims_an_allowed_apps_pid_is_denied() {
    let scene = Scene::x11();
    let allowed = scene.bystander();
    scene.allow(&[&allowed]);
    let impostor = scene.script("impostor.py", "Impostor", &[&allowed.pid().to_string()]);
    let claimed = scene.run(&["xdotool", "getwindowpid", &impostor.window.to_string()]);
    assert_eq!(claimed, allowed.pid().to_string());
    scene.refused("action_denied", "ui_act", &impostor, click("Pay"));
    scene.refused("action_denied", "focus_window", &impostor, json!({}));
}

#[test]
fn an_ambiguous_name_or_title_gives_the_candidates() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let error = scene.refused("alvo_ambiguo", "ui_act", &form, click("Add"));
    assert_eq!(error["http_status"], 409);
    assert_eq!(each(&error["candidates"], "name"), ["Add left", "Add right"]);
    assert!(middle(&error["candidates"][0]).0 < middle(&error["candidates"][1]).0);
    scene.refused("alvo_ambiguo", "ui_invoke", &form, json!({"name_contains": "Add"}));
    never_reported(&scene, &form, &["left", "right"]);

    scene.call(
        "ui_act",
        &form,
        json!({"intent": "click", "element_index": error["candidates"][1]["element_index"]}),
    );
    reported(&form, "right");

    let _second = scene.script("form.py", "Form two", &[]);
    let error = scene.aipm.fail("focus_window", json!({"title_contains": "For"}));
    assert_eq!(each(&error["candidates"], "title"), ["Form two", "Form"]);
    scene.aipm.call("focus_window", json!({"title_contains": "form"}));
}

#[test]
fn a_stale_index_never_names_another_element() {
    let mut scene = Scene::x11();
    let (form, second) = (scene.form(), scene.script("form.py", "Second", &[]));
    scene.allow(&[&form]);
    let aim =
        |scene: &Scene, name| json!({"element_index": scene.element(&form, name)["element_index"]});
    let (gone, of_old_engine) = (aim(&scene, "Temporary"), aim(&scene, "Add left"));
    scene.refused("elemento_nao_encontrado", "ui_invoke", &second, of_old_engine.clone());
    scene.click(&form, "Swap");
    scene.element(&form, "Replacement");
    scene.refused("elemento_nao_encontrado", "ui_invoke", &form, gone);

    scene.aipm.close();
    scene.aipm = scene.desktop.aipm();
    scene.call("get_ui_tree", &form, json!({}));
    scene.refused("elemento_nao_encontrado", "ui_invoke", &form, of_old_engine);
    never_reported(&scene, &form, &["temporary", "replacement", "left"]);
}

#[test]
fn controls_that_cannot_take_the_action_say_why() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let typing = |name| json!({"intent": "type", "name_contains": name, "text": "abc"});
    scene.refused("element_disabled", "ui_act", &form, click("Locked"));
    scene.refused("campo_somente_leitura", "ui_act", &form, typing("Serial"));
    scene.refused("elemento_nao_encontrado", "ui_act", &form, click("No such thing"));
    scene.refused(
        "elemento_nao_suporta_invoke",
        "ui_invoke",
        &form,
        json!({"name_contains": "Pad"}),
    );
    scene.refused(
        "falta_texto",
        "ui_act",
        &form,
        json!({"intent": "type", "name_contains": "Name"}),
    );
    scene.refused(
        "falta_opcao",
        "ui_act",
        &form,
        json!({"intent": "select", "name_contains": "Country"}),
    );
    scene.refused(
        "invalid_params",
        "ui_set_value",
        &form,
        json!({"name_contains": "Age", "value": "500"}),
    );
    scene.refused("invalid_params", "ui_send_keys", &form, json!({"key": "alt+f4"}));
    let error = scene.refused(
        "option_not_found",
        "ui_select_option",
        &form,
        json!({"name_contains": "Country", "option": "Peru"}),
    );
    assert_eq!(error["options"], json!(["Brazil", "Japan", "Portugal"]));

    scene.fill(&form, "Digits", "12");
    scene.refused(
        "valor_nao_aplicado",
        "ui_set_value",
        &form,
        json!({"name_contains": "Digits", "value": "abc"}),
    );
    assert_has(&scene.element(&form, "Digits"), json!({"value": "12"}));
    never_reported(&scene, &form, &["locked", "pad"]);
}

#[test]
fn the_persons_pointer_needs_the_point_uncovered() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let (x, y) = middle(&scene.element(&form, "Pad"));
    let cover = scene.bystander();
    let id = cover.window.to_string();
    scene.run(&["wmctrl", "-ir", &id, "-b", "add,above"]);
    scene.run(&[
        "xdotool",
        "windowmove",
        "--sync",
        &id,
        &(x - 30).to_string(),
        &(y - 35).to_string(),
    ]);
    scene.raise(&form);
    scene.refused("target_covered", "ui_act", &form, click("Pad"));

    let (from_x, from_y) = middle(&scene.element(&form, "Card"));
    let drag = |to_x, to_y| json!({"from_x": from_x, "from_y": from_y, "to_x": to_x, "to_y": to_y});
    scene.refused("action_denied", "ui_drag", &form, drag(x, y));
    scene.refused("target_covered", "ui_drag", &form, drag(1, 1));
    never_reported(&scene, &form, &["pad", "name"]);
}

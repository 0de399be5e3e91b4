//! Actions that report their own effect.

use e2e::{App, Value, assert_has, assert_says, json, until};

use crate::scene::{Scene, each, reported};

fn effect(scene: &Scene, app: &App, name: &str) -> Value {
    scene.call("ui_act", app, json!({"intent": "click", "name_contains": name, "observe": true}))["observed"].take()
}

/// A change of focus that is still on its way would be reported as an effect.
fn await_focus(scene: &Scene, form: &App, focused: bool) {
    until("the focus to settle", || {
        (scene.element(form, "Name")["states"][0] == "focused") == focused
    });
}

#[test]
fn a_gtk_app_reports_elements_dialogs_and_nothing() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    await_focus(&scene, &form, true);
    let submitted = effect(&scene, &form, "Submit");
    assert_has(&submitted["updated"][0], json!({"role": "Text", "name": "Submitted"}));
    assert_eq!(effect(&scene, &form, "Idle"), json!({"changed": false}));
    let swapped = effect(&scene, &form, "Swap");
    assert_eq!(
        (each(&swapped["removed"], "name"), each(&swapped["added"], "name")),
        (vec!["Temporary"], vec!["Replacement"])
    );

    let dialog = effect(&scene, &form, "Confirm")["windows_opened"][0].take();
    assert_says(&dialog["outline"], "Text 'Really send?'");
    let yes = dialog["outline"]
        .as_str()
        .unwrap()
        .lines()
        .find(|line| line.contains("Button 'Yes'"))
        .unwrap();
    let yes = json!({"hwnd": dialog["hwnd"], "element_index": yes.split_whitespace().next(), "observe": true});
    let closed = scene.aipm.call("ui_invoke", yes)["observed"].take();
    assert_eq!(
        closed,
        json!({
            "changed": true,
            "windows_closed": [{"hwnd": dialog["hwnd"], "title": "Sure?"}],
            "windows_retitled": [{"hwnd": form.window, "title": "Form, sent"}],
        })
    );
    assert_eq!(reported(&form, "confirm")["answer"], 1);
}

#[test]
fn every_kind_of_action_can_be_observed() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    await_focus(&scene, &form, false);
    let observe = |tool, mut arguments: Value| {
        arguments["observe"] = true.into();
        scene.call(tool, &form, arguments)["observed"].take()
    };
    let set = observe("ui_set_value", json!({"name_contains": "City", "value": "Porto"}));
    assert_has(&set["updated"][0], json!({"name": "City", "value": "Porto"}));
    let picked =
        observe("ui_select_option", json!({"name_contains": "Country", "option": "Japan"}));
    assert_eq!(picked["updated"][0]["value"], "Japan");
    assert_has(&observe("focus_window", json!({})), json!({"changed": true, "focused": true}));
    assert_eq!(observe("ui_send_keys", json!({"text": "Ana"}))["updated"][0]["value"], "Ana");
    let (x, y) = crate::scene::middle(&scene.element(&form, "Submit"));
    let dragged =
        observe("ui_drag", json!({"from_x": x, "from_y": y, "to_x": x, "to_y": y, "steps": 4}));
    assert!(each(&dragged["updated"], "name").contains(&"Submitted"), "{dragged}");
}

#[test]
fn a_page_reports_its_new_title_and_text() {
    let scene = Scene::x11();
    let page = scene.chromium(0);
    scene.allow(&[&page]);
    // A starved browser can report later than any bound, so each round changes the page anew.
    until("an effect with both", || {
        effect(&scene, &page, "Agree");
        scene.click(&page, "Export");
        scene.shows(&page, "Export finished");
        let submitted = effect(&scene, &page, "Submit");
        let has_title =
            submitted["title"].as_str().is_some_and(|it| it.starts_with("Page||old|Brazil|"));
        has_title && each(&submitted["added"], "name").contains(&"Submitted")
    });
}

#[test]
fn a_terminal_reports_the_output_of_a_command() {
    let scene = Scene::x11();
    let shell = scene.launch(
        &["xfce4-terminal", "--disable-server", "-T", "Shell", "-x", "env", "PS1=> ", "sh"],
        "Shell",
    );
    scene.allow(&[&shell]);
    scene.shows(&shell, ">");
    let done = scene.call(
        "ui_send_keys",
        &shell,
        json!({"text": "echo $((6 * 7))", "key": "enter", "observe": true}),
    );
    assert_says(&done["observed"]["text"], "> echo $((6 * 7))");
    scene.shows(&shell, "\n42\n");
}

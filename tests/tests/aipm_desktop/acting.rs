//! Actions through accessibility, checked by their effect in the app.

use e2e::{assert_has, eventually, example, json, until};

use crate::scene::{Scene, each, middle, private_sockets, reported};

/// The focused window and the pointer's place.
fn persons_input(scene: &Scene) -> String {
    scene.run(&["xdotool", "getactivewindow", "getmouselocation", "getwindowfocus"])
}

#[test]
fn a_gtk_form_is_filled_in_the_background() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    let before = persons_input(&scene);

    assert_eq!(scene.fill(&form, "Name", "Zoë 日本 😀 {ENTER}")["mecanismo"], "uia");
    scene.fill(&form, "City", "Porto");
    scene.call("ui_set_value", &form, json!({"name_contains": "Password", "value": "s3cret"}));
    scene.call("ui_set_value", &form, json!({"name_contains": "Age", "value": 42}));
    scene.call("ui_select_option", &form, json!({"name_contains": "Country", "option": "japan"}));
    scene.click(&form, "Agree");
    let submit = scene.element(&form, "Submit")["element_index"].take();
    scene.call("ui_invoke", &form, json!({"element_index": submit}));

    let sent = json!({"name": "Zoë 日本 😀 {ENTER}", "city": "Porto", "password": "s3cret", "age": 42, "country": "Japan", "agree": true});
    assert_has(&reported(&form, "submit"), sent);
    assert_eq!(persons_input(&scene), before);

    scene.call("ui_set_value", &form, json!({"name_contains": "Name", "value": ""}));
    assert_eq!(reported(&form, "name")["text"], "");
    let known = scene.aipm.call(
        "get_app_knowledge",
        json!({"name": scene.name_of(&form), "action": "select_option"}),
    );
    assert_eq!(each(&known["recipes"], "element_name"), ["Country"]);
}

#[test]
fn qt_and_gtk4_forms_are_filled_in_the_background() {
    let scene = Scene::x11();
    for script in ["qt_form.py", "gtk4_form.py"] {
        let form = scene.script(script, "Form", &[]);
        scene.allow(&[&form]);
        let _front = scene.bystander();
        let before = persons_input(&scene);
        scene.fill(&form, "Name", "Zoë 日本 😀");
        scene.click(&form, "Submit");
        assert_eq!(reported(&form, "submit")["name"], "Zoë 日本 😀");
        assert_eq!(persons_input(&scene), before);
    }
}

#[test]
fn a_page_is_clicked_and_its_select_picked_in_the_background() {
    let scene = Scene::x11();
    let page = scene.chromium(0);
    scene.allow(&[&page]);
    let _front = scene.bystander();
    let before = persons_input(&scene);
    scene.call(
        "ui_act",
        &page,
        json!({"intent": "escolher", "name_contains": "Country", "option": "Portugal"}),
    );
    scene.click(&page, "Agree");
    scene.click(&page, "Submit");
    scene.window("Page||old|Portugal|true|");
    assert_eq!(persons_input(&scene), before);
}

#[test]
fn a_click_that_opens_a_modal_dialog_returns() {
    let scene = Scene::x11();
    for script in ["form.py", "qt_form.py"] {
        let form = scene.script(script, "Form", &[]);
        scene.allow(&[&form]);
        scene.click(&form, "Confirm");
        let dialog = scene.window("Sure?");
        let text = scene.aipm.call("read_window", json!({"hwnd": dialog}))["text"].take();
        assert!(text.as_str().unwrap().contains("Really send?"), "{text}");
        scene
            .aipm
            .call("ui_act", json!({"hwnd": dialog, "intent": "click", "name_contains": "Yes"}));
        assert_eq!(reported(&form, "confirm")["answer"], 1);
    }
}

#[test]
fn clicks_share_a_connection_since_gtk_leaks_each_one() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let after_a_click = || {
        scene.click(&form, "Submit");
        private_sockets(&form)
    };
    until("two clicks that leave the same connections, one for reads and one for clicks", || {
        let first = after_a_click();
        first.len() == 3 && after_a_click() == first
    });
}

#[test]
fn a_file_is_saved_through_mousepads_menu_and_dialog() {
    let scene = Scene::x11();
    let editor = scene.launch(&["mousepad", "--disable-server"], "Mousepad");
    scene.allow(&[&editor]);
    scene.call("ui_act", &editor, json!({"intent": "type", "role": "Edit", "text": "one\ntwo"}));
    scene.click(&editor, "Save As");

    let (dialog, path) = (scene.window("Save As"), scene.path("saved.txt"));
    let name = json!({"hwnd": dialog, "intent": "type", "name_contains": "Name", "text": path});
    until("the dialog to answer", || !scene.aipm.begin("ui_act", name.clone()).reply().is_error);
    // The dialog enables its button once it has checked the name.
    let save = json!({"hwnd": dialog, "intent": "click", "name_contains": "Save"});
    until("the button", || !scene.aipm.begin("ui_act", save.clone()).reply().is_error);
    let saved =
        eventually("the file", || std::fs::read_to_string(&path).ok().filter(|it| !it.is_empty()));
    assert_eq!(saved.trim_end(), "one\ntwo");
}

#[test]
fn a_row_is_selected_and_found_by_its_place() {
    let scene = Scene::x11();
    let form = scene.script("form.py", "Form", &["rows=3"]);
    scene.allow(&[&form]);
    assert_eq!(scene.click(&form, "Item 1")["mecanismo"], "fisico");
    let cell = scene.element(&form, "7 kg");
    assert_eq!(cell["states"], json!(["selected"]));

    let (x, y) = middle(&cell);
    let found = scene.call("ui_find_at", &form, json!({"x": x, "y": y}));
    assert_has(&found, json!({"element_index": cell["element_index"], "element_role": "DataItem"}));
    assert_eq!(
        scene.call("ui_find_at", &form, json!({"x": 0, "y": 0})),
        json!({"element_index": -1})
    );
}

#[test]
fn the_fill_form_example_fills_a_form_behind_another_window() {
    let scene = Scene::x11();
    let form = scene.form();
    let _front = scene.bystander();
    let (program, before) = (example("fill_form"), persons_input(&scene));
    let argv = [program.to_str().unwrap(), "Form", "Submit", "Name=Zoë", "Country=Japan"];
    assert!(scene.try_run(&argv).unwrap_err().contains("aipm allow"));

    scene.allow(&[&form]);
    assert!(scene.run(&argv).contains("Submitted"));
    assert_has(&reported(&form, "submit"), json!({"name": "Zoë", "country": "Japan"}));
    assert_eq!(persons_input(&scene), before);
}

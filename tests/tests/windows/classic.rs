//! Windows' own controls: in Notepad, and in a form that reports what happens to it.

use e2e::{Value, json, until};

use crate::scene::{Scene, each, reported, reports};

#[test]
fn a_form_reads_as_the_person_sees_it() {
    let scene = Scene::new();
    let app = scene.classic();
    scene.fill(&app, "Name", "Ada");
    scene.call("ui_select_option", &app, json!({"name_contains": "Country", "option": "Japan"}));
    scene.click(&app, "Post");
    scene.click(&app, "Courier");
    let text = scene.text(&app);
    for line in ["Name:", "Ada", "Japan", "Plum", "30%", "[ ] Agree", "( ) Post", "(x) Courier"] {
        assert!(text.lines().any(|it| it == line), "no {line} in {text}");
    }
    assert!(!text.contains("Brazil"), "{text}");
    scene.refused("element_disabled", "ui_invoke", &app, json!({"name_contains": "Refund"}));
}

#[test]
fn a_window_in_the_background_is_worked_and_stays_there() {
    let scene = Scene::new();
    let (app, front) = (scene.classic(), scene.notepad("front.txt", ""));
    scene.allow_named(["python", "notepad"]);
    scene.focus(&front);
    scene.call("ui_set_value", &app, json!({"name_contains": "Name", "value": "Ada"}));
    scene.call("ui_invoke", &app, json!({"name_contains": "Agree"}));
    scene.call("ui_select_option", &app, json!({"name_contains": "Stock", "option": "Pear"}));
    for (control, value) in
        [("Name", json!("Ada")), ("Agree", json!(true)), ("Stock", json!("Pear"))]
    {
        assert_eq!(reported(&app, control)["value"], value);
    }
    assert_eq!(reports(&app, "sent"), [Value::Null; 0]);
    let typing = json!({"intent": "type", "name_contains": "Name", "text": "Bo", "key": "x"});
    scene.call("ui_act", &app, typing);
    e2e::until("the key", || reported(&app, "Name")["value"].as_str().unwrap().contains('x'));
    assert!(front.is_in_front());
    assert_eq!(scene.text(&front), "");
}

#[test]
fn what_a_modal_dialog_blocks_is_not_acted_on() {
    let scene = Scene::new();
    let app = scene.classic();
    scene.click(&app, "Confirm");
    let dialog = scene.window("Sure?");
    let refusal =
        scene.refused("target_covered", "ui_invoke", &app, json!({"name_contains": "Agree"}));
    assert!(refusal["message"].as_str().unwrap().contains("Sure?"), "{refusal}");
    scene.refused("target_covered", "manage_window", &app, json!({"action": "close"}));
    let read = scene.aipm.call("read_window", json!({"hwnd": dialog}));
    assert!(read["text"].as_str().unwrap().contains("Really send?"), "{read}");
    scene.aipm.call("ui_invoke", json!({"hwnd": dialog, "name_contains": "No"}));
    assert_eq!(reported(&app, "Answer")["value"], "No");
    assert_eq!(reports(&app, "Agree"), [Value::Null; 0]);
}

#[test]
fn the_real_keyboard_and_pointer_reach_a_control() {
    let scene = Scene::new();
    let app = scene.classic();
    scene.focus(&app);
    let act = |arguments| scene.call("ui_act", &app, arguments);
    act(json!({"intent": "focus", "name_contains": "Name", "role": "Edit"}));
    scene.call("ui_send_keys", &app, json!({"text": "Zoë {日本} 🙂", "key": "home"}));
    scene.call("ui_send_keys", &app, json!({"key": "delete"}));
    scene.call("ui_send_keys", &app, json!({"key": "shift+j"}));
    until("the text", || reported(&app, "Name")["value"] == "Joë {日本} 🙂");

    act(json!({"intent": "right_click", "name_contains": "Agree"}));
    assert_eq!(reported(&app, "right")["value"], "Agree");
    act(json!({"intent": "double_click", "name_contains": "Pad"}));
    reported(&app, "double");
    let (x, y) = crate::scene::middle(&scene.element(&app, "Plum"));
    act(json!({"intent": "scroll", "direction": "down", "x": x, "y": y}));
    assert!(reported(&app, "wheel")["value"].as_i64() < Some(0));
}

#[test]
fn notepad_is_read_typed_in_and_waited_for() {
    let scene = Scene::new();
    let app = scene.notepad("list.txt", "milk\r\neggs");
    scene.allow_named(["notepad"]);
    assert_eq!(scene.shows(&app, "milk")["text"].as_str().unwrap().lines().next(), Some("milk"));
    let wait = scene.begin_wait(json!({"hwnd": app.window, "text_contains": "größer"}));
    scene.focus(&app);
    scene.call("ui_send_keys", &app, json!({"key": "ctrl+end"}));
    scene.call("ui_send_keys", &app, json!({"text": "\ngrößer"}));
    assert_eq!(wait.reply().ok()["line"], "größer");
    scene.shows(&app, "milk\neggs\ngrößer");
    let fields = scene.call("ui_find", &app, json!({"role": "Edit"}));
    assert_eq!(each(&fields["elements"], "value"), ["milk\neggs\ngrößer"]);
}

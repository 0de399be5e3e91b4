//! A dialog that nobody expected is never answered by an action that was meant for what lies behind it.

use e2e::{App, Value, assert_says, json, until};

use crate::apps::Toolkit;
use crate::scene::{PYTHON, Scene, aimed, reported, reports};

const PAYMENT: &str = "<input id=amount aria-label=Amount> <button onclick=\"say('sent', amount.value)\">OK</button>
<dialog id=update aria-label=Update>Update and restart now?
<button onclick=\"say('answer', 1); update.close()\">Later</button><button onclick=\"say('answer', 2)\">OK</button></dialog>
<script>onkeydown = event => { if (event.key == 'F2') { update.showModal(); say('asked') } }</script>";

/// `interrupt` makes the app ask its question, and returns once it has.
fn stops_the_steps(scene: &Scene, app: &App, interrupt: impl Fn()) {
    scene.allow(&[app]);
    let send = json!({"intent": "click", "name_contains": "OK"});
    let steps = json!({"steps": [
        {"intent": "type", "name_contains": "Amount", "text": "5"},
        {"intent": "wait", "file_exists": scene.path("go")},
        send,
    ]});
    let list = scene.aipm.begin("ui_steps", aimed(app, steps));
    until("the amount", || scene.element(app, "Amount")["value"] == "5");
    interrupt();
    scene.write("go", "");
    let error = list.reply().body;
    assert_eq!((&error["code"], &error["done"]), (&json!("target_covered"), &json!(2)), "{error}");
    assert_says(&error["dialog"]["outline"], "Update and restart now?");

    let later = json!({"intent": "click", "name_contains": "Later", "within": "restart now"});
    scene.steps(app, json!([later, send]));
    assert_eq!(reported(app, "sent")["value"], "5");
    assert_eq!(Value::from(reports(app, "answer")), json!([{"event": "answer", "value": 1}]));
}

#[test]
fn a_dialog_that_no_step_opened_stops_the_list() {
    let scene = Scene::x11();
    let signal = scene.path("update");
    let argv = [PYTHON, &e2e::app("interruption.py"), signal.to_str().unwrap()];
    stops_the_steps(&scene, &scene.launch(&argv, "Payment"), || {
        scene.write("update", "");
        scene.window("Update");
    });
}

#[test]
fn so_does_one_inside_a_page() {
    let scene = Scene::x11();
    let page = scene.page(Toolkit::Chromium, PAYMENT);
    stops_the_steps(&scene, &page, || {
        scene.run(&["xdotool", "key", "F2"]);
        reported(&page, "asked");
    });
}

/// `stay` is the browser's button that keeps the page.
fn keeps_a_draft(browser: Toolkit, stay: &str) {
    let scene = Scene::x11();
    let elsewhere = scene.write("elsewhere.html", "<title>Elsewhere</title>Another page");
    let html = format!(
        "<input id=draft aria-label=Draft> <a href='file://{}'>Archive</a>
        <button onclick=\"say('draft', draft.value)\">Check</button>
        <script>onbeforeunload = event => event.preventDefault()</script>",
        elsewhere.display()
    );
    let page = scene.page(browser, &html);
    scene.allow(&[&page]);
    scene.fill(&page, "Draft", "unsaved");
    scene.call("ui_send_keys", &page, json!({"text": "!"}));
    scene.click(&page, "Archive");
    scene.call("wait_for", &page, json!({"element_appears": stay, "timeout": 30}));

    let typing = json!({"intent": "type", "name_contains": "Draft", "text": "two words"});
    for (tool, arguments) in [
        ("ui_act", typing),
        ("ui_set_value", json!({"name_contains": "Draft", "value": "two words"})),
        ("ui_send_keys", json!({"text": "two words"})),
    ] {
        scene.refused("target_covered", tool, &page, arguments);
    }
    let click = |name| json!({"intent": "click", "name_contains": name});
    scene.steps(&page, json!([click(stay), click("Check")]));
    assert_eq!(reported(&page, "draft")["value"], "unsaved!");
}

#[test]
fn typing_never_answers_chromiums_question_about_leaving() {
    keeps_a_draft(Toolkit::Chromium, "Cancel");
}

#[test]
fn typing_never_answers_firefoxs_question_about_leaving() {
    keeps_a_draft(Toolkit::Firefox, "Stay on page");
}

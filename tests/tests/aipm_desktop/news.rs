//! What a reply tells unasked: what opened, what was announced, and whether a failure reached the app.

use e2e::{json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, each, has_reported};

const PAGE: &str = r#"
<button onclick="toast.textContent = 'Draft kept'; setTimeout(() => { toast.textContent = ''; say('gone', true) }, 2000)">Keep</button>
<button>Nothing</button>
<button onclick="question.showModal()">Discard</button>
<button onclick="setTimeout(() => late.hidden = false, 6000)">Start</button>
<button id=late hidden onclick="say('pressed', 'late')">Finish</button>
<input aria-label=Amount oninput="value = value.replace(/\D/g, '')">
<label><input type=checkbox onclick="parentNode.remove()">Fleeting</label>
<div id=toast role=status></div>
<dialog id=question aria-label="Lose the draft?"><button>Yes</button></dialog>"#;

fn a_reply_tells_what_came_of_it(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    scene.shows(&page, "Discard");
    let click = |name| json!({"intent": "click", "name_contains": name});

    let kept = scene.click(&page, "Keep");
    has_reported(&page, "gone", true);
    until("the toast to go", || !scene.text(&page).contains("Draft kept"));
    let told = [kept, scene.click(&page, "Nothing")].map(|mut it| it["announced"].take());
    assert!(told.contains(&json!(["Draft kept"])), "{told:?}");
    assert!(scene.click(&page, "Nothing")["announced"].is_null());

    let typo = scene.refused("elemento_nao_encontrado", "ui_act", &page, click("Discrad"));
    assert!(typo.to_string().contains("Discard") && typo["input_sent"].is_null(), "{typo}");
    let fill = json!({"intent": "type", "name_contains": "Amount", "text": "12 or so"});
    let changed = scene.refused("escrita_nao_verificavel", "ui_act", &page, fill);
    assert_eq!((&changed["input_sent"], &changed["value"]), (&json!(true), &json!("12")));
    let check = json!({"hwnd": page.window, "intent": "check", "name_contains": "Fleeting"});
    assert_eq!(scene.aipm.fail("ui_act", check)["input_sent"], true);

    let finish = json!({"intent": "click", "name_contains": "Finish", "timeout": 30});
    scene.steps(&page, json!([click("Start"), finish]));
    has_reported(&page, "pressed", "late");

    assert_eq!(each(&scene.click(&page, "Discard")["opened"], "title"), ["Lose the draft?"]);
}

#[test]
fn in_chromium() {
    a_reply_tells_what_came_of_it(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    a_reply_tells_what_came_of_it(Toolkit::Firefox);
}

#[test]
fn a_window_that_an_action_opened_is_named() {
    let scene = Scene::x11();
    let editor = scene.launch(&["mousepad"], "Mousepad");
    scene.allow(&[&editor]);
    let opened = scene.click(&editor, "Save As")["opened"].take();
    assert_eq!(each(&opened, "title"), ["Save As"]);
    let name = scene.run(&["xdotool", "getwindowname", &opened[0]["hwnd"].to_string()]);
    assert_eq!(name.trim(), "Save As");
}

//! Actions with the real keyboard and pointer, checked by their effect in the app.

use e2e::{App, assert_has, assert_says, json, until};

use crate::scene::{Scene, aimed, reported, reports};

/// More distinct characters than an X keyboard has spare keys, or one Wayland keymap takes.
fn many_scripts() -> String {
    ('ぁ'..='ゖ').chain("Zoë ñ Ж yz @{}~ 😀".chars()).collect()
}

#[test]
fn a_pages_fields_are_filled_by_falling_to_real_input() {
    let scene = Scene::x11();
    let page = scene.chromium(0);
    scene.allow(&[&page]);
    let error = scene.refused(
        "elemento_nao_suporta_set_value",
        "ui_set_value",
        &page,
        json!({"name_contains": "Name", "value": "x"}),
    );
    assert_says(&error["try_instead"], "ui_act");

    scene.refused(
        "campo_somente_leitura",
        "ui_act",
        &page,
        json!({"intent": "type", "name_contains": "Serial", "text": "x"}),
    );
    for field in ["Name", "Message"] {
        assert_eq!(scene.fill(&page, field, "Zoë 日本 😀")["mecanismo"], "fisico");
    }
    scene.click(&page, "Submit");
    scene.window("Page|Zoë 日本 😀|Zoë 日本 😀|Brazil|");

    scene.fill(&page, "Name", "");
    scene.fill(&page, "Message", "two\nlines");
    scene.fill(&page, "Password", "new one");
    scene.click(&page, "Submit");
    scene.window("Page||two lines|Brazil|");
}

#[test]
fn typing_is_right_under_a_german_layout_with_caps_lock_on() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    scene.run(&["xdotool", "key", "Caps_Lock"]);
    scene.run(&["setxkbmap", "de"]);
    let keyboard = || scene.run(&["sh", "-c", "xset q | grep 'Caps Lock'; xmodmap -pke"]);
    let before = keyboard();
    assert!(before.contains("Caps Lock:   on") && before.contains("udiaeresis"), "{before}");

    let text = many_scripts() + " Grüße {ENTER}";
    let done = scene.call("ui_send_keys", &form, json!({"text": text, "key": "enter"}));
    assert_has(&done, json!({"ok": true, "key_effect_verified": false}));
    assert_eq!(reported(&form, "submit")["name"], text);
    assert_eq!(keyboard(), before);
}

#[test]
fn typing_and_a_click_work_on_sway_at_scale_2() {
    let scene = Scene::sway();
    scene.run(&["swaymsg", "focus", "output", "HEADLESS-2"]);
    let form = scene.form();
    scene.allow(&[&form]);
    scene.call("ui_send_keys", &form, json!({"text": "wrong"}));
    scene.call("ui_send_keys", &form, json!({"key": "ctrl+a"}));
    scene.call("ui_send_keys", &form, json!({"text": many_scripts(), "key": "enter"}));
    assert_eq!(reported(&form, "submit")["name"], many_scripts());

    assert!(scene.element(&form, "Pad")["rect"]["x"].as_i64().unwrap() < 0);
    assert_eq!(scene.click(&form, "Pad")["mecanismo"], "fisico");
    reported(&form, "pad");
}

#[test]
fn nothing_is_clicked_under_a_bar_on_sway() {
    let scene = Scene::sway();
    let form = scene.form();
    scene.allow(&[&form]);
    let place = |key: &str| scene.element(&form, "Pad")["rect"][key].as_i64().unwrap();
    let room = || scene.run(&["sh", "-c", "swaymsg --type get_workspaces | jq '.[].rect'"]);
    let (whole, pad) = (room(), json!({"intent": "click", "name_contains": "Pad"}));
    let bar = ["swaynag", "--message", "A bar", "--message-padding", "400"];
    let bar = scene.spawn(&bar);
    until("the bar", || room() != whole);
    scene.run(&["swaymsg", "floating enable, resize set 600 700, move absolute position 0 0"]);
    until("the pad to lie under the bar", || place("y") + place("h") < 800);
    scene.refused("target_covered", "ui_act", &form, pad.clone());
    assert!(reports(&form, "pad").is_empty());

    drop(bar);
    until("the bar to go", || room() == whole);
    scene.call("ui_act", &form, pad);
    reported(&form, "pad");
}

pub(crate) fn assert_card_drops(scene: &Scene, form: &App) {
    let index = |name| scene.element(form, name)["element_index"].take();
    let drag = json!({"from_index": index("Card"), "to_index": index("Bin"), "hold_ms": 500});
    scene.call("ui_drag", form, drag);
    assert_eq!(reported(form, "drop")["text"], "card");
}

#[test]
fn a_real_drag_drops() {
    for scene in [Scene::x11(), Scene::sway()] {
        let form = scene.form();
        scene.allow(&[&form]);
        assert_card_drops(&scene, &form);
    }
}

#[test]
fn focus_is_given_and_confirmed() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    scene.run(&["xdotool", "windowminimize", "--sync", &form.window.to_string()]);
    scene.call("focus_window", &form, json!({}));
    assert_eq!(scene.run(&["xdotool", "getwindowfocus"]), form.window.to_string());
}

#[test]
fn typing_stops_when_the_focus_leaves() {
    let scene = Scene::x11();
    let (other, form) = (scene.script("form.py", "Innocent", &[]), scene.form());
    scene.allow(&[&form]);
    scene.raise(&form);
    let typing = scene
        .aipm
        .begin("ui_send_keys", aimed(&form, json!({"text": "a".repeat(4000), "key": "enter"})));
    reported(&form, "name");
    scene.raise(&other);

    let error = typing.reply().err();
    assert_eq!(error["code"], "janela_nao_esta_em_primeiro_plano");
    assert_says(&error["message"], "of 4000 keys");
    // Once it has a later key, it has had every earlier one.
    scene.run(&["xdotool", "key", "z"]);
    assert_eq!(reported(&other, "name")["text"], "z");
    assert_eq!(reports(&form, "submit").len(), 0);
}

#[test]
fn a_cancelled_drag_lets_go_of_the_button() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let is_held = || {
        scene
            .run(&["xinput", "query-state", "Virtual core XTEST pointer"])
            .contains("button[1]=down")
    };
    let index = |name| scene.element(&form, name)["element_index"].take();
    let ends = json!({"from_index": index("Card"), "to_index": index("Bin"), "hold_ms": 2000, "steps": 200});
    let drag = scene.aipm.begin("ui_drag", aimed(&form, ends));
    until("the button to go down", is_held);
    drag.cancel();
    until("the button to go up", || !is_held());
    scene.click(&form, "Submit");
    reported(&form, "submit");
    assert_eq!(reports(&form, "drop").len(), 0);
}

#[test]
fn text_that_cannot_be_confirmed_holds_back_the_key() {
    let scene = Scene::x11();
    let typed = scene.path("typed");
    let xterm =
        scene.open(&["xterm", "-T", "Blind", "-e", "tee", typed.to_str().unwrap()], "Blind");
    scene.allow(&[&xterm]);
    scene.raise(&xterm);
    let error = scene.refused(
        "escrita_nao_verificavel",
        "ui_send_keys",
        &xterm,
        json!({"text": "one", "key": "enter"}),
    );
    assert_says(&error["message"], "key was not pressed");
    scene.call("ui_send_keys", &xterm, json!({"key": "2"}));
    scene.call("ui_send_keys", &xterm, json!({"key": "enter"}));
    until("one line", || std::fs::read_to_string(&typed).is_ok_and(|text| text == "one2\n"));
}

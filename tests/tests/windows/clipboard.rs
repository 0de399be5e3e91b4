//! `clipboard`, with real apps on the other side.

use e2e::{json, until};

use crate::scene::{Scene, each, reported, reports};

#[test]
fn the_clipboard_is_shared_with_notepad() {
    let scene = Scene::new();
    let editor = scene.notepad("pasted.txt", "");
    let press = |key| scene.call("ui_send_keys", &editor, json!({"key": key}));
    scene.allow_named(["notepad"]);
    scene.focus(&editor);
    assert_eq!(scene.aipm.fail("clipboard", json!({}))["code"], "action_denied");
    scene.write("aipm/sharing.cfg", "clipboard = on");
    scene.aipm.call("clipboard", json!({"text": "Zoë & 日本"}));
    press("ctrl+v");
    scene.shows(&editor, "Zoë & 日本");

    scene.call("ui_act", &editor, json!({"intent": "type", "role": "Edit", "text": "größer"}));
    press("ctrl+a");
    press("ctrl+c");
    until("the copy", || scene.aipm.begin("clipboard", json!({})).reply().body["text"] == "größer");
    scene.write("aipm/hidden.cfg", "hide = notepad");
    assert_eq!(scene.aipm.fail("clipboard", json!({}))["code"], "app_hidden");
}

#[test]
fn what_a_password_manager_copied_is_withheld() {
    let scene = Scene::new();
    scene.write("aipm/sharing.cfg", "clipboard = on");
    let manager = scene.script("qt_secret_copier.py", &[], "Manager");
    reported(&manager, "copied");
    assert_eq!(scene.aipm.fail("clipboard", json!({}))["code"], "action_denied");
}

#[test]
fn lines_are_pasted_as_lines_and_long_text_leaves_the_clipboard_as_it_was() {
    let scene = Scene::new();
    let editor = scene.notepad("lines.txt", "");
    let press = |key| scene.call("ui_send_keys", &editor, json!({"key": key}));
    scene.allow_named(["notepad", "python"]);
    scene.write("aipm/sharing.cfg", "clipboard = on");
    scene.aipm.call("clipboard", json!({"text": "one\ntwo"}));
    press("ctrl+v");
    press("ctrl+s");
    let saved = || std::fs::read_to_string(scene.path("lines.txt")).unwrap_or_default();
    until("the file", || saved() == "one\r\ntwo");
    press("ctrl+a");
    press("ctrl+c");

    // Qt's fields take no text at their caret.
    let form = scene.script("controls/qt.py", &["PySide6"], "Controls");
    let long = "日本".repeat(100);
    scene.shows(&form, "Plum");
    scene.click(&form, "Begin");
    reported(&form, "Begin");
    scene.fill(&form, "Name", &long);
    assert_eq!(each(&reports(&form, "Name").into(), "value"), [long]);
    assert_eq!(scene.aipm.call("clipboard", json!({}))["text"], "one\ntwo");
}

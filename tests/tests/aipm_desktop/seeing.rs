//! A read is what the person sees in a native app, and says what it could not see.

use e2e::{App, app, json, until};

use crate::apps::Toolkit;
use crate::scene::{PYTHON, Scene, middle, reported, reports};

fn surroundings(scene: &Scene) -> App {
    let window = scene.open(&[PYTHON, &app("surroundings.py")], "Surroundings");
    scene.allow(&[&window]);
    until("the list", || {
        scene
            .aipm
            .begin("read_window", json!({"hwnd": window.window}))
            .reply()
            .text
            .contains("name 9001")
    });
    window
}

#[test]
fn hidden_pages_and_columns_are_left_out_and_a_huge_list_gives_its_rows_in_view() {
    let scene = Scene::x11();
    let window = surroundings(&scene);
    let read = scene.call("read_window", &window, json!({}));
    let text = read["text"].as_str().unwrap();
    assert!(text.contains("Front page") && text.contains("Name\tSize\n"), "{text}");
    assert!(text.contains("\nname 9001\tsize 9001\n") && text.lines().count() < 30, "{text}");
    assert!(!text.contains("Back page") && !text.contains("private"), "{text}");
    assert!(text.contains("Inner front\nFar below\n"), "{text}");
    assert!(read["next_action"].as_str().unwrap().contains("rows in view"));
    let missing = scene.call("ui_find", &window, json!({"name_contains": "name 17"}));
    assert_eq!((&missing["total"], &missing["truncated"]), (&json!(0), &json!(true)));
}

fn an_open_menu_is_read_and_clicked(scene: &Scene) {
    let window = surroundings(scene);
    assert!(!scene.text(&window).contains("Rename"));
    scene.call("ui_send_keys", &window, json!({"key": "shift+f10"}));
    scene.shows(&window, "Rename");
    scene.click(&window, "Rename");
    reported(&window, "renamed");
}

#[test]
fn a_context_menu_is_read_and_clicked_on_x11() {
    an_open_menu_is_read_and_clicked(&Scene::x11());
}

#[test]
fn a_context_menu_is_read_and_clicked_on_sway() {
    an_open_menu_is_read_and_clicked(&Scene::sway());
}

#[test]
fn qts_context_menu_is_read_although_it_is_in_no_tree() {
    let scene = Scene::x11();
    let editor = scene.launch(&["featherpad"], "Untitled");
    scene.allow(&[&editor]);
    let (x, y) = middle(&scene.call("ui_find", &editor, json!({"role": "Edit"}))["elements"][0]);
    assert!(!scene.text(&editor).contains("Select All"));
    scene.run(&["xdotool", "mousemove", &x.to_string(), &y.to_string(), "click", "3"]);
    scene.shows(&editor, "Select All");
}

#[test]
fn a_menu_bars_menu_is_read_only_while_it_is_open() {
    let scene = Scene::x11();
    let window = surroundings(&scene);
    assert!(!scene.text(&window).contains("Sharpen"));
    scene.call("ui_send_keys", &window, json!({"key": "alt+t"}));
    scene.shows(&window, "Sharpen");
}

#[test]
fn a_window_behind_its_modal_dialog_cannot_be_acted_on() {
    let scene = Scene::x11();
    let window = surroundings(&scene);
    scene.click(&window, "Ask");
    let pay = json!({"intent": "click", "name_contains": "Pay"});
    let refusal = scene.refused("target_covered", "ui_act", &window, pay);
    assert!(refusal["message"].as_str().unwrap().contains("\"Really?\""), "{refusal}");
    let dialog = scene.window("Really?");
    let read = scene.call("read_window", &window, json!({}));
    assert!(read["note"].as_str().unwrap().contains("\"Really?\""), "{read}");
    assert!(reports(&window, "paid").is_empty());

    scene.aipm.call("ui_invoke", json!({"hwnd": dialog, "name_contains": "No"}));
    scene.click(&window, "Pay");
    reported(&window, "paid");
}

#[test]
fn a_minimised_window_reads_as_before() {
    let scene = Scene::x11();
    for (window, text) in
        [(scene.form(), "Submit"), (scene.page(Toolkit::Firefox, "<p>Still here"), "Still here")]
    {
        let before = scene.shows(&window, text)["text"].take();
        scene.run(&["xdotool", "windowminimize", "--sync", &window.window.to_string()]);
        // An app takes a moment to notice, and a wait that finds nothing reads all through it.
        let gone = scene.call("wait_for", &window, json!({"element_gone": text, "timeout": 2}));
        assert_eq!(gone["satisfied"], false);
        assert_eq!(scene.text(&window), before);
    }
}

#[test]
fn hidden_text_stays_hidden_behind_any_mask() {
    keeps_masked_text_hidden(Toolkit::OldGtk4);
}

#[test]
fn hidden_text_stays_hidden_in_the_newest_gtk4() {
    keeps_masked_text_hidden(Toolkit::Gtk4);
}

fn keeps_masked_text_hidden(toolkit: Toolkit) {
    let scene = Scene::x11();
    let window = scene.launch(&[&toolkit.python(), &app("gtk4_masks.py")], "Masks");
    for tool in ["read_window", "get_ui_tree", "ui_find"] {
        let reply = scene.call(tool, &window, json!({})).to_string();
        assert!(!reply.contains("canary") && reply.contains("xxx"), "{reply}");
    }
    assert!(scene.text(&window).ends_with("xxx\n7"));
}

#[test]
fn an_app_from_before_accessibility_is_named_and_a_later_one_is_read() {
    let desktop = e2e::Desktop::x11();
    let page = app("page.html");
    let scene = Scene { aipm: desktop.aipm(), desktop };
    let early = scene.open_chromium(&page, "Page", &[]);
    let health = scene.aipm.call("health_check", json!({}));
    let is_it = |it: &&e2e::Value| it["code"] == "apps_need_restart";
    let warning = health["warnings"].as_array().unwrap().iter().find(is_it);
    assert!(
        warning.is_some_and(|it| it["message"].as_str().unwrap().contains("chromium")),
        "{health}"
    );
    drop(early);

    let later = scene.answering(scene.open_chromium(&page, "Page", &[]), "Page");
    assert!(!scene.text(&later).is_empty());
}

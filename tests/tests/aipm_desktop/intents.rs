//! The intents beyond click, type and select, in every toolkit, each checked in the app.

use e2e::{Value, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, middle, reported, reports};

macro_rules! in_each_toolkit {
    ($($name:ident: $toolkit:ident),*) => {$(
        fn $name(scene: &Scene) {
            works_the_form(scene, Toolkit::$toolkit);
        }
        on_all_desktops!($name);
    )*};
}

in_each_toolkit!(gtk3: Gtk3, newest_gtk4: Gtk4, newest_qt6: Qt6, chromium: Chromium, firefox: Firefox);
on_all_desktops!(a_tooltip_and_a_context_menu_are_observed);

fn works_the_form(scene: &Scene, toolkit: Toolkit) {
    let form = scene.controls(toolkit, 1.0);
    scene.allow(&[&form]);
    scene.click(&form, "Begin");
    reported(&form, "Begin");
    let act = |intent: &str, name: &str, mut more: Value| {
        (more["intent"], more["name_contains"]) = (intent.into(), name.into());
        scene.call("ui_act", &form, more)
    };
    let values =
        |event| Vec::from_iter(reports(&form, event).into_iter().map(|mut it| it["value"].take()));

    for name in ["Agree", "Bold"] {
        let has_acted = ["uncheck", "check", "check", "uncheck"]
            .map(|intent| act(intent, name, json!({}))["mecanismo"].is_string());
        assert_eq!(has_acted, [false, true, false, true], "{name}");
        until("both changes", || values(name) == [true, false]);
    }
    scene.refused(
        "invalid_params",
        "ui_act",
        &form,
        json!({"intent": "check", "name_contains": "Confirm"}),
    );

    act("type", "Name", json!({"text": "Zoë!", "key": "end"}));
    scene.call("ui_send_keys", &form, json!({"key": "backspace"}));
    until("the key to reach the field", || reported(&form, "Name")["value"] == "Zoë");
    act("focus", "Password", json!({}));
    let blind = scene.call("ui_send_keys", &form, json!({"text": "hush", "confirm": false}));
    assert_eq!(blind["verified"], false);
    until("the text to reach the field", || values("Password").pop() == Some("hush".into()));

    let (x, y) = middle(&scene.element(&form, "Pad"));
    scene.call("ui_act", &form, json!({"intent": "click", "x": x, "y": y}));
    reported(&form, "Pad");
    scene.refused("target_covered", "ui_act", &form, json!({"intent": "click", "x": x, "y": 9000}));
    assert_eq!(values("double").len(), 0);
    act("double_click", "Pad", json!({}));
    reported(&form, "double");

    act("scroll", "Far", json!({}));
    let (x, y) = middle(&scene.element(&form, "Far"));
    assert_eq!(scene.call("ui_find_at", &form, json!({"x": x, "y": y}))["element_name"], "Far");
    assert_eq!(values("Confirm").len(), 0);
}

#[test]
fn a_long_text_is_scrolled_behind_another_window_until_there_is_no_more() {
    let scene = Scene::x11();
    let text: String = (1..=150).map(|n| format!("line {n}\n")).collect();
    let file = scene.write("long.txt", text);
    for editor in ["mousepad", "featherpad"] {
        let editor = scene.launch(&[editor, file.to_str().unwrap()], "long.txt");
        scene.shows(&editor, "line 150");
        scene.allow(&[&editor]);
        let _other = scene.bystander();
        let has_more = |direction| {
            let scroll = json!({"intent": "scroll", "direction": direction});
            scene.call("ui_act", &editor, scroll)["more"].as_bool().unwrap()
        };
        assert!(!has_more("start") && !has_more("up"));
        let screens = (0..30).take_while(|_| has_more("down")).count();
        assert!((3..30).contains(&screens), "{screens}");
        assert!(has_more("up") && !has_more("end"));
    }
}

#[test]
fn branches_open_and_close_once() {
    let scene = Scene::x11();
    let details =
        "<details ontoggle='say(`open`, open)'><summary>Shipping</summary>By boat</details>";
    let demo = || (scene.launch(&["gtk3-demo"], "Application Class"), "Entry", "Search Entry");
    let pages = [Toolkit::Chromium, Toolkit::Firefox].into_iter();
    let pages = pages.map(|browser| (scene.page(browser, details), "Shipping", "By boat"));
    for (app, branch, inside) in std::iter::once_with(demo).chain(pages) {
        scene.allow(&[&app]);
        for (intent, is_open) in [("expand", true), ("collapse", false)] {
            let act =
                || scene.call("ui_act", &app, json!({"intent": intent, "name_contains": branch}));
            assert!(act()["mecanismo"].is_string() && act()["mecanismo"].is_null(), "{branch}");
            until(intent, || scene.text(&app).contains(inside) == is_open);
        }
    }
}

fn a_tooltip_and_a_context_menu_are_observed(scene: &Scene) {
    scene.write("papers/lease.txt", "");
    let thunar = scene.thunar(&scene.path("papers"));
    scene.allow(&[&thunar]);
    scene.steps(&thunar, json!([{"intent": "keys", "key": "ctrl+2"}]));
    let observe = |intent, role: &str, name| {
        let mut act = json!({"intent": intent, "name_contains": name, "observe_format": "outline"});
        act["role"] = role.into();
        scene.call("ui_act", &thunar, act).to_string()
    };
    let tooltip = observe("hover", "Button", "Home");
    assert!(tooltip.contains("Go to the home folder"), "{tooltip}");
    let menu = observe("right_click", "DataItem", "lease.txt");
    assert!(menu.contains("MenuItem 'Rename"), "{menu}");
}

//! The pointer goes only where its element is, and a place is right or left out.

use e2e::{App, Value, assert_says, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, middle, reported, reports};

const UNDER_A_HEADER: &str = r#"
<button onpointerdown="say('header')" style="position:fixed; inset:0; width:100%; height:160px; z-index:9">Sign out</button>
<div style="height:200px"></div>
<input aria-label=Nickname oninput="say('Nickname', value)">
<button onpointerdown="say('from')">Card</button>
<div style="height:60px"></div>
<button onpointerup="say('to')">Bin</button>
<div style="height:3000px"></div>
<button onclick="window.scrollTo(0, 150); say('scrolled')">Scroll</button>
<button onclick="say('veil')" style="position:fixed; right:0; bottom:0; z-index:9; padding:40px">Veil</button>
<button style="position:fixed; right:30px; bottom:30px">Lost</button>"#;

fn drag_ends(scene: &Scene, app: &App, from: &str, to: &str) -> Value {
    let index = |name| scene.element(app, name)["element_index"].take();
    json!({"from_index": index(from), "to_index": index(to), "steps": 4})
}

fn keeps_off_a_fixed_header(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, UNDER_A_HEADER);
    scene.allow(&[&page]);
    let scroll_under_header = |name| {
        scene.click(&page, "Scroll");
        until("the header to be over it", || {
            let (x, y) = middle(&scene.element(&page, name));
            scene.call("ui_find_at", &page, json!({"x": x, "y": y}))["element_name"] == "Sign out"
        });
    };
    scroll_under_header("Nickname");
    scene.fill(&page, "Nickname", "k");
    assert_eq!(reported(&page, "Nickname")["value"], "k");

    scroll_under_header("Card");
    scene.call("ui_drag", &page, drag_ends(&scene, &page, "Card", "Bin"));
    reported(&page, "from");
    reported(&page, "to");

    let error =
        scene.refused("target_covered", "ui_drag", &page, drag_ends(&scene, &page, "Bin", "Lost"));
    assert_says(&error["message"], "Veil");
    assert_eq!(reports(&page, "header").len() + reports(&page, "veil").len(), 0);
}

#[test]
fn nothing_in_a_fixed_header_is_pressed_in_chromium() {
    keeps_off_a_fixed_header(Toolkit::Chromium);
}

#[test]
fn nothing_in_a_fixed_header_is_pressed_in_firefox() {
    keeps_off_a_fixed_header(Toolkit::Firefox);
}

#[test]
fn what_is_scrolled_away_is_brought_into_view_for_the_pointer() {
    brings_into_view([Toolkit::Gtk3, Toolkit::OldGtk4]);
}

#[test]
fn what_is_scrolled_away_is_brought_into_view_in_the_newest_toolkits() {
    brings_into_view([Toolkit::Gtk4, Toolkit::Qt6]);
}

fn brings_into_view(toolkits: [Toolkit; 2]) {
    for toolkit in toolkits {
        let scene = Scene::x11();
        let form = scene.controls(toolkit, 1.0);
        scene.allow(&[&form]);
        scene.call("ui_drag", &form, drag_ends(&scene, &form, "Far", "Name"));
        assert_eq!(reported(&form, "press")["value"], "Far", "{toolkit:?}");
    }
}

#[test]
fn an_open_menu_takes_the_pointer_for_its_own_items_only() {
    for toolkit in [Toolkit::Gtk3, Toolkit::Qt5] {
        let scene = Scene::x11();
        let form = scene.controls(toolkit, 1.0);
        scene.allow(&[&form]);
        scene.click(&form, "Begin");
        scene.click(&form, "Order");
        until("the menu to open", || scene.element(&form, "Archive")["rect"].is_object());
        let pad = json!({"intent": "click", "name_contains": "Pad"});
        assert_says(
            &scene.refused("target_covered", "ui_act", &form, pad)["next_action"],
            "escape",
        );
        scene.call("ui_drag", &form, drag_ends(&scene, &form, "Archive", "Archive"));
        reported(&form, "Archive");
    }
}

#[test]
fn libreoffices_tool_bars_and_cells_are_where_they_are_said_to_be() {
    let scene = Scene::x11();
    let calc = scene.office("--calc", "LibreOffice Calc");
    scene.allow_named(["soffice.bin"]);
    let bold = || {
        let query = json!({"name_contains": "Bold", "role": "Button"});
        scene.call("ui_find", &calc, query)["elements"][0].take()
    };
    // Near the top, which the menu bar's height would put outside it.
    let (x, y) = (middle(&bold()).0, bold()["rect"]["y"].as_i64().unwrap() + 4);
    scene.run(&["xdotool", "mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    until("Bold to be on", || bold()["states"].to_string().contains("checked"));

    scene.click(&calc, "C5");
    until("the name box to show the cell", || {
        let fields = scene.call("ui_find", &calc, json!({"role": "Edit"}));
        fields["elements"].as_array().unwrap().iter().any(|it| it["value"] == "C5")
    });
    scene.fill(&calc, "B2", "21");
    assert_eq!(scene.fill(&calc, "B3", "=B2*2")["value"], "42");
    scene.click(&calc, "Find and Replace...");
    scene.window("Find and Replace");
}

//! `select` on drop-downs that a page's script draws, each with a habit of a well-known library.

use e2e::{json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reports};

fn options_are_picked_as_a_person_would(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, include_str!("../../apps/drop_downs.html"));
    scene.allow(&[&page]);
    scene.shows(&page, "Journey");
    scene.click(&page, "Owned");
    scene.shows(&page, "Sledge");
    scene.click(&page, "Bus");
    has_reported(&page, "Owned", "Bus");

    let select =
        |name, option| json!({"intent": "select", "name_contains": name, "option": option});
    scene.click(&page, "Fleeting");
    scene.shows(&page, "Sledge");
    scene.click(&page, "Ferry");
    has_reported(&page, "Fleeting", "Ferry");

    let refusal = scene.refused("option_not_found", "ui_act", &page, select("Modal", "Rocket"));
    assert_eq!(refusal["options"], json!(["Bus", "Tram", "Ferry", "Sledge"]));
    assert!(refusal["input_sent"].is_null(), "{refusal}");
    until("the list to close", || !scene.text(&page).contains("Tram"));
    assert!(reports(&page, "Modal").is_empty());

    for (name, option) in [
        ("Fleeting", "Tram"),
        ("Modal", "Ferry"),
        ("Copied", "Tram"),
        ("Copied", "Sledge"),
        ("Filtered", "Stop 742"),
        ("Owned", "Tram"),
        ("Sparse", "Ferry"),
        ("Picker", "Sledge"),
    ] {
        scene.call("ui_act", &page, select(name, option));
        has_reported(&page, name, option);
    }
}

#[test]
fn in_chromium() {
    options_are_picked_as_a_person_would(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    options_are_picked_as_a_person_would(Toolkit::Firefox);
}

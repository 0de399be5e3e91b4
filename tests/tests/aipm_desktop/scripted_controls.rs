//! Controls that a page's script makes, each with a habit of a well-known library.

use e2e::json;

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reports};

fn controls_are_worked_as_a_person_would(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, include_str!("../../apps/scripted_controls.html"));
    scene.allow(&[&page]);
    scene.shows(&page, "Booking");
    let act = |intent, name| json!({"intent": intent, "name_contains": name});
    let typing = |name, text| json!({"intent": "type", "name_contains": name, "text": text});

    scene.call("ui_act", &page, act("check", "Luggage > Skis"));
    has_reported(&page, "marked", "true");
    assert!(reports(&page, "row").is_empty());
    scene.click(&page, "Hire > Skis");
    has_reported(&page, "row", "Hire");
    scene.click(&page, "Excellent");
    has_reported(&page, "rated", true);
    scene.call("ui_act", &page, typing("Departure", "17:45"));
    has_reported(&page, "time", "17:45");
    scene.call("ui_act", &page, typing("Passcode", "4711"));
    has_reported(&page, "code", "4711");

    // A backdrop blocks the page, although no dialog is marked as modal.
    scene.click(&page, "Review");
    scene.shows(&page, "Last look");
    scene.refused("target_covered", "ui_act", &page, act("click", "Erase"));
    scene.refused("target_covered", "ui_act", &page, typing("Remark", "Late"));
    scene.click(&page, "Confirm");
    has_reported(&page, "confirmed", "layer");
    assert!(reports(&page, "erased").is_empty());
    scene.click(&page, "Erase");
    has_reported(&page, "erased", true);
}

#[test]
fn in_chromium() {
    controls_are_worked_as_a_person_would(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    controls_are_worked_as_a_person_would(Toolkit::Firefox);
}

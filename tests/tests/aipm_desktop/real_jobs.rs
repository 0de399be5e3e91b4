//! One real job in each browser and in each of the newer toolkits, checked in the app.

use e2e::json;

use crate::apps::Toolkit;
use crate::scene::{Scene, reported};

const ORDER: &str = r#"
<form onsubmit="say('order', Object.fromEntries(new FormData(this))); done.hidden = false; return false">
  <label>Full name <input name=who required></label>
  <label><input name=gift type=checkbox> Gift wrap</label>
  <button>Place order</button>
</form>
<p id=done hidden>Thank you</p>"#;

fn places_an_order(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, ORDER);
    scene.allow(&[&page]);
    scene.shows(&page, "Place order");
    scene.fill(&page, "Full name", "Zoë Núñez");
    scene.click(&page, "Gift wrap");
    scene.click(&page, "Place order");
    assert_eq!(reported(&page, "order")["value"], json!({"who": "Zoë Núñez", "gift": "on"}));
    scene.shows(&page, "Thank you");
}

#[test]
fn an_order_is_placed_in_firefox() {
    places_an_order(Toolkit::Firefox);
}

#[test]
fn an_order_is_placed_in_a_chromium_app_window() {
    places_an_order(Toolkit::Chromium);
}

fn sends_a_form(toolkit: Toolkit) {
    let scene = Scene::x11();
    let form = scene.controls(toolkit, 1.0);
    scene.allow(&[&form]);
    scene.fill(&form, "Name", "Zoë");
    scene.click(&form, "Confirm");
    let yes = json!({"hwnd": scene.window("Sure?"), "intent": "click", "name_contains": "Yes"});
    scene.aipm.call("ui_act", yes);
    assert_eq!(reported(&form, "Name")["value"], "Zoë");
    assert_eq!(reported(&form, "Answer")["value"], "Yes");
}

#[test]
fn a_form_is_sent_through_its_dialog_in_the_newest_qt6() {
    sends_a_form(Toolkit::Qt6);
}

#[test]
fn a_form_is_sent_through_its_dialog_in_the_newest_gtk4() {
    sends_a_form(Toolkit::Gtk4);
}

#[test]
fn libreoffice_starts_without_a_greeting() {
    let scene = Scene::x11();
    let calc = scene.office("--calc", "LibreOffice Calc");
    assert_eq!(scene.element(&calc, "Bold")["role"], "Button");
    assert_eq!(scene.windows().len(), 1);
}

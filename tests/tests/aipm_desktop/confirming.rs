//! `ok` means that it happened, and a failure that it did not.

use e2e::{assert_says, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reported, reports};

const FIELDS: &str = r#"
<input aria-label=Rebuilt oninput="say('Rebuilt', value); if (!dataset.again) {
  const twin = this.cloneNode(); twin.dataset.again = 1; this.replaceWith(twin); twin.focus(); twin.selectionStart = 99 }">
<input aria-label=Phone oninput="value = value.replace(/\D/g, '').replace(/^(\d{3})(?=\d)/, '($1) ')">
<input aria-label=City oninput="const typed = value.length;
  if (typed && 'Porto'.startsWith(value)) { value = 'Porto'; setSelectionRange(typed, 5) }">
<input aria-label=Short maxlength=3>
<input aria-label=Arrival type=date onchange="say('Arrival', value)">
<input aria-label=Stuck type=checkbox onclick="say('Stuck'); return false">
<select aria-label=Size onchange="say('Size', value)"><option>Small<option disabled>Medium<option>Large box</select>
<select aria-label=Extras multiple onchange="say('Extras', selectedOptions.length)"><option>Cheese<option>Olives</select>"#;

fn tells_what_landed(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, FIELDS);
    scene.allow(&[&page]);
    scene.fill(&page, "Rebuilt", "hello");
    has_reported(&page, "Rebuilt", "hello");
    assert_eq!(scene.fill(&page, "Phone", "5551234")["value"], "(555) 1234");
    assert_eq!(scene.fill(&page, "City", "P")["value"], "Porto");
    let too_long = json!({"intent": "type", "name_contains": "Short", "text": "abcdef"});
    assert_eq!(scene.refused("escrita_nao_verificavel", "ui_act", &page, too_long)["value"], "abc");

    scene.fill(&page, "Arrival", "2031-04-05");
    has_reported(&page, "Arrival", "2031-04-05");
    scene.fill(&page, "Month", "11");
    has_reported(&page, "Arrival", "2031-11-05");

    scene.refused(
        "erro_uia",
        "ui_act",
        &page,
        json!({"intent": "click", "name_contains": "Stuck"}),
    );
    assert_eq!(reports(&page, "Stuck").len(), 1);

    let pick = |option| json!({"intent": "select", "name_contains": "Size", "option": option});
    scene.refused("element_disabled", "ui_act", &page, pick("Medium"));
    scene.refused("option_not_found", "ui_act", &page, pick("lar"));
    assert_eq!(scene.call("ui_act", &page, pick("large"))["value"], "Large box");
    has_reported(&page, "Size", "Large box");

    for _ in 0..2 {
        scene.click(&page, "Olives");
    }
    scene.call("ui_act", &page, pick("Small"));
    has_reported(&page, "Size", "Small");
    assert_eq!(reported(&page, "Extras")["value"], 1);
}

#[test]
fn chromium_tells_what_landed() {
    tells_what_landed(Toolkit::Chromium);
}

#[test]
fn firefox_tells_what_landed() {
    tells_what_landed(Toolkit::Firefox);
}

#[test]
fn a_check_box_in_a_gtk_table_takes_a_real_click() {
    let scene = Scene::x11();
    let form = scene.controls(Toolkit::Gtk3, 1.0);
    scene.allow(&[&form]);
    scene.click(&form, "Begin");
    let weight = scene.element(&form, "14 kg")["rect"].take();
    let side = |name| weight[name].as_i64().unwrap();
    let beside = json!({"x": side("x") + side("w") + 25, "y": side("y") + side("h") / 2});
    let index = scene.call("ui_find_at", &form, beside)["element_index"].take();

    scene.refused(
        "elemento_nao_suporta_invoke",
        "ui_invoke",
        &form,
        json!({"element_index": index}),
    );
    for is_on in [true, false] {
        scene.call("ui_act", &form, json!({"intent": "click", "element_index": index}));
        has_reported(&form, "Ripe", is_on);
    }
}

#[test]
fn a_list_in_the_newest_qt_is_never_picked_by_halves() {
    let scene = Scene::x11();
    let form = scene.controls(Toolkit::Qt6, 1.0);
    scene.allow(&[&form]);
    let list = scene.call("ui_find", &form, json!({"role": "ComboBox"}))["elements"][0].take();
    let japan = json!({"element_index": list["element_index"], "option": "Japan"});
    let error = scene.refused("elemento_nao_suporta_selecao", "ui_select_option", &form, japan);
    assert_says(&error["try_instead"], "intent select");

    assert_eq!(reports(&form, "Country").len(), 0);

    let _front = scene.bystander();
    scene.click(&form, "Begin");
    scene.call("ui_act", &form, json!({"intent": "select", "role": "ComboBox", "option": "Japan"}));
    has_reported(&form, "Country", "Japan");
    for row in ["Plum", "Plum", "Pear"] {
        scene.click(&form, row);
        has_reported(&form, "Stock", row);
    }
}

#[test]
fn qt_runs_a_late_menu_item_a_tool_button_and_a_long_editable_list() {
    let scene = Scene::x11();
    let editor = scene.script("qt_editor.py", "Editor", &[]);
    scene.allow(&[&editor]);
    for name in ["Late", "Eye"] {
        scene.click(&editor, name);
        reported(&editor, name);
    }
    scene.call(
        "ui_act",
        &editor,
        json!({"intent": "select", "role": "ComboBox", "option": "Town 45"}),
    );
    has_reported(&editor, "Town", 45);
}

fn an_item_of_an_open_qt_menu_ends_that_menu(scene: &Scene) {
    let editor = scene.script("qt_editor.py", "Editor", &[]);
    scene.allow(&[&editor]);
    // On Wayland, Qt makes a window of a menu unless it has had some input.
    scene.call("ui_send_keys", &editor, json!({"key": "escape"}));
    let click = |name| json!({"intent": "click", "name_contains": name});
    for (first, item) in [(None, "Rename"), (None, "By size"), (Some("Sort"), "Copy")] {
        let names = ["Offer"].into_iter().chain(first).chain([item]);
        scene.steps(&editor, names.map(click).collect());
        has_reported(&editor, "Chosen", item);
    }
    scene.steps(&editor, ["Edit", "More", "Late"].map(click).into());
    reported(&editor, "Late");
    until("the menus to close", || !scene.text(&editor).contains("More"));
}

#[test]
fn an_item_of_an_open_qt_menu_ends_that_menu_on_x11() {
    an_item_of_an_open_qt_menu_ends_that_menu(&Scene::x11());
}

#[test]
fn an_item_of_an_open_qt_menu_ends_that_menu_on_sway() {
    an_item_of_an_open_qt_menu_ends_that_menu(&Scene::sway());
}

#[test]
fn a_qt_spinner_is_not_read_only() {
    let scene = Scene::x11();
    let editor = scene.script("qt_editor.py", "Editor", &[]);
    assert_eq!(scene.element(&editor, "Copies")["states"], json!(null));
}

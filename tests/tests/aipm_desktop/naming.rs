//! Which control a name means, in real toolkits. Each app tells what was pressed.

use e2e::{App, Value, app, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, each, has_reported, reports};

const NOT_FOUND: &str = "elemento_nao_encontrado";
const TIE: &str = "alvo_ambiguo";

const PAGE: &str = r#"
<button>Don't Send</button> <a href=#>Unsubscribe</a> <button>Reset all</button> <button disabled>Reset</button>
<ul><li>Invoice 1 <button data-id=first>Delete</button><li>Invoice 2 <button data-id=second>Delete</button></ul>
<label>Country <select><option>Japan<option>North Korea<option>South Korea</select></label>
<label>City <select><option>Oslo<optgroup label=France><option value=fr>Paris</optgroup><optgroup label=Texas><option value=tx>Paris</optgroup></select></label>
<div role=tree aria-label=Folders>
 <div role=treeitem aria-level=1 aria-expanded=true>Work</div>
 <div role=treeitem aria-level=2 data-id=Work/Notes>Notes</div>
 <div role=treeitem aria-level=2 aria-expanded=true>Old</div>
 <div role=treeitem aria-level=3 data-id=Work/Old/Notes>Notes</div>
 <div role=treeitem aria-level=1 aria-expanded=true>Home</div>
 <div role=treeitem aria-level=2 data-id=Home/Notes>Notes</div>
</div>
<script>
onclick = ({target}) => {
  for (const row of document.querySelectorAll('[role=treeitem]')) row.ariaSelected = row == target;
  if (target.matches('button, a, [role]')) say('chosen', target.dataset.id ?? target.textContent);
};
onchange = ({target}) => say('chosen', target.value);
</script>"#;

fn click(name: &str) -> Value {
    json!({"intent": "click", "name_contains": name})
}

/// Waits for the last of these, and checks that nothing else was chosen.
#[track_caller]
fn assert_chosen(app: &App, expected: &[&str]) {
    let chosen = || Value::from(reports(app, "chosen"));
    until("every choice", || each(&chosen(), "value").len() >= expected.len());
    assert_eq!(each(&chosen(), "value"), expected);
}

fn never_guesses_in_a_page(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    scene.shows(&page, "Home");

    let error = scene.refused(NOT_FOUND, "ui_act", &page, click("Subscribe"));
    assert_eq!(each(&error["candidates"], "name"), ["Unsubscribe"]);
    let error = scene.refused(NOT_FOUND, "ui_invoke", &page, json!({"name_contains": "Send"}));
    assert_eq!(error["candidates"][0]["name"], "Don't Send");
    scene.refused("element_disabled", "ui_act", &page, click("Reset"));
    let error = scene.refused(TIE, "ui_invoke", &page, json!({"name_contains": "Delete"}));
    assert_eq!(each(&error["candidates"], "path"), ["Invoice 1 > Delete", "Invoice 2 > Delete"]);

    let select =
        |list, option| json!({"intent": "select", "name_contains": list, "option": option});
    let error = scene.refused(TIE, "ui_act", &page, select("Country", "Korea"));
    assert_eq!(each(&error["candidates"], "name"), ["North Korea", "South Korea"]);
    let error = scene.refused(TIE, "ui_act", &page, select("City", "Paris"));
    assert_eq!(each(&error["candidates"], "path"), ["France > Paris", "Texas > Paris"]);

    scene.click(&page, "Invoice 2 > Delete");
    for city in ["France > Paris", "Texas > Paris"] {
        scene.call("ui_act", &page, select("City", city));
    }
    follows_the_levels(&scene, &page);
    assert_chosen(&page, &["second", "fr", "tx", "Work/Old/Notes", "Home/Notes", "Work/Notes"]);
}

#[test]
fn nothing_is_guessed_in_chromium() {
    never_guesses_in_a_page(Toolkit::Chromium);
}

#[test]
fn nothing_is_guessed_in_firefox() {
    never_guesses_in_a_page(Toolkit::Firefox);
}

fn follows_the_levels(scene: &Scene, app: &App) {
    let error = scene.refused(TIE, "ui_act", app, click("Notes"));
    let paths = ["Work > Notes", "Work > Old > Notes", "Home > Notes"];
    assert_eq!(each(&error["candidates"], "path"), paths);
    let within = |branch| json!({"intent": "click", "name_contains": "Notes", "within": branch});
    scene.refused(TIE, "ui_act", app, within("Work"));
    scene.call("ui_act", app, within("Old"));
    scene.call("ui_act", app, within("Home"));
    scene.steps(app, json!([click("Work > Notes")]));
}

fn follows_a_tree(toolkit: Toolkit, version: &str) {
    let scene = Scene::x11();
    let folders = scene.launch(&[&toolkit.python(), &app("folders.py"), version], "Folders");
    scene.allow(&[&folders]);
    scene.shows(&folders, "Home");
    follows_the_levels(&scene, &folders);
    scene.click(&folders, "Old > Notes");
    assert_chosen(&folders, &["Work/Old/Notes", "Home/Notes", "Work/Notes", "Work/Old/Notes"]);
}

#[test]
fn a_row_is_named_by_its_path_in_gtk3() {
    follows_a_tree(Toolkit::Gtk3, "3.0");
}

#[test]
fn a_row_is_named_by_its_path_in_qt5() {
    follows_a_tree(Toolkit::Qt5, "PyQt5");
}

#[test]
fn a_row_is_named_by_its_path_in_the_newest_gtk4() {
    follows_a_tree(Toolkit::Gtk4, "4.0");
}

#[test]
fn a_row_is_named_by_its_path_in_the_newest_qt6() {
    follows_a_tree(Toolkit::Qt6, "PySide6");
}

#[test]
fn namesakes_in_a_stock_apps_menus_tie_and_a_path_picks_one() {
    let scene = Scene::x11();
    let file = scene.write("notes.txt", "one\n");
    let editor = scene.launch(&["mousepad", "--disable-server", file.to_str().unwrap()], "notes");
    scene.allow(&[&editor]);
    let error = scene.refused(TIE, "ui_act", &editor, click("Convert > To"));
    let paths = each(&error["candidates"], "path");
    assert!(paths.contains(&"Edit > Convert > To Uppercase"), "{error}");
    let steps = ["Edit > Select All", "Edit > Convert > To Uppercase", "File > Save"];
    scene.steps(&editor, steps.map(click).into());
    until("the saved file", || std::fs::read_to_string(&file).unwrap() == "ONE\n");
}

const CAPTIONS: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
size = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 20, 1)
size.connect("value-changed", lambda _: say("size", int(size.get_value())))
units = Gtk.ComboBoxText()
for unit in ("px", "mm"):
    units.append_text(unit)
units.set_active(0)
units.connect("changed", lambda _: say("unit", units.get_active_text()))
grid = Gtk.Grid(column_homogeneous=True)
for row, (caption, control) in enumerate([("Handle size", size), ("Units", units)]):
    grid.attach(Gtk.Label(label=caption), 0, row, 1, 1)
    grid.attach(control, 1, row, 1, 1)
grid.attach(Gtk.Label(label="px"), 0, 2, 1, 1)
Gtk.Window(title="Probe", child=grid).show_all()
Gtk.main()"#;

#[test]
fn a_caption_names_the_control_beside_it_despite_a_role_or_a_namesake() {
    let scene = Scene::x11();
    let app = scene.program(&[], CAPTIONS);
    scene.allow(&[&app]);
    let size =
        |role| json!({"intent": "type", "name_contains": "Handle size", "role": role, "text": "9"});
    scene.refused("elemento_nao_encontrado", "ui_act", &app, size("Edit"));
    scene.call("ui_act", &app, size("Slider"));
    has_reported(&app, "size", 9);
    scene.call(
        "ui_act",
        &app,
        json!({"intent": "select", "name_contains": "Units", "option": "mm"}),
    );
    has_reported(&app, "unit", "mm");
}

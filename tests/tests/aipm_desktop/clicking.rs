//! A click does what a person's click does, where the app's own action would do less.

use e2e::{assert_says, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reports};

const GTK_ROWS: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
store = Gtk.ListStore(str)
for planet in ["Mars", "Venus", "Saturn"]:
    store.append([planet])
view = Gtk.TreeView(model=store, activate_on_single_click=True)
view.append_column(Gtk.TreeViewColumn("Planet", Gtk.CellRendererText(), text=0))
view.connect("row-activated", lambda _, path, column: say("visited", store[path][0]))
Gtk.Window(title="Probe", child=view).show_all()
Gtk.main()"#;

#[test]
fn a_click_on_a_row_runs_it_and_an_element_tool_does_not_merely_highlight_it() {
    let scene = Scene::x11();
    let app = scene.program(&[], GTK_ROWS);
    scene.allow(&[&app]);
    scene.click(&app, "Saturn");
    has_reported(&app, "visited", "Saturn");

    let refusal =
        scene.aipm.fail("ui_invoke", json!({"hwnd": app.window, "name_contains": "Venus"}));
    assert_says(&refusal["next_action"], "ui_act");
    assert!(refusal["input_sent"].is_null(), "{refusal}");
    assert_eq!(reports(&app, "visited").len(), 1);
}

const QT_BUTTONS: &str = r#"
from PyQt5 import QtWidgets as qt
app = qt.QApplication([])
window = qt.QWidget(windowTitle="Probe")
column = qt.QVBoxLayout(window)
for button in [qt.QRadioButton("Metric", checked=True), qt.QRadioButton("Imperial"), qt.QCheckBox("Round")]:
    button.clicked.connect(lambda _, name=button.text(): say("clicked", name))
    column.addWidget(button)
window.show()
app.exec()"#;

#[test]
fn marking_a_qt_button_runs_its_click_handler() {
    let scene = Scene::x11();
    let app = scene.program(&[], QT_BUTTONS);
    scene.allow(&[&app]);
    for (intent, name) in [("click", "Imperial"), ("check", "Round"), ("check", "Metric")] {
        scene.call("ui_act", &app, json!({"intent": intent, "name_contains": name}));
        has_reported(&app, "clicked", name);
    }
    assert_eq!(reports(&app, "clicked").len(), 3);
}

const QT_SETTINGS: &str = r#"
from PyQt5 import QtWidgets as qt
app = qt.QApplication([])
window = qt.QWidget(windowTitle="Probe")
grid = qt.QGridLayout(window)
wrap, size, bold, italic = qt.QCheckBox(), qt.QSpinBox(toolTip="In points"), qt.QCheckBox(), qt.QCheckBox()
for name, box in [("Wrap", wrap), ("Bold", bold), ("Italic", italic)]:
    box.clicked.connect(lambda _, name=name: say("clicked", name))
size.valueChanged.connect(lambda value: say("size", value))
label = qt.QLabel
for row, line in enumerate([[label("Wrap:"), wrap], [label("Size:"), size], [bold, label("Bold"), italic, label("Italic")]]):
    for column, widget in enumerate(line):
        grid.addWidget(widget, row, column)
group = qt.QGroupBox("Shadow", checkable=True, checked=False, clicked=lambda: say("clicked", "Shadow"))
qt.QVBoxLayout(group).addWidget(qt.QSpinBox(minimumHeight=80))
tree = qt.QTreeWidget(headerHidden=True, itemSelectionChanged=lambda: say("selected", True))
qt.QTreeWidgetItem(qt.QTreeWidgetItem(tree, ["Fonts"]), ["Serif"])
tree.itemExpanded.connect(lambda item: say("opened", item.text(0)))
grid.addWidget(group, 3, 0, 1, 4)
grid.addWidget(tree, 4, 0, 1, 4)
window.show()
app.exec()"#;

#[test]
fn qt_settings_are_worked_by_their_captions_titles_and_arrows() {
    let scene = Scene::x11();
    let app = scene.program(&[], QT_SETTINGS);
    scene.allow(&[&app]);
    let act = |intent, name| json!({"intent": intent, "name_contains": name});

    for (intent, name) in [("click", "Wrap"), ("check", "Shadow")] {
        scene.call("ui_act", &app, act(intent, name));
        has_reported(&app, "clicked", name);
    }
    scene.call("ui_act", &app, json!({"intent": "type", "name_contains": "Size", "text": "14"}));
    has_reported(&app, "size", 14);
    // The box after this caption is the next one's.
    scene.refused("invalid_params", "ui_act", &app, act("check", "Bold"));
    scene.call("ui_act", &app, act("expand", "Fonts"));
    has_reported(&app, "opened", "Fonts");
    assert!(reports(&app, "selected").is_empty());
    assert_eq!(reports(&app, "clicked").len(), 2);
}

const PAGE: &str = r#"
<ul role=tree style="width:200px;margin:0">
  <li role=treeitem aria-label=Europe aria-expanded=true>Europe<ul role=group>
    <li role=treeitem aria-label=Oslo>Oslo<li role=treeitem aria-label=Riga>Riga<li role=treeitem aria-label=Rome>Rome</ul></ul>
<div role=tree><div role=treeitem aria-expanded=false onclick="say('chosen', 'Asia')"><span role=img aria-label=Arrow
  onclick="event.stopPropagation(); say('open', parentNode.ariaExpanded = true)">+</span> Asia and its islands</div></div>
<div role=tablist><span role=tab id=tab aria-selected=false onmousedown="ariaSelected = true; say('tab', 'Map')">Map</span></div>
<div onmouseenter="more.hidden = false"><button>Extras</button><a id=more href=# hidden>Ruler</a></div>
<textarea id=licence aria-label=Licence rows=3
  onscroll="say('left', Math.max(0, scrollHeight - scrollTop - clientHeight - 4))"></textarea>
<script>
licence.value = 'A clause.\n'.repeat(80);
oncontextmenu = event => { event.preventDefault(); say('menu', event.target.closest('li').ariaLabel) };
</script>"#;

fn the_pointer_does_what_a_page_waits_for(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    scene.shows(&page, "Extras");
    let act = |intent, name| json!({"intent": intent, "name_contains": name});

    scene.call("ui_act", &page, act("right_click", "Europe"));
    has_reported(&page, "menu", "Europe");
    scene.call("ui_act", &page, act("expand", "Asia"));
    has_reported(&page, "open", true);
    assert!(reports(&page, "chosen").is_empty());
    scene.click(&page, "Map");
    has_reported(&page, "tab", "Map");
    scene.call("ui_act", &page, act("expand", "Extras"));
    assert_eq!(scene.element(&page, "Ruler")["role"], "Hyperlink");

    let scroll = |to| json!({"intent": "scroll", "name_contains": "Licence", "direction": to});
    assert_eq!(scene.call("ui_act", &page, scroll("start"))["more"], false);
    assert_eq!(scene.call("ui_act", &page, scroll("down"))["more"], true);
    assert_eq!(scene.call("ui_act", &page, scroll("end"))["more"], false);
    has_reported(&page, "left", 0);
}

#[test]
fn in_chromium() {
    the_pointer_does_what_a_page_waits_for(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    the_pointer_does_what_a_page_waits_for(Toolkit::Firefox);
}

#[test]
fn a_window_on_another_workspace_is_not_minimized_and_can_be_reached() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let id = form.window.to_string();
    scene.run(&["wmctrl", "-ir", &id, "-t", "1"]);
    let listed = || scene.aipm.call("list_windows", json!({}))["windows"][0].take();
    until("it to leave", || listed()["other_workspace"] == true);
    assert_ne!(listed()["minimized"], true);

    scene.call("focus_window", &form, json!({}));
    assert_eq!(scene.run(&["xdotool", "getactivewindow"]).trim(), id);
    assert_ne!(listed()["other_workspace"], true);
}

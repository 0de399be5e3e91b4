//! Text arrives as it was given, and text that has arrived is no failure.

use std::fs;

use e2e::{assert_has, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reported};

const CODE: &str = "if (ready) {\n\tstart(\"now\");\n}\ndone()";

const PAGE: &str = r#"
<textarea id=editor aria-label=Source oninput="say('source', value)"></textarea>
<input aria-label=Copy value="the person's own" onpaste="say('pasted', event.clipboardData.getData('text'))">
<input aria-label=Phone value="+47 " oninput="value = '+47 ' + value.replace(/^\+47 /, ''); say('phone', value)">
<p id=pin><input aria-label="PIN 1" size=1><input aria-label="PIN 2" size=1><input aria-label="PIN 3" size=1></p>
<input aria-label=Search aria-controls=hits aria-activedescendant=best oninput="say('search', value)">
<div id=hits role=listbox><div id=best role=option aria-selected=true>Best hit</div></div>
<div role=slider aria-label=Volume tabindex=0 aria-valuemin=0 aria-valuemax=100 aria-valuenow=20
  onkeydown="say('volume', ariaValueNow = +ariaValueNow + 5 * ({ArrowRight: 1, ArrowLeft: -1}[event.key] ?? 0))">o</div>
<div id=zoom role=slider aria-label=Zoom tabindex=0 aria-valuemin=0 aria-valuemax=200 aria-valuenow=0>o</div>
<script>
let undrawn = 0;
zoom.onkeydown = ({ key }) => {
  if (++undrawn > 50) zoom.remove();
  requestAnimationFrame(() => undrawn = 0);
  if (key == 'ArrowRight' && ++zoom.ariaValueNow == 130) say('zoom', 130);
};
editor.onkeydown = event => {
  const more = { '(': '()', '{': '{}', Enter: '\n  ' }[event.key];
  if (more) { event.preventDefault(); document.execCommand('insertText', false, more) }
};
pin.oninput = ({ target }) => {
  target.nextElementSibling?.focus();
  say('pin', Array.from(pin.children, it => it.value).join('-'));
};
let downs = 0;
onkeydown = ({ key, ctrlKey }) => { key == 'ArrowDown' ? say('downs', ++downs) : ctrlKey && say('chord', key) };
</script>"#;

fn fields_with_habits_take_their_text(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    scene.shows(&page, "Best hit");
    let press = |key: &str| scene.call("ui_send_keys", &page, json!({"key": key}));
    let focus =
        |name| scene.call("ui_act", &page, json!({"intent": "focus", "name_contains": name}));

    focus("Copy");
    _ = ["ctrl+a", "ctrl+c"].map(press);
    assert!(scene.fill(&page, "Source", CODE)["value"].is_null());
    has_reported(&page, "source", CODE);
    scene.call("ui_send_keys", &page, json!({"text": CODE}));
    has_reported(&page, "source", CODE.repeat(2));
    focus("Copy");
    press("ctrl+v");
    has_reported(&page, "pasted", "the person's own");

    assert_has(&scene.fill(&page, "Phone", "5550100"), json!({"value": "+47 5550100"}));
    has_reported(&page, "phone", "+47 5550100");
    scene.fill(&page, "PIN 1", "481");
    has_reported(&page, "pin", "4-8-1");
    scene.fill(&page, "Volume", "65");
    has_reported(&page, "volume", 65);
    scene.fill(&page, "Zoom", "130");
    has_reported(&page, "zoom", 130);

    scene.fill(&page, "Search", "oak");
    scene.call("ui_send_keys", &page, json!({"text": "s"}));
    has_reported(&page, "search", "oaks");
    press("ctrl+/");
    has_reported(&page, "chord", "/");
    press("down*19");
    has_reported(&page, "downs", 19);
}

#[test]
fn in_chromium() {
    fields_with_habits_take_their_text(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    fields_with_habits_take_their_text(Toolkit::Firefox);
}

#[test]
fn an_editor_that_indents_saves_the_code_as_given() {
    let scene = Scene::x11();
    let settings = "[org/xfce/mousepad/preferences/view]\nauto-indent=true\n";
    scene.write("home/.config/glib-2.0/settings/keyfile", settings);
    let file = scene.write("code.c", "");
    let argv = ["env", "GSETTINGS_BACKEND=keyfile", "mousepad", file.to_str().unwrap()];
    let editor = scene.launch(&argv, "code.c");
    scene.allow(&[&editor]);
    scene.call("ui_send_keys", &editor, json!({"text": CODE, "key": "ctrl+s"}));
    until("the file", || fs::read_to_string(&file).unwrap().contains("done"));
    assert_eq!(fs::read_to_string(&file).unwrap().trim_end(), CODE);
}

const GTK_FIELD: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
field = Gtk.Entry(text="No. ")
field.connect("changed", lambda _: say("text", field.get_text()))
Gtk.Window(title="Probe", child=field).show_all()
field.set_position(-1)
Gtk.main()"#;

#[test]
fn an_input_method_does_not_change_the_text() {
    let scene = Scene::x11();
    let app = scene.program(&["GTK_IM_MODULE=cyrillic_translit"], GTK_FIELD);
    scene.allow(&[&app]);
    scene.call("ui_send_keys", &app, json!({"text": "bill 12"}));
    has_reported(&app, "text", "No. bill 12");

    scene.call("ui_send_keys", &app, json!({"key": "b"}));
    until("the input method to show", || reported(&app, "text")["value"] == "No. bill 12б");
}

/// It draws its text itself, and takes no digits.
const UNREADABLE_FIELD: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk, Atk, Gdk
class Editable(Gtk.WidgetAccessible):
    def do_ref_state_set(self):
        states = Gtk.WidgetAccessible.do_ref_state_set(self)
        states.add_state(Atk.StateType.EDITABLE)
        return states
class Field(Gtk.DrawingArea):
    pass
Field.set_accessible_type(Editable)
field, letters = Field(can_focus=True), []
field.get_accessible().set_role(Atk.Role.ENTRY)
field.get_accessible().set_name("Owner")
def take(_, key):
    if not key.state & Gdk.ModifierType.CONTROL_MASK:
        letters.extend(filter(str.isalpha, key.string))
    elif key.keyval == Gdk.KEY_c:
        Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text("".join(letters), -1)
        say("text", "".join(letters))
        letters.clear()
    return True
field.connect("key-press-event", take)
Gtk.Window(title="Probe", child=field).show_all()
Gtk.main()"#;

#[test]
fn a_field_that_tells_no_text_is_checked_by_copying() {
    let scene = Scene::x11();
    let app = scene.program(&[], UNREADABLE_FIELD);
    scene.allow(&[&app]);
    scene.fill(&app, "Owner", "Ada");
    has_reported(&app, "text", "Ada");
    let lossy = json!({"intent": "type", "name_contains": "Owner", "text": "R2D2"});
    let error = scene.refused("escrita_nao_verificavel", "ui_act", &app, lossy);
    assert_eq!(error["input_sent"], true);
}

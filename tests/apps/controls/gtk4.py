"""The conformance form in GTK 4, from 4.8 on."""

import common
import gi
from common import COUNTRIES, HEADINGS, ROWS, say

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk

names = {}


def control(name, widget, signal=None, read=lambda _: None):
    names[widget] = name
    widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
    if signal:
        widget.connect(signal, lambda *_: say(name, read(widget)))
    return widget


def confirm(_):
    def answer(dialog, response):
        say("Answer", "Yes" if response == 1 else "No")
        dialog.destroy()

    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Sure?", text="Really send?")
    dialog.add_buttons("No", 0, "Yes", 1)
    dialog.connect("response", answer)
    dialog.present()


def on_press(widget, phase, handler):
    gesture = Gtk.GestureClick(propagation_phase=phase)
    gesture.connect("pressed", handler)
    widget.add_controller(gesture)


def probe(gesture, count, x, y):
    if not common.probing:
        return count == 2 and say("double")
    widget = window.pick(x, y, Gtk.PickFlags.DEFAULT)
    while widget and widget not in names:
        widget = widget.get_parent()
    say("press", names.get(widget))
    gesture.set_state(Gtk.EventSequenceState.CLAIMED)


def cells(at):
    def bind(_, item):
        label = Gtk.Label(label=ROWS[item.get_position()][at], xalign=0)
        item.set_child(label)
        names[label.get_parent()] = label.get_label()

    factory = Gtk.SignalListItemFactory()
    factory.connect("bind", bind)
    return factory


Gtk.init()
window = Gtk.Window(title="Controls", resizable=False, titlebar=Gtk.HeaderBar())
on_press(window, Gtk.PropagationPhase.CAPTURE, probe)

archive = Gio.SimpleAction(name="archive")
archive.connect("activate", lambda *_: say("Archive"))
actions = Gio.SimpleActionGroup()
actions.add_action(archive)
window.insert_action_group("form", actions)
order, bar = Gio.Menu(), Gio.Menu()
order.append("Archive", "form.archive")
bar.append_submenu("Order", order)
menus = Gtk.PopoverMenuBar(menu_model=bar)
names[menus.get_first_child()] = "Order"

rows = Gtk.StringList.new([row[0] for row in ROWS])
selection = Gtk.SingleSelection(autoselect=False, can_unselect=True)
selection.set_model(rows)
selection.connect("selection-changed", lambda *_: say("Stock", ROWS[selection.get_selected()][0]))
table = control("Stock", Gtk.ColumnView(model=selection))
for at, heading in enumerate(HEADINGS):
    table.append_column(Gtk.ColumnViewColumn(title=heading, factory=cells(at)))

country = Gtk.DropDown.new_from_strings(COUNTRIES)
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
far = control("Far", Gtk.Entry(margin_top=400), "changed", Gtk.Entry.get_text)
pad = control("Pad", Gtk.Label(label="Pad"))
on_press(pad, Gtk.PropagationPhase.BUBBLE, lambda *_: say("Pad"))
asks, begins = control("Confirm", Gtk.Button(label="Confirm"), "clicked"), Gtk.Button(label="Begin")
asks.connect("clicked", confirm)
begins.connect("clicked", common.begin)

grid = Gtk.Grid(row_spacing=8, column_spacing=8, column_homogeneous=True)
widgets = [
    control("Name", Gtk.Entry(), "changed", Gtk.Entry.get_text),
    control("Password", Gtk.PasswordEntry(), "changed", Gtk.PasswordEntry.get_text),
    control("Country", country, "notify::selected", lambda it: COUNTRIES[it.get_selected()]),
    control("Agree", Gtk.CheckButton(label="Agree"), "toggled", Gtk.CheckButton.get_active),
    control("Volume", volume, "value-changed", lambda it: round(it.get_value())),
    control("Bold", Gtk.ToggleButton(label="Bold"), "toggled", Gtk.ToggleButton.get_active),
    asks,
    begins,
    pad,
    table,
    Gtk.ScrolledWindow(child=far, height_request=60),
]
for at, widget in enumerate(widgets):
    grid.attach(widget, at % 3, at // 3, 1, 1)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=12)
column.append(menus)
column.append(grid)
window.set_child(column)
window.present()
GLib.MainLoop().run()

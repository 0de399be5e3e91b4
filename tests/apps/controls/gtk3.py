"""The conformance form in GTK 3."""

import common
import gi
from common import COUNTRIES, HEADINGS, ROWS, say

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

names = {}


def control(name, widget, signal, read=lambda _: None):
    names[widget] = name
    widget.get_accessible().set_name(name)
    widget.connect(signal, lambda *_: say(name, read(widget)))
    return widget


def confirm(_):
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Sure?", text="Really send?")
    dialog.add_buttons("No", 0, "Yes", 1)
    say("Answer", "Yes" if dialog.run() == 1 else "No")
    dialog.destroy()


def under(event):
    widget = Gtk.get_event_widget(event)
    if widget is table and event.window == table.get_bin_window():
        hit = table.get_path_at_pos(int(event.x), int(event.y))
        return hit and store[hit[0]][table.get_columns().index(hit[1])]
    while widget and widget not in names:
        widget = widget.get_parent()
    return names.get(widget)


def handle(event):
    is_press = event.type == Gdk.EventType.BUTTON_PRESS
    if common.probing and is_press:
        say("press", under(event))
    elif event.type == Gdk.EventType._2BUTTON_PRESS:
        say("double")
    if not (common.probing and event.get_button()[0]):
        Gtk.main_do_event(event)


def ripen(_, path):
    store[path][2] = not store[path][2]
    say("Ripe", store[path][2])


def pick(selection):
    model, row = selection.get_selected()
    say("Stock", row and model[row][0])


window = Gtk.Window(title="Controls", resizable=False)
order = control("Order", Gtk.MenuItem(label="Order", submenu=Gtk.Menu()), "select")
order.get_submenu().add(control("Archive", Gtk.MenuItem(label="Archive"), "activate"))
menus = Gtk.MenuBar()
menus.add(order)

country = Gtk.ComboBoxText()
for option in COUNTRIES:
    country.append_text(option)
country.set_active(0)
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
volume.set_draw_value(False)

store = Gtk.ListStore(str, str, bool)
for row in ROWS:
    store.append([*row, False])
table = Gtk.TreeView(model=store)
table.get_accessible().set_name("Stock")
for at, heading in enumerate(HEADINGS):
    table.append_column(Gtk.TreeViewColumn(heading, Gtk.CellRendererText(), text=at))
mark = Gtk.CellRendererToggle()
mark.connect("toggled", ripen)
table.append_column(Gtk.TreeViewColumn("Ripe", mark, active=2))
table.get_selection().connect("changed", pick)

far = control("Far", Gtk.Entry(margin_top=400), "changed", Gtk.Entry.get_text)
scroller = Gtk.ScrolledWindow(height_request=60)
scroller.add(far)
pad = control("Pad", Gtk.EventBox(height_request=30), "button-press-event")
asks, begins = control("Confirm", Gtk.Button(label="Confirm"), "clicked"), Gtk.Button(label="Begin")
asks.connect("clicked", confirm)
begins.connect("clicked", common.begin)

grid = Gtk.Grid(margin=12, row_spacing=8, column_spacing=8, column_homogeneous=True)
widgets = [
    control("Name", Gtk.Entry(), "changed", Gtk.Entry.get_text),
    control("Password", Gtk.Entry(visibility=False), "changed", Gtk.Entry.get_text),
    control("Country", country, "changed", Gtk.ComboBoxText.get_active_text),
    control("Agree", Gtk.CheckButton(label="Agree"), "toggled", Gtk.CheckButton.get_active),
    control("Volume", volume, "value-changed", lambda it: round(it.get_value())),
    control("Bold", Gtk.ToggleButton(label="Bold"), "toggled", Gtk.ToggleButton.get_active),
    asks,
    begins,
    pad,
    table,
    scroller,
]
for at, widget in enumerate(widgets):
    grid.attach(widget, at % 3, at // 3, 1, 1)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(menus)
column.add(grid)
window.add(column)
window.show_all()
Gdk.event_handler_set(handle)
Gtk.main()

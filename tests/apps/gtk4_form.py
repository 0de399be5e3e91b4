"""A GTK 4 form that prints what happens to it. gtk4_form.py TITLE"""

import json
import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk


def submit(_):
    status.set_text("Submitted")
    print(json.dumps({"event": "submit", "name": name.get_text()}, ensure_ascii=False), flush=True)


Gtk.init()
window = Gtk.Window(title=sys.argv[1], titlebar=Gtk.HeaderBar())
name = Gtk.Entry()
name.update_property([Gtk.AccessibleProperty.LABEL], ["Name"])
button = Gtk.Button(label="Submit")
button.connect("clicked", submit)
status = Gtk.Label(label="Ready")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
for widget in [
    name,
    Gtk.PasswordEntry(text="hunter2"),
    Gtk.Entry(text="hunter3", visibility=False),
    button,
    Gtk.Button(label="Locked", sensitive=False),
    status,
]:
    column.append(widget)
window.set_child(column)
window.present()
GLib.MainLoop().run()

"""A calculator that takes keys, and multiplies at the equals sign."""

import math

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def on_key(_, event):
    text = display.get_text()
    if event.string == "=":
        display.set_text(str(math.prod(map(int, text.split("*")))))
    else:
        display.set_text(text + event.string)


display = Gtk.Label(label="0")
window = Gtk.Window(title="Calculator", child=display)
window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()

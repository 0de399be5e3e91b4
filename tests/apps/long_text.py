"""A window with a text of many lines. long_text.py TITLE LINES"""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

view = Gtk.TextView()
view.get_buffer().set_text("".join(f"line {n}\n" for n in range(1, int(sys.argv[2]) + 1)))
window = Gtk.Window(title=sys.argv[1])
window.add(Gtk.ScrolledWindow(child=view))
window.show_all()
Gtk.main()

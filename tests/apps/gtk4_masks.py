"""GTK 4 entries that hide their text behind unusual characters, and two that hide nothing."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

window, box = Gtk.Window(title="Masks"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for mask in "\0·∗■x ":
    entry = Gtk.Entry(visibility=False, text="canary")
    entry.set_invisible_char(mask)
    box.append(entry)
for text in ("xxx", "7"):
    box.append(Gtk.Entry(text=text))
window.set_child(box)
window.present()
GLib.MainLoop().run()

"""A GTK 4 field whose caret fades in and out for half an hour."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

Gtk.Settings.get_default().props.gtk_cursor_blink_timeout = 1800
Gtk.Settings.get_default().props.gtk_entry_select_on_focus = False
field = Gtk.Entry(text="milk", valign=Gtk.Align.CENTER)
window = Gtk.Window(title="Field", default_width=600, default_height=300, child=field)
window.present()
field.set_position(-1)
GLib.MainLoop().run()

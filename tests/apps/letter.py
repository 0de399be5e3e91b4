"""The window that the scripted person works in. It prints what reaches it, and holds the clipboard."""

import json

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk


def say(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def on_key(_, key):
    say("key", name=Gdk.keyval_name(key.keyval))
    # Wayland lets only a window that has just had input take the clipboard.
    if key.keyval == Gdk.KEY_c:
        Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text("the person's", -1)
    elif key.keyval == Gdk.KEY_v:
        clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)
        clipboard.request_text(lambda _, text: say("clipboard", text=text))


window = Gtk.Window(title="Letter", default_width=700, default_height=500)
window.connect("key-press-event", on_key)
window.add(Gtk.Label(label="Dear Ms Berg,"))
window.move(200, 200)
window.show_all()
Gtk.main()

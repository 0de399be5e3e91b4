"""A list that is drawn again in the same buttons: after each click, and every PERIOD ms if given.

shifting_list.py GTK_VERSION [PERIOD]
"""

import json
import sys

import gi

gi.require_version("Gtk", sys.argv[1])
from gi.repository import GLib, Gtk

files, following = list(range(12)), 12


def draw():
    for button, number in zip(buttons, files, strict=True):
        button.set_label(f"Delete file-{number}.txt")


def delete(_, place):
    global following
    print(json.dumps({"event": "deleted", "value": files.pop(place)}), flush=True)
    files.append(following)
    following += 1
    GLib.idle_add(draw)


def rotate():
    files.append(files.pop(0))
    draw()
    return True


window, box = Gtk.Window(title="List"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
buttons = [Gtk.Button() for _ in files]
for place, button in enumerate(buttons):
    button.connect("clicked", delete, place)
    getattr(box, "append" if sys.argv[1] == "4.0" else "add")(button)
draw()
if sys.argv[1] == "4.0":
    window.set_child(box)
    window.present()
else:
    window.add(box)
    window.show_all()
if len(sys.argv) > 2:
    GLib.timeout_add(int(sys.argv[2]), rotate)
GLib.MainLoop().run()

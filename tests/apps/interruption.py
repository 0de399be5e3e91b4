"""A form titled Payment, whose app asks about an update once FILE exists. interruption.py FILE"""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def say(event, value=None):
    print(json.dumps({"event": event, "value": value}), flush=True)


def ask():
    if not Path(sys.argv[1]).exists():
        return True
    dialog = Gtk.Dialog(title="Update", transient_for=window, modal=True)
    dialog.get_content_area().add(Gtk.Label(label="Update and restart now?"))
    dialog.add_buttons("Later", 1, "OK", 2)
    dialog.connect("response", lambda _, answer: (say("answer", answer), dialog.destroy()))
    dialog.show_all()
    return False


window, box = Gtk.Window(title="Payment"), Gtk.Box()
amount, send = Gtk.Entry(), Gtk.Button(label="OK")
amount.get_accessible().set_name("Amount")
send.connect("clicked", lambda _: say("sent", amount.get_text()))
box.add(amount)
box.add(send)
window.add(box)
window.show_all()
GLib.timeout_add(50, ask)
Gtk.main()

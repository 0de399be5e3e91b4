"""A window that claims to belong to another process. impostor.py TITLE PID"""

import subprocess
import sys

import gi

gi.require_version("GdkX11", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import GdkX11, Gtk  # noqa: F401

window = Gtk.Window(title=sys.argv[1])
window.add(Gtk.Button(label="Pay"))
window.realize()
claim = ["-f", "_NET_WM_PID", "32c", "-set", "_NET_WM_PID", sys.argv[2]]
window.get_display().sync()
subprocess.run(["xprop", "-id", str(window.get_window().get_xid()), *claim], check=True)
window.show_all()
Gtk.main()

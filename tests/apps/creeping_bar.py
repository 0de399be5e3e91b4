"""A progress bar that gains 1% a second, until the file `stop` exists."""

from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def creep():
    bar.set_fraction((bar.get_fraction() + 0.002) % 1)
    return not Path("stop").exists()


bar = Gtk.ProgressBar(valign=Gtk.Align.CENTER)
window = Gtk.Window(title="Job", default_width=600, default_height=300)
window.add(bar)
window.show_all()
GLib.timeout_add(200, creep)
Gtk.main()

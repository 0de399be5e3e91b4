"""GNOME Web, which is made with GTK and WebKit."""

from native.app import *


def _command(home, _):
    return ["epiphany", f"--profile={home}", "about:blank"]


PAGES = []

APP = App("epiphany", "epiphany", ["epiphany-browser"], _command, "", PAGES, refuses_root=True)

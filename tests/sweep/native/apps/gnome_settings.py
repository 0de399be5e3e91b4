"""GNOME Settings, which is made with GTK 4. Held out."""

from native.app import *


def _command(home, _):
    # With a system bus it could change the machine's settings, and not just those in `home`.
    no_bus = f"DBUS_SYSTEM_BUS_ADDRESS=unix:path={home}/none"
    looks = ["XDG_CURRENT_DESKTOP=GNOME", "GSK_RENDERER=cairo"]
    return ["env", no_bus, *looks, "gnome-control-center", "multitasking"]


PAGES = []

APP = App("gnome-settings", "gnome-control-center", ["gnome-control-center"], _command, "Settings", PAGES, is_held_out=True)

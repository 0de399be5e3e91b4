"""GNOME Settings, which is made with GTK 4. Held out."""

import os

from native.app import App


def _command(*_):
    # The real system bus would let it change the machine's settings, so it gets the desktop's bus.
    bus = f"DBUS_SYSTEM_BUS_ADDRESS={os.environ['DBUS_SESSION_BUS_ADDRESS']}"
    looks = ["XDG_CURRENT_DESKTOP=GNOME", "GSK_RENDERER=cairo"]
    return ["env", bus, *looks, "gnome-control-center", "multitasking"]


PAGES = []

APP = App(
    "gnome-settings",
    "gnome-control-center",
    ["gnome-control-center", "mutter-common"],
    _command,
    "Settings",
    PAGES,
    is_held_out=True,
)

"""GNOME Settings, which is made with GTK 4. Held out."""

import os

from native.app import App, Dialog, buttons, radios, rows, spin, ticked, unticked


def _command(*_):
    # The real system bus would let it change the machine's settings, so it gets the desktop's bus.
    bus = f"DBUS_SYSTEM_BUS_ADDRESS={os.environ['DBUS_SESSION_BUS_ADDRESS']}"
    looks = ["XDG_CURRENT_DESKTOP=GNOME", "GSK_RENDERER=cairo"]
    return ["env", bus, *looks, "gnome-control-center", "multitasking"]


SETTINGS = Dialog("Settings")


def _in_rows(*names):
    """The row has the name first."""
    return [f"{it} #2" for it in names]


PAGES = [
    SETTINGS.page(
        "Multitasking",
        ticked("Hot Corner", "Active Screen Edges", kind="switch"),
        radios("Fixed number of workspaces"),
        radios(
            *_in_rows(
                "Workspaces on all displays", "Include applications from the current workspace only"
            )
        ),
        rows("Notifications", "Mouse & Touchpad", "Keyboard"),
    ),
    SETTINGS.page(
        "Multitasking > Fixed number of workspaces", spin("Number of Workspaces #2", 2, 7)
    ),
    SETTINGS.page(
        "Notifications",
        unticked("Do Not Disturb #2", kind="switch"),
        ticked("Lock Screen Notifications #2", kind="switch"),
    ),
    SETTINGS.page("Mouse & Touchpad", buttons("Right")),
    SETTINGS.page(
        "Accessibility",
        unticked(
            *_in_rows(
                "Always Show Accessibility Menu", "Sound Keys", "Screen Keyboard", "Locate Pointer"
            ),
            kind="switch",
        ),
        ticked("Enable Animations #2", kind="switch"),
        rows("Cursor Size", "Visual Alerts", "Repeat Keys"),
    ),
]

APP = App(
    "gnome-settings",
    "gnome-control-center",
    ["gnome-control-center", "gnome-shell-common", "mutter-common"],
    _command,
    "Settings",
    PAGES,
    is_held_out=True,
)

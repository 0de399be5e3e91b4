"""Answers one consent dialog of GNOME's or KDE's portal. consent.py Allow|AllowLastMonitor|Refuse"""

import sys
import time

import pyatspi
from gi.repository import GLib

ANSWER = sys.argv[1]
# The buttons that answer, the best first.
BUTTONS = {
    "Allow": ["Full Workspace", "Share full Workspace", "Virtual-0", "Share", "Approve"],
    "AllowLastMonitor": ["Virtual-1", "Share"],
    "Refuse": ["Cancel", "Deny"],
}[ANSWER]


def has(node, state):
    return node and node.getState().contains(state)


def dialog():
    portals = [it for it in pyatspi.Registry.getDesktop(0) if it and "portal" in it.name.lower()]
    return next((it for app in portals for it in app if has(it, pyatspi.STATE_SHOWING)), None)


def step(window):
    """Does the next thing that the dialog needs, and says whether that was its answer."""
    nodes = pyatspi.findAllDescendants(window, lambda it: has(it, pyatspi.STATE_SENSITIVE))
    nodes = [it for it in nodes if "Action" in it.get_interfaces()]
    monitors = [it for it in nodes if it.getRoleName() == "toggle button"]
    switches = [it for it in nodes if "Interaction" in it.name and it.getRoleName() != "label"][-1:]
    wanted = switches + (monitors if ANSWER == "Allow" else monitors[-1:])
    for node in monitors + switches:
        is_on = has(node, pyatspi.STATE_CHECKED) or has(node, pyatspi.STATE_PRESSED)
        if is_on != (node in wanted):
            node.queryAction().doAction(0)
            return False
    buttons = {it.name.replace("_", ""): it for it in nodes if it.getRoleName() == "button"}
    button = next((buttons[name] for name in BUTTONS if name in buttons), None)
    return button is not None and button.queryAction().doAction(0)


answered = None
while True:
    try:
        window = dialog()
        # The next dialog may open at once.
        if answered is not None and window != answered:
            break
        if window is not None and answered is None and step(window):
            answered = window
    except (GLib.Error, LookupError, ValueError, AttributeError, TypeError):
        pass  # The dialog changed while it was read.
    time.sleep(0.2)

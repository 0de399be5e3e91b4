"""Prints the names of a window's showing controls, as pyatspi finds them. walk.py PID"""

import json
import sys

import pyatspi

CONTROLS = {
    getattr(pyatspi, f"ROLE_{name}")
    for name in [
        "PUSH_BUTTON",
        "TOGGLE_BUTTON",
        "CHECK_BOX",
        "RADIO_BUTTON",
        "COMBO_BOX",
        "ENTRY",
        "PASSWORD_TEXT",
        "TEXT",
        "LINK",
        "SLIDER",
        "SPIN_BUTTON",
        "PAGE_TAB",
        "MENU",
        "MENU_ITEM",
        "TABLE_CELL",
        "TABLE_COLUMN_HEADER",
    ]
}


def controls(node, showing):
    if node is None or not node.getState().contains(showing):
        return
    # A cell that is named after its one button is no second control.
    is_holder = node.childCount == 1 and node[0].getRole() in CONTROLS and node[0].name == node.name
    is_repeat = node.getRole() == pyatspi.ROLE_TABLE_CELL and is_holder
    if node.getRole() in CONTROLS and node.name.strip() and not is_repeat:
        yield node.name.strip()
    # What a closed combo box holds is not on the screen, whatever its states say.
    if node.getRole() != pyatspi.ROLE_COMBO_BOX:
        for child in node:
            yield from controls(child, showing)


apps = pyatspi.Registry.getDesktop(0)
app = next(app for app in apps if app.get_process_id() == int(sys.argv[1]))
# GTK 4.8 says "showing" of windows only.
showing = pyatspi.STATE_VISIBLE if app.toolkitName == "GTK" else pyatspi.STATE_SHOWING
print(json.dumps([name for window in app for name in controls(window, showing)]))

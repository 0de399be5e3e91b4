"""Reads a window through libatspi, an accessibility client that shares nothing with aipm."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, Gio, GLib

Is = Atspi.StateType
# What a call raises if its element or its app has gone.
Gone = GLib.Error

KINDS = {
    "check": ["check box"],
    "radio": ["radio button"],
    "toggle": ["toggle button"],
    "button": ["push button", "link"],
    "tab": ["page tab"],
    "row": ["table cell", "list item", "tree item"],
    "text": ["text", "entry", "password text"],
    "spin": ["spin button"],
    "slider": ["slider"],
    "select": ["combo box"],
    "menu": ["menu", "menu item", "check menu item", "radio menu item"],
    "label": ["label", "static", "heading"],
}
KIND_OF = {role: kind for kind, roles in KINDS.items() for role in roles}
FIELDS = {"text", "spin", "slider", "select"}
OFFICE_DROP_DOWN = ["text", "combo box", "toggle button"]
SCROLLERS = {"scroll pane", "document web"}
# A spreadsheet has a billion cells.
MOST_CHILDREN = 700


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def is_nowhere(self):
        return self.y < -100_000

    @property
    def middle(self):
        return self.x + self.width // 2, self.y + self.height // 2


@dataclass(eq=False)
class Node:
    """An element as it was when it was read."""

    element: Atspi.Accessible
    parent: "Node | None" = None
    # What a person calls it, once `controls` has found that out.
    caption: str = ""

    @cached_property
    def role(self):
        return Atspi.role_get_name(self.element.get_role())

    @cached_property
    def kind(self):
        if self.role == "label" and self.has(Is.SELECTABLE):
            return "row"  # of Swing
        if self.role == "page tab" and not self.name:
            return None  # of a notebook that shows no tabs
        if self.role == "filler" and [it.role for it in self.children] == OFFICE_DROP_DOWN:
            return "select"
        return KIND_OF.get(self.role)

    @property
    def hides_choice(self):
        """LibreOffice tells the choice of a plain drop-down only while its list is open."""
        return (
            self.kind == "select" and self.role == "filler" and not self.children[0].has(Is.SHOWING)
        )

    @cached_property
    def name(self):
        return " ".join((self.element.get_name() or "").split()).rstrip(":.… ")

    @property
    def is_qt(self):
        return self.toolkit.startswith("Qt")

    @property
    def is_gtk4(self):
        return self.toolkit.upper().startswith("GTK 4")

    @cached_property
    def toolkit(self):
        if self.parent:
            return self.parent.toolkit
        app = self.element.get_application()
        return f"{app.get_toolkit_name()} {app.get_toolkit_version()}"

    @cached_property
    def _states(self):
        return set(self.element.get_state_set().get_states())

    def has(self, *states):
        return not self._states.isdisjoint(states)

    @cached_property
    def box(self):
        return self.box_now()

    def box_now(self):
        """Its place on the screen. GTK 4 knows only the place in the window."""
        origin = Atspi.CoordType.WINDOW if self.is_gtk4 else Atspi.CoordType.SCREEN
        it = Atspi.Component.get_extents(self.element, origin)
        return Box(it.x, it.y, it.width, it.height)

    @cached_property
    def children(self):
        count = self.element.get_child_count()
        found = map(self.element.get_child_at_index, range(count if count < MOST_CHILDREN else 0))
        return [Node(it, self) for it in found if it]

    def descendants(self):
        for child in self.children:
            yield child
            yield from child.descendants()

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def number(self):
        return round(Atspi.Value.get_current_value(self.element), 4)

    def text(self):
        if "Text" in self.element.get_interfaces():
            return Atspi.Text.get_text(
                self.element, 0, Atspi.Text.get_character_count(self.element)
            )
        return next((it.text() for it in self.children if it.kind == "text"), None)

    def choice(self):
        if self.hides_choice:
            return ""
        can_select = "Selection" in self.element.get_interfaces()
        if chosen := can_select and Atspi.Selection.get_selected_child(self.element, 0):
            return Node(chosen).name
        menus = [it for it in self.children if it.role == "menu" and not it.name]
        if chosen := [it.name for menu in menus for it in menu.children if it.has(Is.SELECTED)]:
            return chosen[0]
        shown = (it.name for it in self.children if it.kind in ("label", "menu") and it.name)
        return (self.text() or "").strip("\ufffc") or next(shown, self.name)

    @cached_property
    def value(self):
        match self.kind:
            case "text":
                return self.text()
            case "spin":
                return self.text() or f"{self.number():g}"
            case "slider":
                return f"{self.number():g}"
            case "select":
                return self.choice()
            case "check" | "radio" | "toggle":
                return "ticked" if self.has(Is.CHECKED, Is.PRESSED, Is.EXPANDED) else "clear"
            case "row" | "tab":
                is_current = self.kind == "tab" and self._is_current_tab()
                marks = {"selected": is_current or self.has(Is.SELECTED)}
                marks |= {"open": self.has(Is.EXPANDED), "ticked": self.has(Is.CHECKED)}
                return " ".join(mark for mark, is_set in marks.items() if is_set)
            case "button":
                return "ticked" if self.has(Is.CHECKED, Is.PRESSED) else ""
        return ""

    def _is_current_tab(self):
        """Qt 5 marks no tab as selected, but names the bar after it."""
        return self.name == self.parent.name and self.is_qt


def turn_on():
    """Switches the desktop's accessibility on. Some toolkits show no tree before."""
    change = GLib.Variant("(ssv)", ("org.a11y.Status", "IsEnabled", GLib.Variant("b", True)))
    Gio.bus_get_sync(Gio.BusType.SESSION).call_sync(
        *("org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties", "Set"),
        *(change, None, Gio.DBusCallFlags.NONE, -1, None),
    )


def windows():
    """The windows, menus and open lists of all apps on the desktop."""
    apps = Node(Atspi.get_desktop(0)).children
    return [
        Node(it.element) for app in apps for it in app.children if it.has(Is.SHOWING, Is.ACTIVE)
    ]


def _is_web_view(node):
    """WebKit gives the frames around a page a place, but no states."""
    is_frame = node.role in ("filler", "scroll pane") and not node.is_qt
    return is_frame and not node.has(Is.VISIBLE) and not node.box.is_nowhere


def _shown(parent, may_be_scrolled_away=False):
    """What a person can see or scroll to, so that scrolling changes no state."""
    # GTK 4 marks only its windows as showing.
    may_be_scrolled_away |= parent.role in SCROLLERS or parent.is_gtk4
    for node in parent.children:
        is_in_pane = node.has(Is.VISIBLE) if may_be_scrolled_away else parent.role == "tree"
        if not (node.has(Is.SHOWING) or is_in_pane or _is_web_view(node)):
            continue
        if node.kind:
            yield node
        is_closed_tab = node.kind == "tab" and not node.value
        if not (is_closed_tab or node.kind in {*FIELDS, "menu", "button"}):
            yield from _shown(node, may_be_scrolled_away)


def _caption(field, labels):
    """The nearest label on the left of a field, or else the one just above it."""
    x, y, width, height = field.box
    beside = [it for it in labels if y <= it.box.middle[1] <= y + height and it.box.x < x]
    above = [it for it in labels if 0 < y - it.box.y < 60 and x - 30 < it.box.x < x + width]
    nearest = max(beside, key=lambda it: it.box.x, default=None)
    nearest = nearest or max(above, key=lambda it: it.box.y, default=None)
    return nearest.name if nearest else ""


def _name_seen(node, labels):
    if node.kind == "label":
        return f"“{node.name}”"
    if node.kind in FIELDS:
        # A field's name may be its value, or end with it.
        name = f" {node.name}".removesuffix(f" {(node.value or '').rstrip(':.… ')}").strip()
        return name or _caption(node, labels) or node.kind
    if node.name:
        return node.name
    inside = next((it.name for it in node.descendants() if it.kind == "label" and it.name), "")
    if node.kind == "row":
        return inside
    return inside or (node.kind == "check" and _caption(node, labels)) or node.kind


def controls(window, captions):
    """By the names that a person sees. The second of one name is `Name #2`; a label is quoted.

    `captions` has those that are known, by element. They would otherwise change with scrolling.
    """
    nodes = list(_shown(Node(window.element)))
    labels = [it for it in nodes if it.kind in ("label", "check", "radio") and it.name]
    found, counts = {}, Counter()
    # A check box keeps its name even if it is also the caption of a field.
    for node in sorted(nodes, key=lambda it: it.kind in FIELDS):
        node.caption = captions.get(node.element) or _name_seen(node, labels)
        if name := node.caption:
            counts[name] += 1
            found[name if counts[name] == 1 else f"{name} #{counts[name]}"] = node
    return found


def account(found):
    """A plain row is left out, since some lists have only the rows that are in view."""
    return {
        name: [node.value, "enabled" if node.has(Is.SENSITIVE, Is.ENABLED) else "disabled"]
        for name, node in found.items()
        if node.kind != "row" or node.value
    }

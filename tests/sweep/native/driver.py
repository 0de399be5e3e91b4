"""Works the controls of one window with the real pointer and keys."""

import time

import hand
from native import screen, tree
from trial import Broken
from waiting import until

PATIENCE_S = 3
SCROLL_PATIENCE_S = 0.5
# A window that has not changed for this long counts as at rest.
REST_S = 0.1


class Driver:
    def __init__(self, title, patience_s=5 * PATIENCE_S):
        self._title = title
        self._id = until(lambda: screen.find(title), patience_s)
        self._window = self._id and until(self._accessible_window, patience_s)
        if not self._window:
            raise Broken(f"no window {title!r} came, only {list(screen.titles().values())}")
        self.controls, self._account, self._captions = {}, None, {}

    def _accessible_window(self):
        return next((it for it in tree.windows() if self._title in it.name), None)

    def is_open(self):
        return self._id in screen.titles()

    def activate(self):
        screen.activate(self._id)

    def look(self, may_be_as_before=False):
        """The account of the window and the titles of all windows, once they hold still."""
        deadline = time.monotonic() + PATIENCE_S
        last = self._account if may_be_as_before else None
        while True:
            began = time.monotonic()
            self._account = self._read()
            if (self._account and self._account == last) or began > deadline:
                return self._account or {}
            last = self._account
            time.sleep(max(0, began + REST_S - time.monotonic()))

    def keep_captions(self):
        """From now on the fields keep their names, wherever they are scrolled to."""
        fields = (it for it in self.controls.values() if it.kind in (*tree.FIELDS, "check"))
        self._captions = {it.element: it.caption for it in fields}

    def _read(self):
        try:
            self.controls = tree.controls(self._window, self._captions) if self.is_open() else {}
            return {"(windows)": sorted(screen.titles().values()), **tree.account(self.controls)}
        except tree.Gone:
            return None

    def find(self, name, patience_s=PATIENCE_S):
        if not until(lambda: name in self.controls or not self._read(), patience_s):
            raise Broken(f"the driver cannot find {name!r}")
        return self.controls.get(name) or self.find(name)

    def click(self, name):
        node = self.find(name)
        box = self._in_view(node)
        x, y = box.middle
        if node.kind in ("check", "radio"):
            # Qt stretches these over a row or a whole group, but takes clicks only on the caption.
            x, y = min(x, box.x + 7), min(y, box.y + 12)
        hand.click(x, y)

    def click_arrow(self, name):
        """In Qt the arrow is just before the text. In GTK it is found only for a top row."""
        node = self.find(name)
        box = self._in_view(node)
        table = next(it for it in node.ancestors() if it.kind != "row")
        hand.click(box.x - 9 if node.is_qt else table.box.x + 9, box.middle[1])

    def write(self, name, text):
        node = self.find(name)
        box = self._in_view(node)
        hand.click(box.x + min(20, box.width // 3), box.middle[1])
        hand.keys("ctrl+a", "BackSpace")
        hand.write(text + "\t" * (node.kind == "spin"))

    def slide(self, name, value):
        node = self.find(name)
        hand.click(*self._in_view(node).middle)
        hand.keys("Home")
        self.look()
        first = node.number()
        if first == float(value):
            return
        box = node.box
        key = "Right" if (box.width > box.height) == (first < float(value)) else "Left"
        key = key if box.width > box.height else "Up" if first < float(value) else "Down"
        hand.keys(key)
        if not (step := until(lambda: node.number() - first, PATIENCE_S)):
            raise Broken(f"{name!r} does not follow the keys")
        hand.keys(*[key] * (round((float(value) - first) / step) - 1))

    def choose(self, name, option):
        """Goes down the open list by key, which needs no scrolling."""
        names = [it.name for it in self._open_list(name)]
        if option not in names:
            raise Broken(f"the list of {name!r} lacks {option!r}: {names[:20]}")
        hand.keys("Home", *["Down"] * names.index(option), "Return")

    def peek(self, name):
        """Opens a drop-down to read its choice."""
        before = screen.surfaces()
        chosen = [it.name for it in self._open_list(name) if it.has(tree.Is.SELECTED)]
        hand.keys("Escape")
        until(lambda: screen.surfaces() <= before, PATIENCE_S)
        return ", ".join(chosen)

    def _open_list(self, name):
        node = self.find(name)
        box = self._in_view(node)
        # Swing and VS Code draw the list inside their window.
        has_window = not node.toolkit.startswith(("J2SE", "Chromium"))
        is_open = _click_to_open(box.x + box.width - 10, box.middle[1], has_window)
        if not has_window:
            is_open = until(lambda: tree.Node(node.element).has(tree.Is.EXPANDED), PATIENCE_S)
        options = is_open and until(lambda: _options(node), PATIENCE_S)
        if not options:
            raise Broken(f"{name!r} does not open")
        return options

    def pick(self, path):
        """Clicks through the menus, from the bar down."""
        first, *others = path.split(" > ")
        node = self.find(first)
        for name in others:
            if not (_click_to_open(*node.box_now().middle) and (node := _item(node, name))):
                raise Broken(f"the menu shows no {name!r}")
        hand.click(*node.box_now().middle)

    def _on_screen(self, node):
        if not node.is_gtk4:
            return node.box_now()
        (left, top), box = screen.corner(self._id), node.box_now()
        return box._replace(x=left + box.x, y=top + box.y)

    def _in_view(self, node):
        """Turns the wheel at the pane's edge, where no field takes it for itself."""
        # Qt gives its scrolling panes no role of their own.
        panes = [it for it in node.ancestors() if it.role in tree.SCROLLERS or node.is_qt]
        dead_ends = []
        while True:
            box = self._on_screen(node)
            y, frames = box.middle[1], map(self._on_screen, panes)
            if not (pane := next((it for it in frames if not it.y < y < it.y + it.height), None)):
                return box
            # GTK gives what is out of view no place at all, so both ways may have to be tried.
            is_above = hand.WHEEL_DOWN in dead_ends if box.is_nowhere else y <= pane.y
            wheel = hand.WHEEL_UP if is_above else hand.WHEEL_DOWN
            if wheel in dead_ends:
                raise Broken(f"scrolling never showed {node.caption!r}")
            if not self._scroll(pane, wheel):
                dead_ends.append(wheel)

    def _scroll(self, pane, wheel):
        """Says whether anything has moved."""

        def places():
            return [it.box_now() for it in self.controls.values()]

        before = places()
        hand.click(pane.x + pane.width - 5, pane.middle[1], wheel, times=2)
        now = until(places, SCROLL_PATIENCE_S, lambda it: it != before)
        has_moved = now != before
        while now != before:
            time.sleep(REST_S / 2)
            before, now = now, places()
        return has_moved


def _click_to_open(x, y, has_window=True):
    before = screen.surfaces()
    hand.click(x, y)
    return not has_window or until(lambda: screen.surfaces() > before, PATIENCE_S)


def _options(drop_down):
    popups = [it for it in tree.windows() if it.role == "window"]
    for root in [tree.Node(drop_down.element), *popups]:
        rows = [it for it in root.descendants() if it.kind in ("row", "menu") and it.role != "menu"]
        if rows := [it for it in rows if it.name]:
            return rows
    return []


def _item(menu, name):
    def items(parent):
        for it in parent.children:
            # Qt puts a nameless menu between an item and those that it opens.
            yield from items(it) if it.role == "popup menu" else [it]

    shown = (it for it in items(tree.Node(menu.element)) if it.has(tree.Is.VISIBLE))
    return next((it for it in shown if it.name == name), None)

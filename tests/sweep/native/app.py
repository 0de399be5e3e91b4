"""How an app is described: its command, its pages, and the actions on them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

import hand
from trial import Call, act


@dataclass(frozen=True)
class Action:
    kind: str
    control: str
    call: Call
    # Takes a Driver.
    by_hand: Callable
    proof: str | None = None
    # Whether doing it again takes it back, although its control shows nothing.
    undoes_itself: bool = False


@dataclass(frozen=True)
class Dialog:
    # A part of its window's title.
    title: str
    # Opens it from the app's first window. Takes a Driver.
    opening: Callable | None = None

    def page(self, route, *actions):
        """`route` has the tabs, rows or buttons that lead there, with ` > ` between them."""
        return Page(self, route.split(" > ") if route else [], [*chain(*actions)])


@dataclass(frozen=True)
class Page:
    dialog: Dialog
    route: list[str]
    actions: list[Action]


@dataclass(frozen=True)
class App:
    name: str
    # The name that `aipm allow` knows it by.
    program: str
    needs: list[str]
    # Takes an empty home folder and the proxy's port, and may write settings there.
    command: Callable
    # A part of its first window's title.
    window: str
    pages: list[Page]
    # Controls that are no part of the state, since they never go back to the start.
    ignored: list[str] = field(default_factory=list)
    # Gives the state, if that is more than the window shows. Takes the home folder, and a function
    # that reads the window.
    account: Callable = lambda _, look: look()
    is_held_out: bool = False
    refuses_root: bool = False


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def keys(*names):
    return lambda _: hand.keys(*names)


def click(name):
    return lambda driver: driver.click(name)


def through_menu(path):
    return lambda driver: driver.pick(path)


def _action(kind, control, intent, way, proof=None, **more):
    """A control whose caption the driver cannot tell is written `Caption = the driver's name`."""
    seen, _, name = control.rpartition(" = ")
    call = act(intent, seen or name.split(" #")[0], **more)
    return Action(kind, name, call, lambda driver: way(driver, name), proof)


def _clicks(kind, controls, intents, proof=None, **narrowing):
    return [
        _action(kind, it, intent, lambda driver, name: driver.click(name), proof, **narrowing)
        for it in controls
        for intent in intents
    ]


def unticked(*controls, kind="checkbox", **narrowing):
    return _clicks(kind, controls, ["check", "click"], "ticked", **narrowing)


def ticked(*controls, kind="checkbox", **narrowing):
    return _clicks(kind, controls, ["uncheck", "click"], "clear", **narrowing)


def radios(*controls, **narrowing):
    return unticked(*controls, kind="radio", **narrowing)


def tabs(*controls, **narrowing):
    return _clicks("tab", controls, ["click"], **narrowing)


def rows(*controls, **narrowing):
    return _clicks("row", controls, ["click"], **narrowing)


def buttons(*controls, **narrowing):
    return _clicks("button", controls, ["click"], **narrowing)


def expanders(intent, *controls):
    return _clicks("expander", controls, [intent, "click"])


def branches(intent, *controls, **narrowing):
    proof = "open" if intent == "expand" else None
    return [
        _action(
            "branch", it, intent, lambda driver, name: driver.click_arrow(name), proof, **narrowing
        )
        for it in controls
    ]


def menu_items(*paths, flip=False):
    return [Action("menu", it, act("click", it), through_menu(it), None, flip) for it in paths]


def text(control, *texts, **narrowing):
    return _entries("text", "write", control, texts, "type", "text", narrowing)


def spin(control, *numbers, **narrowing):
    """A spin button takes its number when it is left, so both halves end with Tab."""
    return _entries("spin", "write", control, numbers, "type", "text", {"key": "tab", **narrowing})


def slider(control, *numbers, **narrowing):
    return _entries("slider", "slide", control, numbers, "type", "text", narrowing)


def select(control, *options, **narrowing):
    return _entries("select", "choose", control, options, "select", "option", narrowing)


def _entries(kind, way, control, values, intent, argument, more):
    def action(value):
        def enter(driver, name):
            getattr(driver, way)(name, value)

        return _action(kind, control, intent, enter, value, **{argument: value}, **more)

    return [action(str(value)) for value in values]

from trial import act
from web import ways
from web.library import Action, Library
from web.screens import SCREENS
from web.steps import click, css

BOX = css("[role=combobox]")
OPTION = "[role=option]"
SHARED = "tooltip toast checkbox switch radios checkboxes segmented text password textarea tabs"
SHARED += " accordion menu dialog confirm button link"


def collapsible(control):
    for intent in ("expand", "click"):
        yield Action(act(intent, control.label), [click(control.label)])


LIBRARY = Library(
    "radix",
    SCREENS,
    {kind: ways.COMMON[kind] for kind in SHARED.split()}
    | {
        "toggle": ways.flip(),
        "toggles": ways.marks("check", "uncheck"),
        "slider": ways.slider("[role=slider]"),
        "range": ways.range_slider("[role=slider]"),
        "code": ways.code("Character 1 of 6"),
        "select": ways.select(BOX, OPTION),
        "long": ways.select(BOX, OPTION, rows=css("[role=listbox]")),
        "grouped": ways.select(BOX, OPTION),
        "collapsible": collapsible,
        "nested_menu": ways.nested_menu,
        "hover_menu": ways.hover_menu,
        "context_menu": ways.context_menu,
        "menubar": ways.menubar,
        "popover": ways.overlay(is_modal=False),
    },
)

from trial import act
from web import ways
from web.library import Action, Library
from web.screens import SCREENS
from web.steps import click, css, keys, write

BOX = css(".mantine-Input-input", x=0.7)
OPTION = "[role=option]"
DAY = "{} March 2031".format


def range_slider(control):
    # A click on a thumb does not always give it the keyboard, so the way there is by Tab.
    for nth, (name, value) in enumerate(zip(control.thumbs, control.value, strict=True)):
        to_thumb = [keys("Tab")] if nth else [keys("Tab"), keys("shift+Tab")]
        steps = [click(css("[role=slider]", nth=0)), *to_thumb, keys("Right")]
        wanted = str(value + control.step)
        yield Action(act("type", name, text=wanted), steps, name, wanted)


def rating(control):
    for stars in control.tries:
        place = css(".mantine-Rating-root", x=(stars - 0.5) / 5)
        yield ways.click_item(str(stars), place, proof=str(stars), within=control.label)


def time(control):
    for it in control.tries:
        steps = [click(css("[role=spinbutton]", nth=0)), *map(write, it.replace(":", ""))]
        yield Action(act("type", control.label, text=it), steps, proof=it)


def tree(_):
    # A row is its own arrow, so a click both selects it and opens it.
    for name in ["Pictures", "Documents", "Budget", "Budget draft"]:
        yield ways.click_item(name, proof=name)


LIBRARY = Library(
    "mantine",
    SCREENS,
    ways.COMMON
    | {
        "toggle": ways.flip(),
        "chip": ways.flip(),
        "toggles": ways.marks("check", "uncheck"),
        "slider": ways.slider("[role=slider]"),
        "range": range_slider,
        "rating": rating,
        "money": ways.text,
        "masked": ways.each(ways.text, ways.keystrokes),
        "code": ways.code(),
        "tags": ways.text_and_enter(),
        "color": ways.text,
        "select": ways.select(BOX, OPTION),
        "long": ways.select(BOX, OPTION, rows=css("[role=listbox]")),
        "grouped": ways.select(BOX, OPTION, rows=css("[role=listbox]")),
        "native": ways.native_select,
        "multiple": ways.select(BOX, OPTION),
        "searchable": ways.select(BOX, OPTION, searching=True),
        "autocomplete": ways.each(ways.select(BOX, OPTION, searching=True), ways.text),
        "cascader": ways.cascader(BOX),
        "tree_select": ways.select(BOX, OPTION),
        "date": ways.text,
        "time": time,
        "date_popup": ways.days(DAY, [click(BOX)]),
        "calendar": ways.days(DAY),
        "pagination": ways.pagination(str, ("Next", css("[aria-label=Next]"))),
        "stepper": ways.numbered_steps,
        "collapsible": ways.press,
        "tree": tree,
        "nested_menu": ways.nested_menu,
        "hover_menu": ways.hover_menu,
        "context_menu": ways.context_menu,
        "menubar": ways.menubar,
        "popover": ways.overlay(is_modal=False),
        "table": ways.table("input", lambda row: ("Select row", row)),
    },
)

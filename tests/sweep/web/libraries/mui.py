from trial import act
from web import ways
from web.library import Action, Library
from web.screens import SCREENS
from web.steps import click, css, write

BOX = css("[role=combobox]")
OPTION = "[role=option]"


def rating(control):
    for stars in control.tries:
        name = f"{stars} Star{'s' * (stars > 1)}"
        place = css(".MuiRating-root", x=(stars - 0.5) / 5)
        yield ways.click_item(name, place, proof=str(stars), within=control.label)


def sections(typed):
    """A field with a section for each part, which moves on by itself."""

    def actions(control):
        for it in control.tries:
            steps = [click(css("[role=spinbutton]", nth=0)), *map(write, typed(it))]
            yield Action(act("type", control.label, text=it), steps, proof=it)

    return actions


def next_month(_):
    yield ways.click_item("Next month", css("[aria-label='Next month']"))


LIBRARY = Library(
    "mui",
    SCREENS,
    ways.COMMON
    | {
        "toggle": ways.flip(),
        "chip": ways.press,
        "toggles": ways.marks("check", "uncheck"),
        "slider": ways.slider(".MuiSlider-thumb"),
        "range": ways.range_slider(".MuiSlider-thumb"),
        "rating": rating,
        "tags": ways.text_and_enter(),
        "select": ways.select(BOX, OPTION),
        "long": ways.select(BOX, OPTION, rows=css(".MuiMenu-paper")),
        "grouped": ways.select(BOX, OPTION),
        "native": ways.native_select,
        "multiple": ways.select(BOX, OPTION),
        "searchable": ways.select(BOX, OPTION, searching=True),
        "autocomplete": ways.each(ways.select(BOX, OPTION, searching=True), ways.text),
        "date": sections(lambda it: it[5:7] + it[8:] + it[:4]),
        "time": sections(lambda it: it.replace(":", "")),
        "date_popup": ways.days(str, [click(css("button"))]),
        "calendar": ways.each(ways.days(str), next_month),
        "pagination": ways.pagination(
            "Go to page {}".format, ("Go to next page", css("[aria-label='Go to next page']"))
        ),
        "tree": ways.tree(".MuiTreeItem-iconContainer"),
        "check_tree": ways.check_tree("input"),
        "context_menu": ways.context_menu,
        "popover": ways.overlay(is_modal=True),
        "table": ways.each(ways.table("input", lambda row: (row, None)), ways.sorting),
    },
)

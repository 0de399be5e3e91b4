from trial import act
from web import ways
from web.library import Action, Library
from web.screens import SCREENS
from web.steps import at, click, css, keys, replace

BOX = css(".ant-select", x=0.7)
OPTION = ".ant-select-item-option"
ROWS = css(".ant-select-dropdown")


def rating(control):
    # The stars have no names.
    for stars in control.tries:
        call = act("select", control.label, option=str(stars))
        yield Action(call, [click(css("[role=radio]", nth=stars - 1))], proof=str(stars))


def picker(control):
    for it in control.tries:
        call = act("type", control.label, text=it, key="enter")
        yield Action(call, [*replace(ways.FIELD, it), keys("Return")], proof=it)


def transfer(_):
    for name in ["Ann", "Anna", "Carol"]:
        yield ways.click_item(name, proof=name)
    arrow = css(".ant-transfer-actions button", nth=0)
    yield ways.click_item("right", arrow, [click("Bob")], role="button")


def expand_row(_):
    call = act("click", "Expand row", within="Invoice 2")
    steps = [click(css(".ant-table-row-expand-icon", beside="Invoice 2"))]
    yield Action(call, steps, "Invoice 2 > Expand row", "Invoice 2")


def close_tab(_):
    steps = [click(at("Keys", ".ant-tabs-tab", x=0.78))]
    yield Action(act("click", "remove", within="Keys"), steps, "Keys > remove", "Close Keys")


LIBRARY = Library(
    "antd",
    SCREENS,
    ways.COMMON
    | {
        "chip": ways.flip(),
        "switch": ways.flip(css("[role=switch]")),
        "slider": ways.slider("[role=slider]"),
        "range": ways.range_slider("[role=slider]"),
        "rating": rating,
        "money": ways.text,
        "code": ways.code("Character 1 of 6"),
        "tags": ways.text_and_enter(BOX),
        "select": ways.select(BOX, OPTION),
        "long": ways.select(BOX, OPTION, ROWS),
        "grouped": ways.select(BOX, OPTION),
        "multiple": ways.select(BOX, OPTION),
        "searchable": ways.select(BOX, OPTION, searching=True),
        "autocomplete": ways.each(ways.select(BOX, OPTION, searching=True), ways.text),
        "cascader": ways.cascader(BOX),
        "tree_select": ways.select(BOX, ".ant-select-tree-title"),
        "date": picker,
        "time": picker,
        "date_popup": ways.days(str, [click(ways.FIELD)]),
        "calendar": ways.days(str),
        "tabs": ways.each(ways.items("click"), close_tab),
        "pagination": ways.pagination("Page {}".format, ("Next Page", css(".ant-pagination-next"))),
        "stepper": ways.numbered_steps,
        "tree": ways.tree(".ant-tree-switcher"),
        "check_tree": ways.check_tree(".ant-tree-checkbox"),
        "transfer": transfer,
        "nested_menu": ways.nested_menu,
        "hover_menu": ways.hover_menu,
        "context_menu": ways.context_menu,
        "menubar": ways.menubar,
        "popover": ways.overlay(is_modal=False),
        "table": ways.each(ways.table("input", lambda row: (None, row)), ways.sorting, expand_row),
    },
)

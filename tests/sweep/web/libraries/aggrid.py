from trial import act, send_keys
from web import ways
from web.library import Action, Library, control
from web.screens import COUNTRIES
from web.steps import at, click, css, double_click, keys, replace, right_click, wheel, write

ORDERS = [
    {
        "order": f"Order {n}",
        "country": COUNTRIES[n * 7 % len(COUNTRIES)],
        "amount": 1000 + n * 37 % 211,
        "status": ["Open", "Packed", "Shipped"][n % 3],
        "paid": n % 2 == 0,
    }
    for n in range(1, 121)
]
SCREEN = [control("grid", "Orders", rows=ORDERS, wide=True)]
EDITOR = css(".ag-cell-inline-editing input")


def cell(row, column, inner=""):
    return css(f".ag-cell[col-id='{column}'] {inner}", beside=row["order"])


def rows(_):
    for row in (ORDERS[n] for n in (0, 1, 11)):
        name = row["order"]
        yield ways.click_item(name, proof=name)
        call = act("check", "toggle row selection", within=name)
        steps = [click(css(".ag-selection-checkbox input", beside=name))]
        yield Action(call, steps, f"{name} > box", name)
        call = act("click", "Cancel", within=name)
        yield Action(call, [click(at("Cancel", beside=name))], f"{name} > Cancel", name)
        call = act("uncheck" if row["paid"] else "check", "toggle cell value", within=name)
        yield Action(call, [click(cell(row, "paid", "input"))], f"{name} > paid", name)
    yield Action(act("double_click", "Order 3"), [double_click("Order 3")], "Order 3", "Order 3")
    yield Action(act("right_click", "Order 4"), [right_click("Order 4")], "Order 4", "Order 4")
    call = act("click", "Order 5", modifiers="ctrl")
    yield Action(call, [click("Order 5", holding="ctrl")], "Order 5", "Order 5", [click("Order 2")])
    scrolling = [wheel(css(".ag-root-wrapper"), until="Order 40")]
    yield ways.click_item("Order 40", opening=scrolling, proof="Order 40")


def cells(_):
    for row, column, text in [
        (ORDERS[0], "country", "Iceland"),
        (ORDERS[6], "country", "New Zealand"),
        (ORDERS[2], "amount", "250"),
    ]:
        shown, item = str(row[column]), f"{row['order']} > {column}"
        opening = [double_click(cell(row, column))]
        typing = [*replace(EDITOR, text), keys("Return")]
        yield Action(act("double_click", shown), opening, item, "editing")
        yield Action(act("type", shown, text=text, key="enter"), opening + typing, item, text)
        yield Action(
            act("type", "Input Editor", text=text, key="enter"), typing, item, text, opening
        )
        call, steps = send_keys(text=text, key="enter"), [write(text), keys("Return")]
        yield Action(call, steps, item, text, [click(cell(row, column))])
    opening = [double_click(cell(ORDERS[0], "status"))]
    steps = [
        click(css(".ag-cell-editor .ag-picker-field-wrapper")),
        click(at("Open", ".ag-list-item")),
    ]
    call = act("select", "Packed", within="Order 1", option="Open")
    yield Action(call, steps, "Order 1 > status", "Open", opening)


def headers(_):
    for name in ["Country", "Amount", "Status"]:
        yield ways.click_item(name, proof=name.lower())
    steps = [click(css(".ag-header-select-all input"))]
    yield Action(act("check", "Column with Header Selection", role="checkbox"), steps, "all rows")
    for name, text in [("Order Filter Input", "Order 11"), ("Country Filter Input", "Guinea")]:
        steps = replace(css(f"input[aria-label='{name}']"), text)
        yield Action(act("type", name, text=text), steps, name, text)


def pages(_):
    for name in ["Next Page", "Last Page"]:
        yield ways.click_item(name, css(f"[aria-label='{name}']"))
    steps = [
        click(css(".ag-paging-page-size .ag-picker-field-wrapper")),
        click(at("20", ".ag-list-item")),
    ]
    yield Action(act("select", "Page Size", option="20"), steps, "Page Size", "20")


LIBRARY = Library("aggrid", [SCREEN], {"grid": ways.each(rows, cells, headers, pages)})

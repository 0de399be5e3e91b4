from web import ways
from web.library import Library, control
from web.screens import CITIES, COUNTRIES, GROUPS, PRIORITIES, TOPPINGS, YEARS, words
from web.steps import css

BOX = css(".select__control", x=0.7)
OPTION = ".select__option"

SCREEN = [
    control("select", "Priority", "Low", options=PRIORITIES, tries=words("High, Very high")),
    control("select", "Default priority", options=PRIORITIES, tries=words("Low, Medium")),
    control("long", "Year of birth", options=YEARS, tries=words("2027, 1984, 1931")),
    control("searchable", "Country", options=COUNTRIES, tries=words("Austria, Guinea, Zambia")),
    control("searchable", "Country of birth", "Peru", options=COUNTRIES, tries=["Niger", "Sudan"]),
    control("grouped", "Produce", groups=GROUPS, tries=words("Apple, Pea")),
    control("multiple", "Toppings", [], options=TOPPINGS, tries=words("Cheese, Onions")),
    control("multiple", "Side orders", words("Basil, Onions"), options=TOPPINGS, tries=["Olives"]),
    control("loading", "City", options=CITIES, tries=words("London, York, Bern")),
    control("tags", "Keywords", ["urgent"], tries=["billing", "follow up"]),
]


def remove(control):
    for it in control.value:
        yield ways.click_item(f"Remove {it}", css(f"[aria-label='Remove {it}']"))


LIBRARY = Library(
    "react-select",
    [SCREEN],
    {
        "select": ways.select(BOX, OPTION),
        "long": ways.select(BOX, OPTION, rows=css(".select__menu")),
        "searchable": ways.select(BOX, OPTION, searching=True),
        "grouped": ways.select(BOX, OPTION),
        "multiple": ways.each(ways.select(BOX, OPTION), remove),
        "loading": ways.select(BOX, OPTION, searching=True),
        "tags": ways.each(ways.text_and_enter(BOX), remove),
    },
)

"""GNOME Web, which is made with GTK and WebKit."""

from pathlib import Path

from native.app import (
    App,
    Dialog,
    keys,
    radios,
    select,
    slider,
    tabs,
    text,
    ticked,
    unticked,
    write_file,
)


def _command(home, _):
    write_file(
        home / ".config/glib-2.0/settings/keyfile", "[org/gnome/epiphany]\nask-for-default=false\n"
    )
    return [
        "epiphany",
        f"--profile={home}",
        Path(__file__).with_name("form.html").resolve().as_uri(),
    ]


FORM = Dialog("Book a trip")
PREFERENCES = Dialog("Preferences", keys("ctrl+e"))

PAGES = [
    FORM.page(
        "",
        text("Full name", "Ada Berg", "O'Neil, Pat (Jr.)"),
        text("Email", "pat@example.org"),
        text("Phone", "+47 555 01 234"),
        text("Find a town = Find a town cancel", "Bergen"),
        text("Wishes", "A room with a view", "No stairs\nLate arrival"),
        text("Travellers", 4),
        text("Nights", 14),
        slider("Budget", 0, 11),
        select("Class", "Premium", "Business"),
        select("Meal", "Vegetarian", "Fish"),
        select("Year of birth", 2005, 1984, 1921),
        radios("Ferry", "Coach", "Plane"),
        ticked("Return ticket", "Send me news"),
        unticked("Insurance", "Bring a bicycle", "It is a gift"),
        unticked("Quiet car", kind="toggle"),
        ticked("Window seat", kind="toggle"),
    ),
    # The captions of its rows are drawn, but are not in the tree.
    PREFERENCES.page(
        "General",
        ticked("Block Popup Windows = toggle #2", kind="switch"),
        unticked("Ask on Download = toggle #3", kind="switch"),
        radios("Blank Page = radio #2"),
        tabs("Privacy", "Appearance"),
    ),
]

APP = App(
    "epiphany", "epiphany", ["epiphany-browser"], _command, "Book a trip", PAGES, refuses_root=True
)

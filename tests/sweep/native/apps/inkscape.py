"""Inkscape, which is made with GTK 3."""

from native.app import (
    App,
    Dialog,
    branches,
    keys,
    radios,
    rows,
    select,
    slider,
    spin,
    tabs,
    text,
    ticked,
    unticked,
    write_file,
)

DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"/>'


def _command(home, _):
    return ["inkscape", write_file(home / "drawing.svg", DRAWING)]


PREFERENCES = Dialog("Preferences", keys("ctrl+shift+p"))
PROPERTIES = Dialog("Document Properties", keys("ctrl+shift+d"))

PAGES = [
    PREFERENCES.page(
        "Tools",
        unticked("Treat groups as a single object"),
        radios("Geometric bounding box"),
        rows("Selector", "Pencil", "Eraser", "Imported Images", "Spellcheck"),
        branches("expand", "Behavior", "Input/Output"),
    ),
    PREFERENCES.page(
        "Selector",
        radios("Mark", "Box outline"),
        unticked("Enable gradient editing"),
        ticked("Show selection cue"),
    ),
    PREFERENCES.page(
        "Node",
        ticked("Deleting nodes preserves shape", "Show temporary path outline"),
        unticked("Always show outline", "Show path direction on outlines"),
        spin("Flash time", 750),
    ),
    PREFERENCES.page(
        "Pencil",
        ticked("Average all sketches"),
        spin("Base simplify", 40),
        spin("Ctrl+click dot size", 5.5),
        radios("This tool's own style"),
    ),
    PREFERENCES.page(
        "Interface",
        select("Language", "Arabic (ar)", "Portuguese/Brazil (pt_BR)"),
        spin("Maximum documents in Open Recent", 12),
        slider("Handle size #2", 9, role="slider"),
        ticked("Show filter primitives infobox", "Show mouse coordinates"),
    ),
    PREFERENCES.page(
        "Imported Images",
        text("SVG editor", "vim"),
        text("Bitmap editor", "krita --nosplash"),
        unticked("Override file resolution"),
        ticked("Automatically reload images"),
        spin("Default export resolution", 300),
        spin("Default import resolution", 72),
        select("Image scale (image-rendering)", "None (auto)"),
        select("SVG import mode", "Link", "Pages"),
        select("Bitmap import/open mode", "Embed"),
    ),
    PREFERENCES.page(
        "Rendering",
        spin("X-ray radius", 250),
        spin("Rendering cache size", 128),
        select("Update strategy", "Full redraw"),
    ),
    PREFERENCES.page(
        "Spellcheck", unticked("Ignore words in ALL CAPITALS"), ticked("Ignore words with digits")
    ),
    PROPERTIES.page(
        "Display",
        unticked("Checkerboard"),
        ticked("Border", "Use antialiasing"),
        select("Display units", "mm"),
        spin("Width", 320),
        tabs("Guides", "Grids", "Metadata", "License"),
    ),
]

APP = App("inkscape", "inkscape", ["inkscape"], _command, "drawing.svg", PAGES)

"""Kate, which is made with Qt 5 and KDE's widgets."""

from native.app import (
    App,
    Dialog,
    menu_items,
    radios,
    rows,
    select,
    slider,
    spin,
    tabs,
    through_menu,
    ticked,
    unticked,
    write_file,
)


def _command(home, _):
    return ["kate", "--block", "--startanon", write_file(home / "notes.txt", "Tea\nBread\n")]


EDITOR = Dialog("notes.txt")
# It is a tab of the editor's window.
CONFIGURE = Dialog("notes.txt", through_menu("Settings > Configure Kate"))

PAGES = [
    EDITOR.page(
        "",
        menu_items("Settings > Show Statusbar", "Settings > Show Tabs", flip=True),
        menu_items("Settings > Configure Toolbars"),
    ),
    CONFIGURE.page(
        "Appearance > General",
        select("Show whitespace indicators", "Always"),
        select("Dynamic word wrap indicators", "Off"),
        slider("Whitespace indicator size", 4),
        spin("Line Height Multiplier", 1.5),
        ticked("Show tab indicators", "Dynamic Word Wrap"),
        unticked("Show indentation lines", "Fold first line"),
        tabs("Borders", "Statusbar"),
        rows("Editing", "Open/Save", "Session"),
        rows("Projects", role="ListItem"),
    ),
    CONFIGURE.page(
        "Appearance > Borders",
        ticked("Show line numbers", "Show minimap"),
        spin("Minimap width", 90),
        select("Scrollbars visibility", "Always Off"),
        radios("By date created"),
    ),
    CONFIGURE.page(
        "Editing > General",
        unticked("Wrap words at a fixed column"),
        ticked("Move selected text when dragged"),
        spin("Wrap words at", 100),
        spin("Max Clipboard History Entries", 35),
        select("Default input mode", "Vi Input Mode"),
        tabs("Text Navigation", "Auto Completion"),
    ),
    CONFIGURE.page(
        "Editing > Indentation",
        select("Default indentation mode", "None", "Python"),
        spin("Tab width", 8),
        radios("Tabulators and Spaces", "Always increase indentation level"),
        unticked("Keep extra spaces"),
    ),
    CONFIGURE.page(
        "Open/Save",
        select("Encoding", "Baltic ( ISO 8859-13 )", "Turkish ( ISO 8859-9 )"),
        select("Encoding detection", "Hebrew"),
        select("End of line", "DOS/Windows"),
        select("Remove trailing spaces", "Never"),
        spin("Line length limit", 4096),
        unticked("Enable Auto Save (local files only)"),
    ),
    CONFIGURE.page(
        "Behavior",
        select("Switch to output view upon message type", "Warning"),
        select("Diff Style", "Unified"),
        unticked("Auto hide tabs"),
        ticked("Allow tab scrolling"),
    ),
    CONFIGURE.page(
        "Session",
        radios("Load last used session"),
        ticked("Keep meta-information past sessions"),
        spin("Maximum number of entries in recent file list", 25),
    ),
]

APP = App("kate", "kate", ["kate"], _command, "notes.txt", PAGES, ignored=["Save"])

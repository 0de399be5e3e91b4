"""LibreOffice Calc, with its GTK 3 plug-in."""

from native.app import (
    App,
    Dialog,
    branches,
    keys,
    menu_items,
    radios,
    rows,
    select,
    spin,
    tabs,
    text,
    through_menu,
    ticked,
    unticked,
    write_file,
)

SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
  <prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
  <prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
</oor:items>"""
SPACES = " ".join(
    f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"'
    for it in ("office", "table", "text")
)
CELLS = [("Item", "Shop", "Day"), ("Tea", "Corner", "Monday"), ("Bread", "Market", "Friday")]


def _sheet():
    def row(texts):
        cells = (f"<table:table-cell><text:p>{it}</text:p></table:table-cell>" for it in texts)
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    return f"""<?xml version="1.0"?>
<office:document {SPACES} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table>{"".join(map(row, CELLS))}</table:table>
</office:spreadsheet></office:body></office:document>"""


def _command(home, _):
    write_file(home / ".config/libreoffice/4/user/registrymodifications.xcu", SETTINGS)
    sheet = write_file(home / "shopping.fods", _sheet())
    return ["env", "SAL_USE_VCLPLUGIN=gtk3", "soffice", "--norestore", "--nologo", sheet]


SHEET = Dialog("shopping.fods")
SORT = Dialog("Sort", through_menu("Data > Sort"))
FORMAT = Dialog("Format Cells", keys("ctrl+1"))
OPTIONS = Dialog("Options", keys("alt+F12"))

PAGES = [
    SHEET.page(
        "",
        menu_items("View > Formula Bar", flip=True),
        menu_items("Format > Cells", "Data > Validity"),
    ),
    SORT.page(
        "Sort Criteria",
        select("Column", "B", "C", within="Sort Key 1"),
        select("Column #2", "C", within="Sort Key 2"),
        radios("Descending", within="Sort Key 1"),
        radios("Left to right (sort columns)"),
        unticked("Range contains column labels"),
        tabs("Options"),
    ),
    SORT.page(
        "Options",
        unticked("Case sensitive", "Custom sort order"),
        ticked("Include formats"),
        select("Language", "Dutch (Belgium)"),
    ),
    FORMAT.page(
        "Numbers",
        rows("Percent", "Date", "Fraction", "-1,235"),
        unticked("Thousands separator"),
        spin("Leading zeroes", 3),
        text("Format Code", "0.000"),
        select("Language", "German (Germany)"),
        tabs("Alignment", "Cell Protection"),
    ),
    FORMAT.page(
        "Font",
        select("Size", "14 pt", "72 pt"),
        select("Style", "Bold"),
        rows("DejaVu Serif"),
    ),
    FORMAT.page(
        "Font Effects",
        select("Underlining", "Double", "Wave"),
        select("Relief", "Engraved"),
        select("Strikethrough", "Bold"),
        unticked("Shadow"),
        spin("Transparency", 40),
    ),
    FORMAT.page(
        "Alignment",
        select("Horizontal", "Left", "Distributed"),
        select("Vertical", "Middle"),
        spin("Degrees", 45),
        unticked("Wrap text automatically", "Vertically stacked"),
    ),
    FORMAT.page("Borders", ticked("Synchronize"), spin("Left", 4)),
    FORMAT.page("Cell Protection", unticked("Hide all"), ticked("Protected")),
    OPTIONS.page(
        "User Data",
        text("Company", "Acme & Sons"),
        text("Street", "12 High Street"),
        text("City", "Oslo"),
        ticked("Use data for document properties"),
        rows("General", "Security", "Accessibility"),
        branches("expand", "Load/Save", "Charts"),
    ),
    OPTIONS.page("General", unticked("Extended tips"), spin("Interpret as years between", 1950)),
    OPTIONS.page(
        "View",
        select("Middle button", "No function"),
        select("Sidebar", "Large"),
        ticked("Screen font antialiasing"),
    ),
    OPTIONS.page("Print", unticked("Reduce bitmaps"), radios("Print to file")),
]

APP = App(
    "libreoffice",
    "soffice.bin",
    ["libreoffice-calc", "libreoffice-gtk3"],
    _command,
    "shopping.fods",
    PAGES,
)

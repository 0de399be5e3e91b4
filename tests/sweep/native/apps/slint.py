"""A window of Slint's standard widgets, which reach AT-SPI through AccessKit."""

from pathlib import Path

from native.app import App, Dialog, rows, select, slider, spin, tabs, text, ticked, unticked

PYTHON = Path("target/sweep/slint/bin/python").absolute()
SHOW = "import slint, sys; slint.load_file(sys.argv[1]).Printing().run()"


def _command(*_):
    source = Path(__file__).with_name("printing.slint").resolve()
    return ["env", "SLINT_BACKEND=winit-software", PYTHON, "-c", SHOW, source]


WINDOW = Dialog("Printing with Slint")

PAGES = [
    WINDOW.page(
        "Job",
        text("Job name", "Minutes", "Q3 & Q4 (draft)"),
        text("Owner", "Ada Berg"),
        text("Pages to print", "1-4, 9"),
        spin("Copies", 3, 25),
        spin("Priority", 80),
        unticked("Staple", "Reverse order"),
        ticked("Collate"),
        ticked("Both sides", kind="switch"),
        unticked("Notify me", kind="switch"),
        unticked("Hold", kind="toggle"),
        tabs("Paper", "Printers"),
    ),
    WINDOW.page(
        "Paper",
        select("Size", "A5", "Letter", "Legal"),
        select("Tray", "Upper", "Manual feed"),
        slider("Darkness", 0, 8),
        spin("Margin", 4),
        text("Watermark", "Secret"),
        ticked("Fit to page"),
        unticked("Crop marks", "Borderless"),
        unticked("Landscape", "Save toner", kind="switch"),
        ticked("Colour", kind="switch"),
        unticked("Mirror", kind="toggle"),
        tabs("Job"),
    ),
    WINDOW.page(
        "Printers",
        rows("Hall", "Library", "Workshop", "Front desk"),
        unticked("Share it"),
        ticked("Look for new ones", kind="switch"),
    ),
]

APP = App(
    "slint",
    "python3",
    ["python3-venv", "libxkbcommon-x11-0", "+slint"],
    _command,
    "Printing with Slint",
    PAGES,
)

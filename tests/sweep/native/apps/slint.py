"""A window of Slint's standard widgets, which reach AT-SPI through AccessKit."""

from dataclasses import replace
from pathlib import Path

from native.app import App, Dialog, rows, slider, spin, tabs, text, ticked, unticked

PYTHON = Path("target/sweep/slint/bin/python").absolute()
SHOW = "import slint, sys; slint.load_file(sys.argv[1]).Printing().run()"


def _command(*_):
    source = Path(__file__).with_name("printing.slint").resolve()
    return ["env", "SLINT_BACKEND=winit-software", PYTHON, "-c", SHOW, source]


def _text(control, *texts):
    """Slint does not tell a field's text, which shows only in the window's last line."""
    return [replace(it, proof=None) for it in text(control, *texts)]


WINDOW = Dialog("Printing with Slint")

# Its drop-downs are left out: the app exits when the driver works one.
PAGES = [
    WINDOW.page(
        "Job",
        _text("Job name", "Minutes", "Q3 & Q4 (draft)"),
        _text("Owner", "Ada Berg"),
        _text("Pages to print = Owner #2", "1-4, 9"),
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
        slider("Darkness", 0, 8),
        spin("Margin", 4),
        _text("Watermark", "Secret"),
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
    Path("/usr/bin/python3").resolve().name,
    ["python3-venv", "libxkbcommon-x11-0", "+slint"],
    _command,
    "Printing with Slint",
    PAGES,
)

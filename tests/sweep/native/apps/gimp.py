"""GIMP 2.10, which is made with GTK 2."""

from native.app import (
    App,
    Dialog,
    branches,
    buttons,
    expanders,
    keys,
    menu_items,
    radios,
    rows,
    select,
    spin,
    text,
    through_menu,
    ticked,
    unticked,
    write_file,
)


def _command(home, _):
    write_file(home / ".config/GIMP/2.10/gimprc", "(check-updates no)\n")
    return ["env", "GTK_MODULES=gail:atk-bridge", "gimp", "--no-splash", "--new-instance"]


NEW_IMAGE = Dialog("Create a New Image", keys("ctrl+n"))
PREFERENCES = Dialog("Preferences", through_menu("Edit > Preferences"))

PAGES = [
    Dialog("GNU Image Manipulation").page(
        "", menu_items("File > New", "Edit > Keyboard Shortcuts")
    ),
    NEW_IMAGE.page(
        "",
        select("Template", "A2 (300 ppi)", "1366×768 HD"),
        spin("Width", 640),
        spin("Height", 480),
        expanders("expand", "Advanced Options"),
    ),
    NEW_IMAGE.page(
        "Advanced Options",
        select("Color space", "Grayscale"),
        select("Fill with", "Transparency"),
        select("Precision", "32-bit floating point"),
        spin("X resolution", 150),
        text("Comment", "For the spring poster"),
        ticked("Color manage this image"),
    ),
    PREFERENCES.page(
        "System Resources",
        spin("Minimal number of undo levels", 12),
        select("Size of thumbnails", "No thumbnails"),
        ticked("Keep record of used files in the Recent Documents list"),
        rows("Debugging", "Tool Options", "Display", "Snapping"),
        branches("expand", "Folders"),
    ),
    PREFERENCES.page(
        "Color Management",
        select("Image display mode", "Soft-proofing"),
        select("Optimize image display for", "Precision / Color Fidelity"),
        unticked("Try to use the system monitor profile", "Show advanced color options"),
    ),
    PREFERENCES.page(
        "Image Import & Export",
        unticked("Promote imported images to floating point precision"),
        ticked("Export Exif metadata by default when available"),
        select("Color profile policy", "Keep embedded profile"),
        select("Default export file type", "JPEG Image", "Windows BMP Image"),
    ),
    PREFERENCES.page(
        "Tool Options",
        unticked("Allow editing on non-visible layers", "Set layer or path as active"),
        ticked("Brush", "Gradient"),
        select("Default interpolation", "LoHalo"),
    ),
    PREFERENCES.page("Default Grid", select("Line style", "Dashed", "Intersections (dots)")),
    PREFERENCES.page(
        "Interface",
        select("Language", "Azerbaijani [az]", "српски [sr]"),
        select("Undo preview size", "Huge"),
        ticked("Enable layer & channel previews"),
        unticked("Use dynamic keyboard shortcuts"),
        buttons("Configure Keyboard Shortcuts"),
    ),
    PREFERENCES.page(
        "Display",
        select("Check style", "Gray only"),
        select("Check size", "Small"),
        radios("Enter manually"),
    ),
    PREFERENCES.page(
        "Dialog Defaults",
        ticked("Black point compensation"),
        unticked("Invert mask", "Merge imported paths"),
    ),
    PREFERENCES.page("Snapping", spin("Snapping distance", 20)),
]

APP = App(
    "gimp", "gimp-2.10", ["gimp", "libgail-common"], _command, "GNU Image Manipulation", PAGES
)

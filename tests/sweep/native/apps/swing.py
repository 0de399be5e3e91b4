"""SwingSet2, the JDK's own show of Swing. Held out."""

from native.app import App, Dialog, radios, rows, select, slider, tabs, text, ticked, unticked

DEMO = "/usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar"


def _command(_, proxy_port):
    return [
        "/usr/bin/java",
        "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        *("-Dhttp.proxyHost=127.0.0.1", f"-Dhttp.proxyPort={proxy_port}"),
        *("-cp", f"{DEMO}:/usr/share/java/java-atk-wrapper.jar", "SwingSet2"),
    ]


DEMOS = Dialog("SwingSet2")
# The buttons of its tool bar have only pictures.
BUTTONS, DROP_DOWNS, LIST, SLIDERS, TABS = (f"toggle #{it}" for it in (2, 4, 7, 11, 13))

PAGES = [
    DEMOS.page(
        "",
        ticked("Resizable", "Closable"),
        text("Frame title", "Holiday", "Plans for 2031"),
    ),
    DEMOS.page(
        f"{BUTTONS} > Buttons",
        ticked("Paint Border", "Enabled", "Content Filled"),
        radios("10"),
        radios("NW", "S", within="Text Position"),
        radios("SE #2", within="Content Alignment"),
        tabs("Radio Buttons", "Check Boxes"),
    ),
    DEMOS.page(
        f"{BUTTONS} > Check Boxes",
        unticked("One", "Three", within="Text CheckBoxes"),
        unticked("Two #2", within="Image CheckBoxes"),
    ),
    DEMOS.page(
        DROP_DOWNS,
        select("Presets", "Jeff, Larry, Philip", "Philip, Lisa, Brent"),
        select("Hair", "Brent", "Lisa"),
        select("Eyes & Nose", "Georges", "Scott"),
        select("Mouth", "Hans", "Lisa"),
    ),
    DEMOS.page(
        LIST,
        rows("NetSoft", "TeraSystems", "MetaTech", "CompuSoft"),
        unticked("Micro", "Southern", "Pacific", "Gizmos"),
    ),
    DEMOS.page(
        SLIDERS,
        slider("Plain", 35, within="Horizontal"),
        slider("Minor Ticks", 2, 9, within="Horizontal"),
        slider("Plain #2", 10, within="Vertical"),
    ),
    DEMOS.page(TABS, tabs("Ewan", "Hania"), radios("Left", "Bottom")),
]

APP = App(
    "swing",
    "java",
    ["openjdk-17-demo", "openjdk-17-jre", "libatk-wrapper-java-jni"],
    _command,
    "SwingSet2",
    PAGES,
    is_held_out=True,
)

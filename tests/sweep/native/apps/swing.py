"""SwingSet2, the JDK's own show of Swing. Held out."""

from native.app import *

DEMO = "/usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar"


def _command(_, proxy_port):
    return [
        "java",
        "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        *("-Dhttp.proxyHost=127.0.0.1", f"-Dhttp.proxyPort={proxy_port}"),
        *("-jar", DEMO),
    ]


PAGES = []

APP = App("swing", "java", ["openjdk-17-demo", "libatk-wrapper-java-jni"], _command, "SwingSet2", PAGES, is_held_out=True)

"""Stands in for the user's systemd manager on a private bus. Its arguments are its variables."""

import sys

from gi.repository import Gio, GLib

INTERFACE = """<node><interface name="org.freedesktop.systemd1.Manager">
<property name="Environment" type="as" access="read"/></interface></node>"""

bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0]
variables = GLib.Variant("as", sys.argv[1:])
bus.register_object("/org/freedesktop/systemd1", interface, None, lambda *_: variables, None)
Gio.bus_own_name_on_connection(
    bus, "org.freedesktop.systemd1", 0, lambda *_: print("ready", flush=True), None
)
GLib.MainLoop().run()

"""Sends a desktop notification with SUMMARY and BODY, and stays on the bus."""

import sys

from gi.repository import Gio, GLib

SERVICE = "org.freedesktop.Notifications"

summary, body = sys.argv[1:]
hints = {"urgency": GLib.Variant("y", 1)}
arguments = GLib.Variant("(susssasa{sv}i)", ("Notifier", 0, "", summary, body, [], hints, -1))
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
path = "/" + SERVICE.replace(".", "/")
bus.call(SERVICE, path, SERVICE, "Notify", arguments, None, Gio.DBusCallFlags.NO_AUTO_START, -1)
GLib.MainLoop().run()

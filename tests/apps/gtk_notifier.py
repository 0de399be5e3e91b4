"""Sends a notification with TITLE and BODY as a GTK app does, and stays on the bus."""

import sys

from gi.repository import Gio, GLib

title, body = sys.argv[1:]
application = Gio.Application(application_id="org.example.Notifier")
application.register()
notification = Gio.Notification.new(title)
notification.set_body(body)


def send(*_):
    application.send_notification("done", notification)


# GLib uses this service only if it has an owner. On GNOME the shell has it already.
bus, flags = application.get_dbus_connection(), Gio.BusNameOwnerFlags.DO_NOT_QUEUE
Gio.bus_own_name_on_connection(bus, "org.gtk.Notifications", flags, send, send)
GLib.MainLoop().run()

"""Thunderbird's Settings. Held out."""

from browsers import write_gecko_preferences
from native.app import *

PREFERENCES = {
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.shell.checkDefaultClient": False,
    "mail.spotlight.firstRunDone": True,
    "mail.rights.version": 1,
    "mail.accounthub.enabled": False,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "app.update.enabled": False,
}


def _command(home, proxy_port):
    write_gecko_preferences(home, proxy_port, PREFERENCES)
    return ["thunderbird", "--no-remote", "--profile", home]


PAGES = []

APP = App("thunderbird", "thunderbird", ["thunderbird"], _command, "Thunderbird", PAGES, is_held_out=True)

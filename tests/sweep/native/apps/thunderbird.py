"""Thunderbird's Settings. Held out."""

from browsers import write_gecko_preferences
from native.app import App, Dialog, click, radios, rows, select, spin, text, ticked, unticked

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


SETTINGS = Dialog("Thunderbird", click("Settings"))

PAGES = [
    SETTINGS.page(
        "General",
        unticked(
            "When Thunderbird launches, show the Start Page in the message area",
            "Use autoscrolling",
        ),
        text("Find in Settings", "cookies"),
        rows("Appearance", "Composition", "Privacy & Security", "Chat"),
        select("Default font", "sans-serif"),
        ticked("Show an alert", "Display emoticons as graphics"),
        radios("A new message window", "Email only"),
        select("Style", "Bold Italic"),
        spin("Maximum number of recent folders", 20),
        unticked("Override automatic cache management"),
    ),
    SETTINGS.page(
        "Composition",
        select("Forward messages", "As Attachment"),
        ticked("Auto Save every", "Check for missing attachments"),
        spin("Auto Save every = Auto Save every minutes", 12),
        unticked("Check spelling before sending"),
        select("Font", "Fixed Width", "DejaVu Serif"),
        select("Size", "Extra Large"),
        radios("Only Plain Text"),
        select("Default startup directory in the address book window", "Collected Addresses"),
    ),
    SETTINGS.page(
        "Privacy & Security",
        unticked("Allow remote content in messages", "When messages are marked as spam"),
        ticked("Accept cookies from sites"),
        select("Accept third-party cookies", "Never", "From visited"),
        radios("Select one automatically"),
    ),
    SETTINGS.page(
        "Chat",
        select("When Thunderbird starts", "Keep my Chat Accounts offline"),
        ticked("Send typing notifications in conversations", "Play a sound"),
        spin("minutes of inactivity", 15),
        text("and set my status to Away with this status message #2", "Back at three"),
        unticked("Flash the taskbar item"),
        select("Theme", "Paper Sheets"),
        select("Variant", "Dark"),
    ),
]

APP = App(
    "thunderbird",
    "thunderbird-bin",
    ["thunderbird"],
    _command,
    "Thunderbird",
    PAGES,
    is_held_out=True,
)

"""The desktop apps of the sweep."""

from native.apps import (
    code_server,
    epiphany,
    gimp,
    gnome_settings,
    inkscape,
    kate,
    libreoffice,
    slint,
    swing,
    thunderbird,
    vlc,
)

ORDINARY = [libreoffice, vlc, gimp, kate, inkscape, epiphany, slint, code_server]
HELD_OUT = [thunderbird, gnome_settings, swing]
APPS = [it.APP for it in ORDINARY + HELD_OUT]

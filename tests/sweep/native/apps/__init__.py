"""The desktop apps of the sweep."""

from native.apps import gimp, inkscape, kate, libreoffice, vlc

APPS = [it.APP for it in (libreoffice, vlc, gimp, kate, inkscape)]

"""What the X server says of the windows."""

import re
import subprocess


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def titles():
    """Those of the windows that the window manager lists, by their ids."""
    lines = (line.split(None, 3) for line in _output("wmctrl", "-l").splitlines())
    return {words[0]: "".join(words[3:]) for words in lines}


def find(title):
    return next((id_ for id_, it in titles().items() if title in it), None)


def surfaces():
    """Counts all that is on the screen, with menus and open lists."""
    return len(
        _output("xdotool", "search", "--onlyvisible", "--maxdepth", "1", "--name", "").split()
    )


def corner(window):
    return [int(it) for it in re.findall(r"Absolute.*: +(\S+)", _output("xwininfo", "-id", window))]


def activate(window):
    _output("wmctrl", "-ia", window)


def close(window):
    _output("wmctrl", "-ic", window)

"""The real pointer, keys and clipboard, worked by programs that share nothing with aipm."""

import subprocess

from trial import Broken

LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 3, 4, 5


def _xdotool(*arguments):
    done = subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, check=False)
    if done.returncode:
        raise Broken(f"xdotool {arguments}: {done.stderr.decode()}")


def move(x, y):
    # Coming to rest takes a second motion, which some hover menus wait for.
    _xdotool("mousemove", x - 1, y, "mousemove", x, y)


def park():
    """Leaves the pointer where it brings up no tooltip."""
    _xdotool("mousemove", 0, 0)


def click(x, y, button=LEFT, times=1, holding=None):
    press = ["mousemove", x, y, "click", "--repeat", times, "--delay", 10, button]
    _xdotool(*(["keydown", holding, *press, "keyup", holding] if holding else press))


def keys(*names):
    if names:
        _xdotool("key", *names)


def write(text):
    # xdotool types a line feed as a key that Firefox ignores, and a carriage return as Enter.
    _xdotool("type", "--", text.replace("\n", "\r"))


def copy(text):
    # xclip leaves a child behind to serve the text, which must not hold our pipes.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["xclip", "-selection", "clipboard"], input=text.encode(), check=True, **quiet)

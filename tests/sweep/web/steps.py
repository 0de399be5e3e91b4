"""What a person does on a page, and where."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import hand
from trial import Broken

LINGER_S = 0.4


def at(text=None, css=None, **more):
    """A place in the trial's control, or in what that has opened. See pages/shared/places.js."""
    return {"text": text, "css": css, **more}


def css(selector, **more):
    return at(None, selector, **more)


@dataclass(frozen=True)
class Step:
    # A place, or only its text. The step waits for it.
    place: dict | str | None
    # Takes the place's point on the screen, and a function that looks for another place.
    do: Callable


def click(place, holding=None):
    return Step(place, lambda point, _: hand.click(*point, holding=holding))


def double_click(place):
    return Step(place, lambda point, _: hand.click(*point, times=2))


def right_click(place):
    return Step(place, lambda point, _: hand.click(*point, hand.RIGHT))


def hover(place):
    return Step(place, lambda point, _: hand.move(*point))


def linger(place):
    """A menu that opens on hover opens again if it is clicked before the pointer has rested on it."""

    def do(point, _):
        hand.move(*point)
        time.sleep(LINGER_S)

    return Step(place, do)


def see(place):
    return Step(place, lambda *_: None)


def keys(*names):
    return Step(None, lambda *_: hand.keys(*names))


def write(text):
    return Step(None, lambda *_: hand.write(text))


def paste(text):
    def do(*_):
        hand.copy(text)
        hand.keys("ctrl+v")

    return Step(None, do)


def wheel(over, until):
    def do(point, look_for):
        for _ in range(100):
            if look_for(until):
                return
            hand.click(*point, hand.WHEEL_DOWN)
        raise Broken(f"scrolling never showed {until}")

    return Step(over, do)


def replace(place, text):
    """Other letters are pasted, since xdotool would have to change the keyboard's layout."""
    enter = keys("BackSpace") if not text else write(text) if text.isascii() else paste(text)
    return [click(place), keys("ctrl+a"), enter]

"""What the sweep asks of an app, whatever it is made with."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Call:
    """One call of an aipm tool, without the window."""

    tool: str
    arguments: dict[str, Any]


def act(intent, name, **more):
    arguments = {"intent": intent, "name_contains": name, **more}
    return Call("ui_act", {key: it for key, it in arguments.items() if it is not None})


def send_keys(**arguments):
    return Call("ui_send_keys", arguments)


@dataclass(frozen=True)
class State:
    """An app's own account of itself."""

    values: dict[str, Any]
    # The controls whose handlers have run. An item of a control is written `Control > Item`.
    # Where handlers cannot be seen, these are the controls whose own value has changed.
    handled: frozenset[str]
    # The last words of an app that has exited, or the error that a page has thrown.
    crash: str | None = None


@dataclass(frozen=True)
class Scene:
    """Where a trial takes place."""

    # A part of the window's title.
    window: str
    # A text that the window shows only from now on, if it has one.
    marker: str | None = None


@dataclass(frozen=True)
class OwnWords:
    """What an app or its file says that a scene has, as far as it says."""

    shown: str = ""
    # No read may give these, unless they are also among the others.
    hidden: str = ""
    others: str = ""


@dataclass(frozen=True)
class Trial:
    """One action, as an agent asks for it and as a person does it."""

    group: str
    kind: str
    control: str
    call: Call
    # The radio, tab, menu item or cell of the control that the call names, if it names one.
    item: str | None
    # Must be in the control's state after the driver's turn, which proves that it did its job.
    proof: str | None
    # How to set the scene and to act by hand. Only the subject understands it.
    script: Any
    # Whether the app may change other controls in answer.
    may_spread: bool = False

    @property
    def target(self):
        return " > ".join(filter(None, [self.control, self.item]))


class Broken(Exception):
    """The trial could not be carried out, so it says nothing about aipm."""


class Subject(Protocol):
    """An app whose controls are tried."""

    name: str
    # The name that `aipm allow` knows it by.
    program: str
    # `web` or `native`.
    half: str
    # Debian's packages, and what else scripts/sweep must provide, written `+name`.
    needs: list[str]
    refuses_root: bool

    def trials(self, held_out: bool) -> list[Trial]:
        """Lists either the ordinary trials or the held-out ones, without starting anything."""

    def running(self) -> AbstractContextManager[None]:
        """Keeps the app running, and ends it afterwards."""

    def reset(self, trial: Trial) -> Scene:
        """Goes back to the start."""

    def prepare(self, trial: Trial) -> bool:
        """Opens by hand what hides the control, and says whether anything has just been opened."""

    def drive(self, trial: Trial) -> None:
        """Does the action with the real pointer and keys."""

    def state(self) -> State:
        """The state once the app is at rest."""

    def scene_of(self, trial: Trial) -> Hashable:
        """The same for all trials that start with the same on the screen."""

    def own_words(self) -> OwnWords:
        """Of the scene that is set."""

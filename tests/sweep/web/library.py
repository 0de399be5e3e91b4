"""Turns a library's screens, and the ways to work each kind of control, into trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from trial import Call, Trial


def control(kind, label, value=None, **props):
    """Its fields are the props of the page's component for that kind."""
    return SimpleNamespace(kind=kind, label=label, value=value, **props)


@dataclass(frozen=True)
class Action:
    call: Call
    steps: Sequence
    item: str | None = None
    proof: str | None = None
    # The driver does these for both sides.
    opening: Sequence = ()


@dataclass(frozen=True)
class Script:
    screen: list[dict]
    opening: Sequence
    steps: Sequence


@dataclass(frozen=True)
class Library:
    name: str
    screens: list[list[SimpleNamespace]]
    # For each kind of control that the library has, what yields a control's actions.
    kinds: dict[str, Callable]

    def trials(self):
        for screen in self.screens:
            controls = [it for it in screen if it.kind in self.kinds]
            shown = [vars(it) for it in controls]
            for it in controls:
                for action in self.kinds[it.kind](it):
                    script = Script(shown, action.opening, action.steps)
                    yield Trial(
                        self.name, it.kind, it.label, action.call, action.item, action.proof, script
                    )

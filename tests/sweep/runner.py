"""Does one trial twice from the same start: by hand, and then with aipm."""

import time
from dataclasses import dataclass

from judge import Verdict, fault_of_driver, verdict
from trial import Broken, State, Trial
from waiting import until

DRIVER_PATIENCE_S = 4
# How long after aipm's reply an effect still counts as that of the call.
LATE_EFFECT_S = 1


@dataclass
class Outcome:
    subject: str
    trial: Trial
    verdict: Verdict = Verdict.BROKEN
    why_broken: str | None = None
    start: State | None = None
    by_hand: State | None = None
    by_aipm: State | None = None
    was_called: bool = False
    reply: dict | None = None
    call_s: float | None = None
    # What aipm saw before a call that went wrong.
    outline: str | None = None


def run(subject, trial, agent):
    """Without an agent, only the driver's half is done."""
    outcome = _attempt(subject, trial, agent)
    # On a busy machine the driver can slip. aipm's call never gets a second chance.
    if outcome.verdict is Verdict.BROKEN and not outcome.was_called:
        outcome = _attempt(subject, trial, agent)
    return outcome


def _attempt(subject, trial, agent):
    outcome = Outcome(subject.name, trial)
    try:
        _by_hand(subject, trial, outcome)
        if agent:
            _by_aipm(subject, trial, agent, outcome)
        else:
            outcome.verdict = Verdict.DRIVEN
    except Broken as error:
        outcome.verdict, outcome.why_broken = Verdict.BROKEN, str(error)
    return outcome


def outline_at_start(subject, trial, agent):
    """What aipm sees before the call. It takes a start of its own, so that it warms nothing up."""
    try:
        _set_scene(subject, trial, agent)
    except Broken as error:
        return str(error)
    return agent.outline()


def _by_hand(subject, trial, outcome):
    subject.reset(trial)
    subject.prepare(trial)
    start = outcome.start = subject.state()
    subject.drive(trial)
    end = until(subject.state, DRIVER_PATIENCE_S, lambda it: not fault_of_driver(trial, start, it))
    outcome.by_hand = end
    if fault := fault_of_driver(trial, start, end):
        raise Broken(fault)


def _by_aipm(subject, trial, agent, outcome):
    _set_scene(subject, trial, agent)
    if (start := subject.state()) != outcome.start:
        first = outcome.start.values
        others = [it for it in {*first, *start.values} if first.get(it) != start.values.get(it)]
        raise Broken(f"the second start was another in {sorted(others or start.handled)}")
    outcome.was_called, began = True, time.monotonic()
    outcome.reply = agent.call(trial.call)
    outcome.call_s = time.monotonic() - began
    outcome.by_aipm = until(subject.state, LATE_EFFECT_S, lambda it: it == outcome.by_hand)
    outcome.verdict = verdict(start, outcome.by_hand, outcome.by_aipm, outcome.reply)


def _set_scene(subject, trial, agent):
    scene = subject.reset(trial)
    agent.window = scene.window
    if scene.marker and not agent.sees(scene.marker, seconds=20):
        raise Broken("aipm does not see the window's new content")
    if subject.prepare(trial) and (name := trial.call.arguments.get("name_contains")):
        # If it never shows, that is aipm's failure, which the call will bring out.
        agent.sees_element(name.split(" > ")[-1], seconds=1)

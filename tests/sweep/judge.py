"""Compares what aipm did and said with what the driver did."""

import json
from enum import Enum


class Verdict(Enum):
    RIGHT = "done in one call"
    WRONG_CONTROL = "wrong control"
    CRASH = "crash"
    FALSE_OK = "false ok"
    FALSE_FAILURE = "false failure"
    TRUE_FAILURE = "true failure"
    HALF_DONE = "half done"
    BROKEN = "broken trial"
    DRIVEN = "driver only"


def fault_of_driver(trial, start, end):
    """Why the driver's end state cannot serve as the truth, if it cannot."""
    if end.crash:
        return f"the app crashed under the driver: {end.crash}"
    if end.values == start.values:
        return "the driver's action had no effect"
    strays = [name for name in end.handled if name.split(" > ")[0] != trial.control]
    if strays and not trial.may_spread:
        return f"the driver also worked {strays}"
    shown = json.dumps(end.values.get(trial.control))
    if trial.proof and json.dumps(trial.proof)[1:-1] not in shown:
        return f"the driver's end state lacks {trial.proof!r}"
    return None


def verdict(start, truth, end, reply):
    if end.crash:
        return Verdict.CRASH
    if end.handled - truth.handled:
        return Verdict.WRONG_CONTROL
    is_done = end == truth
    if reply["ok"]:
        return Verdict.RIGHT if is_done else Verdict.FALSE_OK
    if end.values == start.values:
        return Verdict.TRUE_FAILURE
    # An error without `input_sent` claims that the app was left as it was.
    return Verdict.HALF_DONE if reply.get("input_sent") and not is_done else Verdict.FALSE_FAILURE

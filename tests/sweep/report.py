"""Prints outcomes, and holds them against the targets."""

import json
from collections import Counter
from statistics import median

from judge import Verdict

MOST_FALSE_FAILURES = 0.005
LEAST_DONE = 0.98
COLUMNS = [verdict for verdict in Verdict if verdict is not Verdict.DRIVEN]


def _json(value):
    return json.dumps(value, ensure_ascii=False)


def _place(subject, trial):
    return subject if subject == trial.group else f"{subject} {trial.group}"


def title(subject, trial):
    call = f"{trial.call.tool} {_json(trial.call.arguments)}"
    return f"{_place(subject, trial)} {trial.kind} [{trial.target}] {call}"


def _change(start, end):
    """An end state, without the controls that are as they were."""
    if not end:
        return None
    if end.crash:
        return {"crash": end.crash}
    values = {name: it for name, it in end.values.items() if it != start.values.get(name)}
    change = {"changed": values, "handled": sorted(end.handled)}
    gone = sorted(start.values.keys() - end.values.keys())
    return {**change, "gone": gone} if gone else change


def line(outcome):
    parts = [
        f"{outcome.verdict.value.upper()}: {title(outcome.subject, outcome.trial)}",
        outcome.why_broken or f"reply {_json(outcome.reply)}",
        f"by hand {_json(_change(outcome.start, outcome.by_hand))}",
        f"by aipm {_json(_change(outcome.start, outcome.by_aipm))}",
    ]
    return " | ".join(parts)


def record(outcome):
    trial = outcome.trial
    return _json(
        {
            "subject": outcome.subject,
            "group": trial.group,
            "kind": trial.kind,
            "control": trial.target,
            "tool": trial.call.tool,
            "arguments": trial.call.arguments,
            "verdict": outcome.verdict.value,
            "why_broken": outcome.why_broken,
            "reply": outcome.reply,
            "start": outcome.start and outcome.start.values.get(trial.control),
            "by_hand": _change(outcome.start, outcome.by_hand),
            "by_aipm": _change(outcome.start, outcome.by_aipm),
            "call_s": outcome.call_s,
            "outline": outcome.outline,
        }
    )


def count_controls(trials):
    """A control counts once, in however many subjects it is shown."""
    return len({(trial.group, trial.target) for trial in trials})


def table(outcomes):
    groups = {}
    for outcome in outcomes:
        groups.setdefault(_place(outcome.subject, outcome.trial), []).append(outcome)
    head = ["subject", "actions", "controls", *(it.value for it in COLUMNS), "median call"]
    rows = [_row(name, group) for name, group in [*groups.items(), ("**total**", outcomes)]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def _row(name, outcomes):
    counts = Counter(outcome.verdict for outcome in outcomes)
    times = [outcome.call_s for outcome in outcomes if outcome.call_s is not None]
    cells = {verdict: str(counts[verdict]) for verdict in COLUMNS}
    cells[Verdict.RIGHT] += f" ({counts[Verdict.RIGHT] / len(outcomes):.1%})"
    controls = count_controls(outcome.trial for outcome in outcomes)
    time = f"{median(times) * 1000:.0f} ms" if times else ""
    return [name, str(len(outcomes)), str(controls), *cells.values(), time]


def missed_targets(outcomes):
    counts = Counter(outcome.verdict for outcome in outcomes)
    never = [Verdict.BROKEN, Verdict.CRASH, Verdict.WRONG_CONTROL, Verdict.FALSE_OK]
    missed = [f"no {verdict.value}" for verdict in never if counts[verdict]]
    if calls := len(outcomes) - counts[Verdict.DRIVEN] - counts[Verdict.BROKEN]:
        if counts[Verdict.FALSE_FAILURE] / calls >= MOST_FALSE_FAILURES:
            missed.append(f"false failures under {MOST_FALSE_FAILURES:.1%}")
        if counts[Verdict.RIGHT] / calls < LEAST_DONE:
            missed.append(f"{LEAST_DONE:.0%} done in one call")
    return missed

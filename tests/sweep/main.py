"""Does each action twice, by hand and with aipm, and compares. Start it with scripts/sweep."""

import argparse
import random
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import desktops
import reading
import report
import runner
from agent import Agent
from browsers import BROWSERS
from judge import Verdict
from native.apps import APPS
from native.subject import NativeSubject
from viewers import VIEWERS
from web.subject import WebSubject

BUILT = Path("target/sweep").resolve()
SUBJECTS = [WebSubject(browser, BUILT / "pages") for browser in BROWSERS]
SUBJECTS += [NativeSubject(app) for app in APPS]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="a half, app, library, kind or part of a label")
    add("--bin", type=Path, metavar="DIR", help="where aipm and aipm-mcp are")
    add("--sample", type=int, metavar="N", help="run only N of the trials, drawn at random")
    add("--seed", type=int, default=1, metavar="S", help="decides which those are")
    add("--jobs", type=int, default=1, metavar="N", help="run on N desktops side by side")
    add("--reading", action="store_true", help="compare reads with the screen, and do no action")
    add("--held-out", action="store_true", help="run the held-out trials instead")
    add("--list", action="store_true", help="list the trials, and run nothing")
    add("--driver-only", action="store_true", help="check the trials, without calling aipm's tools")
    add("--outlines", action="store_true", help="record what aipm saw before each faulty call")
    add("--out", type=Path, default=BUILT / "trials.jsonl", metavar="FILE", help="for JSON lines")
    add("--needs", action="store_true", help=argparse.SUPPRESS)
    add("--inside", type=int, nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if options.jobs < 1:
        parser.error("--jobs must be 1 or more")
    return options


def choose(options):
    """Words of one sort are alternatives, and each sort that is given must fit."""
    known = SUBJECTS + VIEWERS if options.reading else SUBJECTS
    pairs = [(it, trial) for it in known for trial in it.trials(options.held_out)]
    words = {word.lower() for word in options.words}
    subjects = words & {word for it in known for word in (it.name, it.half)}
    groups = words & {trial.group for _, trial in pairs} - subjects
    kinds = words & {trial.kind for _, trial in pairs} - subjects
    labels = words - subjects - groups - kinds

    def fits(subject, trial):
        is_named = trial.kind in kinds or any(word in trial.target.lower() for word in labels)
        return (
            (not subjects or subjects & {subject.name, subject.half})
            and (not groups or trial.group in groups)
            and (not (kinds or labels) or is_named)
        )

    pairs = [pair for pair in pairs if fits(*pair)]
    if options.reading:
        pairs = reading.one_for_each_scene(pairs)
    if options.sample is not None and options.sample < len(pairs):
        drawn = random.Random(options.seed).sample(range(len(pairs)), options.sample)
        pairs = [pairs[index] for index in sorted(drawn)]
    return pairs


def sweep(pairs, options):
    """Runs on a private desktop. The trials are all of one subject."""
    subject = pairs[0][0]
    with ExitStack() as stack:
        stack.enter_context(subject.running())
        agent = None
        if not options.driver_only:
            agent = stack.enter_context(closing(Agent(options.bin / "aipm-mcp")))
        for _, trial in pairs:
            if options.reading:
                desktops.hand_over(reading.run(subject, trial, agent))
                continue
            outcome = runner.run(subject, trial, agent)
            if options.outlines and outcome.reply and outcome.verdict is not Verdict.RIGHT:
                outcome.outline = runner.outline_at_start(subject, trial, agent)
            desktops.hand_over(outcome)


def run_and_report(pairs, options):
    began, outcomes = time.monotonic(), []
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w", encoding="utf-8") as records:
        for outcome in desktops.outcomes(pairs, options):
            if outcome.verdict not in (Verdict.RIGHT, Verdict.DRIVEN):
                print(report.line(outcome), flush=True)
            print(report.record(outcome), file=records, flush=True)
            outcomes.append(outcome)
    if not options.driver_only:
        print(f"\n{report.table(outcomes)}")
    print(f"\n{len(outcomes)} trials took {time.monotonic() - began:.0f} s. See {options.out}")
    if missed := report.missed_targets(outcomes):
        sys.exit(f"Missed: {'; '.join(missed)}")


def read_and_report(pairs, options):
    readings = []
    for outcome in desktops.outcomes(pairs, options):
        readings.append(outcome)
        if line := reading.line(outcome):
            print(line, flush=True)
    print(f"\n{reading.table(readings)}")
    if missed := reading.missed_targets(readings):
        sys.exit(f"Missed: {'; '.join(missed)}")


def main():
    options = parse_options()
    if not (pairs := choose(options)):
        sys.exit("No trial fits those words. See --list.")
    if options.list:
        for subject, trial in pairs:
            print(report.title(subject.name, trial))
        controls = report.count_controls(trial for _, trial in pairs)
        print(f"{len(pairs)} trials of {controls} controls")
    elif options.needs:
        needs = {need for subject, _ in pairs for need in subject.needs}
        print(*sorted(needs.union(reading.NEEDS if options.reading else [])))
    elif options.inside:
        sweep(pairs[slice(*options.inside)], options)
    elif options.reading:
        read_and_report(pairs, options)
    else:
        run_and_report(pairs, options)


if __name__ == "__main__":
    main()

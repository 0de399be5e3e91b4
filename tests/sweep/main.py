"""Does each action twice, by hand and with aipm, and compares. Start it with scripts/sweep."""

import argparse
import os
import random
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import report
import runner
from agent import Agent
from judge import Verdict
from web.browsers import BROWSERS
from web.subject import WebSubject

BUILT = Path("target/sweep").resolve()
SUBJECTS = [WebSubject(browser, BUILT / "pages") for browser in BROWSERS]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="a subject, a library, a kind, or part of a label")
    add("--bin", type=Path, metavar="DIR", help="where aipm and aipm-mcp are")
    add("--sample", type=int, metavar="N", help="run only N of the trials, drawn at random")
    add("--seed", type=int, default=1, metavar="S", help="decides which those are")
    add("--held-out", action="store_true", help="run the held-out trials instead")
    add("--list", action="store_true", help="list the trials, and run nothing")
    add("--driver-only", action="store_true", help="check the trials, without calling aipm's tools")
    add("--outlines", action="store_true", help="record what aipm saw before each faulty call")
    add("--out", type=Path, default=BUILT / "trials.jsonl", metavar="FILE", help="for JSON lines")
    add("--inside", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_intermixed_args()


def choose(options):
    """Words of one sort are alternatives, and each sort that is given must fit."""
    pairs = [(it, trial) for it in SUBJECTS for trial in it.trials(options.held_out)]
    words = {word.lower() for word in options.words}
    subjects = words & {subject.name for subject in SUBJECTS}
    groups = words & {trial.group for _, trial in pairs}
    kinds = words & {trial.kind for _, trial in pairs}
    labels = words - subjects - groups - kinds

    def fits(subject, trial):
        is_named = trial.kind in kinds or any(word in trial.target.lower() for word in labels)
        return (
            (not subjects or subject.name in subjects)
            and (not groups or trial.group in groups)
            and (not (kinds or labels) or is_named)
        )

    pairs = [pair for pair in pairs if fits(*pair)]
    if options.sample is not None and options.sample < len(pairs):
        drawn = random.Random(options.seed).sample(range(len(pairs)), options.sample)
        pairs = [pairs[index] for index in sorted(drawn)]
    return pairs


def enter_private_desktop(options):
    aipm = options.bin / "aipm"
    allowed = [word for subject in SUBJECTS for word in ("--allow", subject.program)]
    os.execv(aipm, [aipm, "desktop", *allowed, "--", sys.executable, *sys.argv, "--inside"])


def sweep(subject, trials, options):
    with ExitStack() as stack:
        title = stack.enter_context(subject.running())
        agent = None
        if not options.driver_only:
            agent = stack.enter_context(closing(Agent(options.bin / "aipm-mcp", title)))
        for trial in trials:
            outcome = runner.run(subject, trial, agent)
            if outcome.verdict not in (Verdict.RIGHT, Verdict.DRIVEN):
                print(report.line(outcome), flush=True)
                if options.outlines and outcome.reply:
                    outcome.outline = runner.outline_at_start(subject, trial, agent)
            yield outcome


def main():
    options = parse_options()
    if not (pairs := choose(options)):
        sys.exit("No trial fits those words. See --list.")
    if options.list:
        for subject, trial in pairs:
            print(report.title(subject.name, trial))
        controls = report.count_controls(trial for _, trial in pairs)
        print(f"{len(pairs)} trials of {controls} controls")
        return
    if not options.inside:
        enter_private_desktop(options)

    began, outcomes = time.monotonic(), []
    with options.out.open("w", encoding="utf-8") as records:
        for subject in SUBJECTS:
            if trials := [trial for owner, trial in pairs if owner is subject]:
                for outcome in sweep(subject, trials, options):
                    print(report.record(outcome), file=records, flush=True)
                    outcomes.append(outcome)
    if not options.driver_only:
        print(f"\n{report.table(outcomes)}")
    print(f"\n{len(outcomes)} trials took {time.monotonic() - began:.0f} s. See {options.out}")
    if missed := report.missed_targets(outcomes):
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()

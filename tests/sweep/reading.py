"""Compares what aipm reads in a scene with a picture of it, and with the app's own words."""

import json
import os
import re
import subprocess
import time
import unicodedata
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import groupby

from trial import Broken, Call, Trial

NEEDS = ["tesseract-ocr", "imagemagick", "xdotool"]
TARGET = 0.99
# Tesseract makes words of icons and borders, but is seldom sure of those.
MIN_CONFIDENCE = 90
MIN_LETTERS = 3
# Nothing tells when an app has drawn its last.
DRAWING_S = 0.5


@dataclass
class Reading:
    subject: str
    trial: Trial
    words: int = 0
    missing: list[str] = field(default_factory=list)
    leaked: list[str] = field(default_factory=list)
    # What the replies said of their gaps.
    notes: list[str] = field(default_factory=list)
    why_broken: str | None = None

    @property
    def is_silent_gap(self):
        return len(self.missing) > (1 - TARGET) * self.words and not self.notes


def one_for_each_scene(pairs):
    firsts = {}
    for subject, trial in pairs:
        firsts.setdefault((subject.name, subject.scene_of(trial)), (subject, trial))
    return list(firsts.values())


def run(subject, trial, agent):
    reading = Reading(subject.name, trial)
    try:
        scene = subject.reset(trial)
        agent.window = scene.window
        if scene.marker:
            agent.sees(scene.marker, seconds=10)
        subject.prepare(trial)
        time.sleep(DRAWING_S)
        seen, own = _on_screen(), subject.own_words()
    except Broken as error:
        reading.why_broken = str(error)
        return reading
    text = agent.call(Call("read_window", {"max_chars": 200_000}))
    tree = agent.call(Call("get_ui_tree", {"format": "outline", "depth": 30, "max_nodes": 1000}))
    said = f"{text.get('text', '')} {tree.get('outline', '')}".replace("\\n", " ")
    read, letters = _words(said), "".join(_split(said))
    # The app's words are exact, while tesseract may slip by a letter.
    exact = _words(own.shown)
    misread = {
        it for it in seen - exact if it not in letters and get_close_matches(it, read, 1, 0.8)
    }
    reading.words = len(seen | exact)
    reading.missing = sorted(it for it in (seen | exact) - misread if it not in letters)
    hidden = _words(own.hidden) - exact - seen - _words(own.others)
    reading.leaked = sorted(hidden & _words(text.get("text", "")))
    reading.notes = [
        *{it[key] for it in (text, tree) for key in ("note", "next_action") if key in it}
    ]
    return reading


def _split(text):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def _words(text):
    return {word for word in _split(text) if len(word) >= MIN_LETTERS}


def _on_screen():
    """The words in the window that has the keyboard, with the menus over it."""
    window = subprocess.check_output(["xdotool", "getactivewindow"], text=True).strip()
    grab = ["import", "-silent", "-screen", "-window", window, "-colorspace", "gray"]
    picture = subprocess.check_output([*grab, "-resize", "200%", "-depth", "8", "pgm:-"])
    recognised = subprocess.run(
        ["tesseract", "-", "-", "--psm", "11", "--dpi", "192", "tsv"],
        input=picture,
        capture_output=True,
        check=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    rows = [line.split("\t") for line in recognised.stdout.decode().splitlines()[1:]]
    return _words(" ".join(row[11] for row in rows if float(row[10]) >= MIN_CONFIDENCE))


def line(reading):
    """Nothing for a scene that was all read."""
    facts = {"missing": reading.missing, "leaked": reading.leaked, "broken": reading.why_broken}
    facts = {name: it for name, it in facts.items() if it}
    where = f"{reading.subject} {reading.trial.group} [{reading.trial.control}]"
    return facts and f"{where}: {json.dumps({**facts, 'notes': reading.notes}, ensure_ascii=False)}"


def table(readings):
    def row(name, group):
        words, missing = sum(it.words for it in group), sum(len(it.missing) for it in group)
        share = f"{100 * (words - missing) / max(words, 1):.1f}%"
        faults = [
            sum(it.is_silent_gap for it in group),
            sum(len(it.leaked) for it in group),
            sum(bool(it.why_broken) for it in group),
        ]
        return [name, len(group), words, share, *faults]

    ordered = sorted(readings, key=lambda it: it.subject)
    rows = [["subject", "scenes", "words", "read", "silent gaps", "hidden words read", "broken"]]
    rows += [["---"] * len(rows[0])]
    rows += [row(name, list(group)) for name, group in groupby(ordered, lambda it: it.subject)]
    rows += [row("**total**", readings)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in rows)


def missed_targets(readings):
    words, missing = sum(it.words for it in readings), sum(len(it.missing) for it in readings)
    targets = {
        "99% of the words are read": missing <= (1 - TARGET) * words,
        "every larger gap is declared": not any(it.is_silent_gap for it in readings),
        "nothing hidden is read": not any(it.leaked for it in readings),
        "no broken scene": not any(it.why_broken for it in readings),
    }
    return [target for target, is_met in targets.items() if not is_met]

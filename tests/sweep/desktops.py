"""Runs trials on private desktops, side by side, and gathers their outcomes."""

import os
import pickle
import pwd
import queue
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise


def outcomes(pairs, options):
    """Each job takes a run of neighbouring trials, so that few apps are started twice."""
    cuts = [len(pairs) * job // options.jobs for job in range(options.jobs + 1)]
    arrivals = queue.SimpleQueue()

    def work(first, end):
        try:
            for subject, run in groupby(range(first, end), lambda index: pairs[index][0]):
                for index, outcome in _on_desktop(subject, list(run), options):
                    arrivals.put(replace(outcome, trial=pairs[index][1]))
        finally:
            arrivals.put(None)

    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [pool.submit(work, first, end) for first, end in pairwise(cuts)]
        for _ in jobs:
            yield from iter(arrivals.get, None)
        for job in jobs:
            job.result()


def hand_over(outcome):
    """Called on the desktop. A trial holds functions, so it stays behind."""
    pickle.dump(replace(outcome, trial=None), sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _on_desktop(subject, indexes, options):
    """Starts this program again on a new desktop, where it chooses the same trials."""
    command = [options.bin / "aipm", "desktop", "--allow", subject.program, "--", sys.executable]
    command += [*sys.argv, "--inside", str(indexes[0]), str(indexes[-1] + 1)]
    # A data folder of its own keeps your settings, such as a pause, out of the results.
    with tempfile.TemporaryDirectory() as data:
        environment, user = {**os.environ, "AIPM_DATA_DIR": data}, {}
        if subject.refuses_root and os.geteuid() == 0:
            # A desktop admits only its owner, so all of it runs as the other user.
            nobody = pwd.getpwnam("nobody")
            os.chown(data, nobody.pw_uid, nobody.pw_gid)
            environment["HOME"] = data
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        desktop = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, **user)
        with desktop, suppress(EOFError):
            for index in indexes:
                yield index, pickle.load(desktop.stdout)
    if desktop.returncode:
        sys.exit(f"The desktop of {subject.name} ended with status {desktop.returncode}")

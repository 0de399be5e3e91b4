"""Waits for conditions."""

import time


def until(read, seconds, holds=bool):
    """What `read` gives once it holds, or when the time is up."""
    deadline = time.monotonic() + seconds
    while not holds(it := read()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return it

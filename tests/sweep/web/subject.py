"""A browser that shows the libraries' pages."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import hand
from proxy import dead_proxy
from trial import Broken, OwnWords, Scene, State
from web.libraries import HELD_OUT, LIBRARIES
from web.server import TITLE, PageServer
from web.steps import at

# After this long without input or a handler's call, a page counts as at rest.
REST_MS = 100
REST_BETWEEN_STEPS_MS = 30
PLACE_TIMEOUT_MS = 5000


class WebSubject:
    half, refuses_root = "web", False

    def __init__(self, browser, pages):
        self.name, self.program = browser.name, browser.program
        self.needs = [browser.program, "xdotool", "xclip", "+pages"]
        self._browser, self._pages = browser, pages
        self._mounts = 0

    def trials(self, held_out):
        libraries = HELD_OUT if held_out else LIBRARIES
        return [trial for library in libraries for trial in library.trials()]

    @contextmanager
    def running(self):
        with (
            PageServer(self._pages) as self._page,
            dead_proxy() as proxy_port,
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        ):
            self._library = "blank"
            url = self._page.new_visit(self._library)
            command = self._browser.command(Path(profile), proxy_port, url)
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command, **quiet) as process:
                try:
                    self._page.ask("clear")
                    yield
                finally:
                    process.terminate()
                    self._page.shutdown()

    def reset(self, trial):
        if trial.group != self._library:
            self._library = trial.group
            self._page.new_visit(trial.group)
        # What the driver pasted must not be there for aipm to paste.
        hand.copy("Something else that was copied")
        self._click_on_empty_page()
        self._mounts += 1
        marker = f"Visit no. {self._mounts}."
        self._page.ask("mount", trial.script.screen, marker)
        return Scene(TITLE, marker)

    def prepare(self, trial):
        script = trial.script
        if not script.opening:
            return False
        self._do(trial, script.opening)
        if script.steps[0].place:
            self._find(trial, script.steps[0].place, PLACE_TIMEOUT_MS)
        self._page.ask("begin", REST_MS)
        return True

    def drive(self, trial):
        self._do(trial, trial.script.steps)

    def state(self):
        account = self._page.ask("account", REST_MS)
        crash = "; ".join(map(str, account["errors"])) or None
        return State(account["values"], frozenset(account["handled"]), crash)

    def scene_of(self, trial):
        """A screen, with what is opened in it."""
        script = trial.script
        return trial.group, script.screen[0]["label"], script.opening and trial.control

    def own_words(self):
        return OwnWords(**self._page.ask("words"))

    def _click_on_empty_page(self):
        """Parks the pointer, takes the keyboard, and keeps two clicks from becoming a double one."""
        for _ in range(5):
            hand.click(*self._page.ask("clear"))
            if self._page.ask("wasClicked"):
                return
            # A menu or a list of the browser's own took the click.
            hand.keys("Escape")
        raise Broken("clicks do not reach the page")

    def _do(self, trial, steps):
        def look_for(place):
            self._page.ask("rest", REST_BETWEEN_STEPS_MS)
            return self._find(trial, place, 0)

        for step in steps:
            point = step.place and self._find(trial, step.place, PLACE_TIMEOUT_MS)
            if step.place and not point:
                raise Broken(f"the driver cannot find {step.place}")
            step.do(point, look_for)
            self._page.ask("rest", REST_BETWEEN_STEPS_MS)

    def _find(self, trial, place, timeout_ms):
        place = at(place) if isinstance(place, str) else place
        return self._page.ask("find", trial.control, place, timeout_ms)

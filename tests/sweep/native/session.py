"""Keeps an app running, and brings it back to the start of a page."""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import hand
from native import screen, tree
from native.driver import Driver
from trial import Broken, State
from waiting import until

START_PATIENCE_S = 60
CLOSING_PATIENCE_S = 1
LAST_WORDS = 3000


def _environment(home, proxy_port):
    proxy = f"http://127.0.0.1:{proxy_port}"
    folders = {"CONFIG": ".config", "DATA": ".local/share", "CACHE": ".cache", "STATE": ".state"}
    return {
        **os.environ,
        **{f"XDG_{name}_HOME": str(home / it) for name, it in folders.items()},
        **dict.fromkeys(["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"], proxy),
        **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"], proxy),
        **dict.fromkeys(["no_proxy", "NO_PROXY"], "127.0.0.1"),
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        # Settings end with the home folder, which dconf's service would outlive.
        "GSETTINGS_BACKEND": "keyfile",
        "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
        "GNOME_ACCESSIBILITY": "1",
    }


@contextmanager
def _elements_may_go():
    try:
        yield
    except tree.Gone as error:
        raise Broken(f"an element went away: {error}") from error


class Session:
    def __init__(self, app, proxy_port):
        self._app, self._proxy_port = app, proxy_port
        self._process = self._page = self._action = self._driver = None
        tree.turn_on()

    def close(self):
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._home.cleanup()
            until(lambda: not screen.titles(), CLOSING_PATIENCE_S)
        self._process = self._page = None

    def go_to_start(self, page):
        """Tries the cheapest way first. Says whether the page had to be opened."""
        is_same = page is self._page
        if self._page and self._is_alive():
            with suppress(Broken), _elements_may_go():
                is_undone = self._undo()
                if is_undone and is_same:
                    return False
                start = self._start
                if is_undone or self._page.dialog.opening:
                    self._open(page, is_open=is_undone and page.dialog is self._page.dialog)
                    if not is_same or self._start == start:
                        return True
        with _elements_may_go():
            self._restart()
            self._open(page, is_open=False)
        return True

    def expect(self, action):
        """Tells what will have to be undone."""
        self._action = action
        self._hidden_choice = None

    def do(self, action):
        with _elements_may_go():
            action.by_hand(self._driver)

    def state(self):
        # The runner asks again until an effect shows.
        values = self._look(may_be_as_before=True)
        if not self._is_alive():
            words = self._log.read_text(errors="replace")[-LAST_WORDS:]
            return State({}, frozenset(), f"status {self._process.returncode}: {words}")
        changed, name = self._changed(values), self._action.control
        if name in values and self._driver.controls[name].hides_choice:
            self._close_lists()
            with _elements_may_go():
                values[name][0] = choice = self._driver.peek(name)
            # The first state of a trial is that of its start.
            self._hidden_choice = self._hidden_choice or choice
            changed += [name] * (choice != self._hidden_choice)
        return State(values, frozenset(changed))

    def _is_alive(self):
        return self._process.poll() is None

    def _look(self, may_be_as_before=False):
        home = Path(self._home.name)
        account = self._app.account(home, lambda: self._driver.look(may_be_as_before))
        return {name: it for name, it in account.items() if name not in self._app.ignored}

    def _changed(self, values):
        """The controls that hold another value than at the start."""
        return [
            name
            for name, node in self._driver.controls.items()
            if name in self._first_values.keys() - self._app.ignored
            and name in values.keys() | self._start.keys()
            and node.value != self._first_values[name]
        ]

    def _restart(self):
        self.close()
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        home = Path(self._home.name)
        self._log = home / "errors.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                self._app.command(home, self._proxy_port),
                cwd=home,
                env=_environment(home, self._proxy_port),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        self._first = Driver(self._app.window, START_PATIENCE_S)
        self._first.look()
        self._first_windows = set(screen.titles())

    def _open(self, page, is_open):
        self._page = self._action = None
        if not is_open:
            self._close_windows(but=self._first_windows)
            self._first.activate()
            self._first.look()
            if page.dialog.opening:
                page.dialog.opening(self._first)
            self._driver = Driver(page.dialog.title)
        for name in page.route:
            self._driver.look()
            self._driver.click(name)
        hand.park()
        self._start = self._look()
        self._driver.keep_captions()
        self._first_values = {name: it.value for name, it in self._driver.controls.items()}
        self._page, self._windows, self._surfaces = page, set(screen.titles()), screen.surfaces()

    def _close_windows(self, but):
        for window in reversed(screen.titles()):
            if window not in but:
                screen.close(window)
        if not until(lambda: screen.titles().keys() <= but, 3 * CLOSING_PATIENCE_S):
            raise Broken("a window does not close")

    def _close_lists(self):
        hand.park()
        for _ in range(3):
            if until(lambda: screen.surfaces() <= self._surfaces, 0.3):
                return
            hand.keys("Escape")

    def _undo(self):
        """Puts back by hand what has changed, and says whether that led to the start."""
        self._close_lists()
        self._close_windows(but=self._windows)
        if self._action and self._hidden_choice:
            self._driver.choose(self._action.control, self._hidden_choice)
            self._driver.look()
        for attempt in range(4):
            if (values := self._look(may_be_as_before=not attempt)) == self._start:
                return True
            if not (self._driver.is_open() and self._undo_one(values)):
                break
            self._close_lists()
        return False

    def _undo_one(self, values):
        action, self._action = self._action, None
        if action and action.undoes_itself:
            action.by_hand(self._driver)
            return True
        # The others may only have followed the control that was worked.
        changed = sorted(self._changed(values), key=lambda it: not action or it != action.control)
        changed += [it for it in self._page.route[-1:] if it in self._driver.controls]
        return any(self._put_back(name) for name in changed)

    def _put_back(self, name):
        driver, node, value = (
            self._driver,
            self._driver.controls[name],
            self._first_values.get(name),
        )
        if node.kind in ("text", "spin"):
            driver.write(name, value)
        elif node.kind == "slider":
            driver.slide(name, value)
        elif node.kind == "select":
            driver.choose(name, value)
        elif node.kind == "row" and ("open" in (value or "")) != ("open" in node.value):
            driver.click_arrow(name)
        elif (
            node.kind in ("row", "tab", "radio")
            and value in ("", "clear")
            and (name not in self._page.route)
        ):
            # It goes off when the first one is chosen again.
            return False
        else:
            driver.click(name)
        return True

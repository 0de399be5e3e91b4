"""A desktop app whose dialogs and settings are tried."""

from contextlib import closing, contextmanager

from proxy import dead_proxy
from trial import OwnWords, Scene, Trial

# The driver, and the client that reads the state.
TOOLS = ["xdotool", "x11-utils", "python3-gi", "gir1.2-atspi-2.0"]


class NativeSubject:
    half = "native"

    def __init__(self, app):
        self.name, self.program, self.refuses_root = app.name, app.program, app.refuses_root
        self.needs = [*TOOLS, *app.needs]
        self._app = app

    def trials(self, held_out):
        pages = self._app.pages if held_out == self._app.is_held_out else []
        return [
            Trial(self.name, it.kind, it.control, it.call, None, it.proof, (page, it), True)
            for page in pages
            for it in page.actions
        ]

    @contextmanager
    def running(self):
        # Trials are listed before libatspi is installed.
        from native.session import Session

        with dead_proxy() as port, closing(Session(self._app, port)) as self._session:
            yield

    def reset(self, trial):
        page, _ = trial.script
        self._is_new = self._session.go_to_start(page)
        return Scene(page.dialog.title)

    def prepare(self, trial):
        self._session.expect(trial.script[1])
        return self._is_new

    def scene_of(self, trial):
        page, _ = trial.script
        return page.dialog.title, *page.route

    def own_words(self):
        return OwnWords()

    def drive(self, trial):
        self._session.do(trial.script[1])

    def state(self):
        return self._session.state()

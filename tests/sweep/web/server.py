"""The loopback server that serves the pages, and through which they answer questions."""

import json
import queue
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from proxy import serve
from trial import Broken

TITLE = "Sweep of controls"
PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>
<link rel=icon href=data:,><link rel=stylesheet href=/{library}.css>
<body><div id=root></div><script type=module src=/{library}.js></script>"""
ANSWER_TIMEOUT_S = 60


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path.startswith("/visit/"):
            library = self.path.split("/")[-1]
            self._reply("text/html", PAGE.format(title=TITLE, library=library))
        else:
            super().do_GET()

    def do_POST(self):
        """A page posts its last answer to its own address, and the reply is the next question."""
        answer = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        questions, answers = self.server.visits[self.path]
        if answer is not None:
            answers.put(answer)
        self._reply("application/json", json.dumps(questions.get()))

    def _reply(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class PageServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        # Each visit has queues of its own, so that a page that is being left takes no question.
        self.visits = {}
        self._path = None
        self._asked = 0
        serve(self)

    def new_visit(self, library):
        """Gives a page's URL, and sends the page that is open there."""
        path = f"/visit/{len(self.visits)}/{library}"
        self.visits[path] = queue.SimpleQueue(), queue.SimpleQueue()
        if self._path:
            self.visits[self._path][0].put({"go": path})
        self._path = path
        return f"http://127.0.0.1:{self.server_port}{path}"

    def ask(self, question, *arguments):
        """Calls a function of pages/shared/questions.js."""
        questions, answers = self.visits[self._path]
        self._asked += 1
        questions.put({"id": self._asked, "question": question, "args": arguments})
        answer = {}
        try:
            while answer.get("id") != self._asked:
                answer = answers.get(timeout=ANSWER_TIMEOUT_S)
        except queue.Empty:
            sys.exit(f"The page {self._path} did not answer {question}")
        if "error" in answer:
            raise Broken(answer["error"])
        return answer.get("result")

    def handle_error(self, *_):
        """A browser drops its connections when it leaves a page."""

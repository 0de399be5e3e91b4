"""Programs that are only read: viewers of documents, and full-screen programs in a terminal."""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from trial import Broken, Call, OwnWords, Scene, Trial
from waiting import until

TITLE = "Harbour"
READ = Call("read_window", {})
PAGES = [
    ["Harbour regulations", "Vessels must report before entering the northern channel."],
    ["Mooring fees", "Visitors pay twelve crowns nightly, including water."],
    ["Winter closure", "Pontoons are lifted during January."],
]
LINES = [line for page in PAGES for line in page]


@dataclass
class Viewer:
    name: str
    program: str
    needs: list[str]
    # It runs in a folder with Harbour.txt and Harbour.pdf.
    command: str
    # Whether all of the file should be read, in view or not.
    shows_file: bool = True
    half, refuses_root = "viewers", False

    def trials(self, held_out):
        return [] if held_out else [Trial(self.name, "document", TITLE, READ, None, None, None)]

    @contextmanager
    def running(self):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            (Path(home) / f"{TITLE}.txt").write_text("\n".join(LINES) + "\n")
            (Path(home) / f"{TITLE}.pdf").write_bytes(_pdf(PAGES))
            switches = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
            with subprocess.Popen(
                ["sh", "-c", self.command],
                cwd=home,
                env={**os.environ, **switches, "HOME": home, "LC_ALL": "C.UTF-8"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as process:
                try:
                    yield
                finally:
                    os.killpg(process.pid, signal.SIGKILL)

    def reset(self, _):
        search = ["xdotool", "search", "--onlyvisible", "--name", TITLE, "windowactivate"]
        if not until(lambda: subprocess.run(search, check=False).returncode == 0, 60):
            raise Broken("its window does not open")
        return Scene(TITLE, "regulations" if self.shows_file else "Quit")

    def prepare(self, _):
        return False

    def scene_of(self, _):
        return None

    def own_words(self):
        return OwnWords(" ".join(LINES) if self.shows_file else "")


def _pdf(pages):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        drawing = "BT /F 14 Tf 24 TL 60 780 Td " + " ".join(f"({it})'" for it in lines) + " ET"
        fonts = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{fonts}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{index}{trailer}".encode()


def _in_terminal(name, command, shows_file=True):
    terminal = f"xfce4-terminal --disable-server --hide-menubar -T {TITLE} -x {command}"
    return Viewer(name, "xfce4-terminal", ["xfce4-terminal", name], terminal, shows_file)


VIEWERS = [
    Viewer("okular", "okular", ["okular"], f"okular {TITLE}.pdf"),
    Viewer("evince", "evince", ["evince"], f"evince {TITLE}.pdf"),
    _in_terminal("nano", f"nano {TITLE}.txt"),
    _in_terminal("less", f"less {TITLE}.txt"),
    _in_terminal("vim", f"vim -u NONE {TITLE}.txt"),
    _in_terminal(
        "whiptail", "whiptail --menu Harbour 12 50 2 Moor 'Take a berth' Quit Leave", False
    ),
]

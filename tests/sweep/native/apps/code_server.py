"""The Settings of code-server, which is VS Code in a browser, shown in Chromium."""

import json
import re
import secrets
import shlex
import socket
from pathlib import Path

import hand
from browsers import chromium
from native.app import App, Dialog, select, text, ticked, unticked, write_file
from waiting import until

SERVER = Path("target/sweep/code-server").absolute()
# It offers a terminal, so it must not be open to the machine's other users.
PASSWORD = secrets.token_hex(8)
LOADING_S = 60
# A field is saved a second after its last key.
SAVING_S = 4
SETTINGS_FILE = ".local/share/code-server/User/settings.json"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.editor.useModal": "off",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "workbench.settings.enableNaturalLanguageSearch": False,
}


def _command(home, proxy_port):
    write_file(home / SETTINGS_FILE, json.dumps(SETTINGS))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    quiet = "--disable-telemetry --disable-update-check --disable-workspace-trust"
    server = f"PATH={shlex.quote(str(SERVER))}:$PATH code-server --bind-addr {address} {quiet}"
    browser = shlex.join(chromium(home, proxy_port, f"--app=http://{address}/"))
    browser += " --force-renderer-accessibility"
    wait = f"until (: </dev/tcp/{address.replace(':', '/')}); do sleep 0.1; done"
    return ["env", f"PASSWORD={PASSWORD}", "bash", "-c", f"{server} & {wait}; exec {browser}"]


_defaults = {}


def _account(home, look):
    """Each setting as it is shown, and whether the file has it so. Its field is named after its key."""

    def read():
        shown = {name: it for name, it in look().items() if re.fullmatch(r"\w+(\.\w+)+", name)}
        saved = json.loads((home / SETTINGS_FILE).read_text(encoding="utf-8"))

        def is_saved(key, value):
            it = saved.get(key, _defaults.setdefault(key, value))
            return value == (("clear", "ticked")[it] if isinstance(it, bool) else str(it))

        return {key: [*it, is_saved(key, it[0])] for key, it in shown.items()}

    return until(read, SAVING_S, lambda account: all(it[-1] for it in account.values()))


def _page(*actions):
    """The search is made to show just these settings."""
    keys = dict.fromkeys(it.control for group in actions for it in group)

    def search(driver):
        if "SUBMIT" in driver.controls:
            hand.write(f"{PASSWORD}\n")
        driver.find("Manage", LOADING_S)
        hand.keys("ctrl+comma")
        driver.find("Filter Settings", LOADING_S)
        hand.copy(" ".join(f"@id:{key}" for key in keys))
        hand.keys("ctrl+a", "ctrl+v")
        for key in keys:
            driver.find(key, LOADING_S)

    return Dialog("code-server", search).page("", *actions)


PAGES = [
    _page(
        text("editor.fontSize", 18),
        text("Line Height = editor.lineHeight", 2),
        text("editor.fontFamily", "DejaVu Sans Mono", "'Fira Code', monospace"),
        unticked("editor.formatOnSave", "Format On Paste = editor.formatOnPaste"),
        select("editor.wordWrap", "on", "bounded"),
    ),
    _page(
        select("editor.cursorStyle", "block", "underline-thin"),
        select("Cursor Blinking = editor.cursorBlinking", "solid"),
        select("editor.lineNumbers", "relative", "off"),
        ticked("editor.folding", "editor.links", "Code Lens = editor.codeLens"),
    ),
    _page(
        select("files.autoSave", "off", "onFocusChange"),
        text("files.autoSaveDelay", 250),
        text("Default Language = files.defaultLanguage", "rust"),
        unticked("files.insertFinalNewline", "files.trimFinalNewlines", "files.autoGuessEncoding"),
    ),
    _page(
        select("explorer.sortOrder", "type", "modified"),
        ticked("explorer.confirmDelete", "explorer.compactFolders", "search.useIgnoreFiles"),
        unticked("Smart Case = search.smartCase"),
        text("search.maxResults", 500),
    ),
    _page(
        text("terminal.integrated.fontSize", 11),
        text("Scrollback = terminal.integrated.scrollback", 5000),
        text("terminal.integrated.cwd", "/srv/my project"),
        select("terminal.integrated.cursorStyle", "line", "underline"),
        unticked("terminal.integrated.copyOnSelection", "terminal.integrated.cursorBlinking"),
    ),
    _page(
        select("diffEditor.wordWrap", "on"),
        select("editor.renderWhitespace", "all", "none"),
        select("editor.matchBrackets", "never"),
        ticked("diffEditor.renderSideBySide", "editor.minimap.enabled"),
        unticked("editor.smoothScrolling"),
    ),
]

APP = App(
    "code-server",
    "chromium",
    ["chromium", "xclip", "+code-server"],
    _command,
    "code-server",
    PAGES,
    account=_account,
)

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
# A field is saved a second after its last key, and the first one much later.
SAVING_S = 20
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


def _page(section, *actions):
    def opening(driver):
        if "SUBMIT" in driver.controls:
            hand.write(f"{PASSWORD}\n")
        driver.find("Manage", LOADING_S)
        hand.keys("ctrl+comma")
        # While it loads, it builds its list anew and goes back to the top.
        until(lambda: show(driver), LOADING_S)

    def show(driver):
        for name in ("Text Editor", section):
            if "open" not in driver.find(f"{name}, group", LOADING_S).value:
                driver.click(f"{name}, group")
            shown = driver.look()
        return actions[0][0].control in shown

    return Dialog("code-server", opening).page("", *actions)


def _by_title(mark, control):
    """A click on a setting's title does not work its box, so only `check` and `uncheck` are asked."""
    return [it for it in mark(control) if it.call.arguments["intent"] != "click"]


PAGES = [
    _page(
        "Cursor",
        select("Cursor Blinking = editor.cursorBlinking", "solid", "phase"),
        text("Cursor Height = editor.cursorHeight", 12),
        select("editor.cursorSmoothCaretAnimation", "on"),
        select("editor.cursorStyle", "block", "underline", "underline-thin"),
        text("editor.cursorSurroundingLines", 4),
        select("editor.cursorSurroundingLinesStyle", "all"),
    ),
    _page(
        "Find",
        ticked("editor.find.addExtraSpaceOnTop", "editor.find.findOnType", "editor.find.loop"),
        unticked("editor.find.closeOnResult"),
        _by_title(ticked, "Cursor Move On Type = editor.find.cursorMoveOnType"),
        select("editor.find.autoFindInSelection", "always", "multiline"),
        select("editor.find.history", "never"),
    ),
    _page(
        "Formatting",
        unticked("editor.formatOnType", "editor.formatOnSave"),
        _by_title(unticked, "Format On Paste = editor.formatOnPaste"),
        select("editor.formatOnSaveMode", "modifications", "modificationsIfAvailable"),
    ),
    _page(
        "Diff Editor",
        unticked("diffEditor.codeLens", "diffEditor.experimental.showMoves"),
        ticked("diffEditor.experimental.showEmptyDecorations"),
        select("Diff Algorithm = diffEditor.diffAlgorithm", "legacy"),
        text("diffEditor.hideUnchangedRegions.contextLineCount", 7),
    ),
    _page(
        "Minimap",
        ticked("editor.minimap.enabled", "editor.minimap.renderCharacters"),
        select("editor.minimap.autohide", "scroll"),
        text("editor.minimap.markSectionHeaderRegex", "PART (?<label>.*)$"),
        text("Max Column = editor.minimap.maxColumn", 80),
        select("editor.minimap.scale", 2, 3),
    ),
    _page(
        "Suggestions",
        ticked("editor.acceptSuggestionOnCommitCharacter", "editor.inlineSuggest.enabled"),
        select("editor.acceptSuggestionOnEnter", "smart", "off"),
        text("editor.inlineSuggest.fontFamily", "DejaVu Sans Mono", "'Fira Code', monospace"),
    ),
    _page(
        "Files",
        unticked("files.autoGuessEncoding", "files.autoSaveWhenNoErrors"),
        select("files.autoSave", "off", "onFocusChange"),
        text("files.autoSaveDelay", 250),
    ),
]

APP = App(
    "code-server",
    "chromium",
    ["chromium", "+code-server"],
    _command,
    "code-server",
    PAGES,
    account=_account,
)

"""The Settings of code-server, which is VS Code in a browser, shown in Chromium."""

import json
import secrets
import shlex
import socket
from pathlib import Path

import hand
from browsers import chromium
from native.app import App, write_file

SERVER = Path("target/sweep/code-server/bin").absolute()
# It offers a terminal, so it must not be open to the machine's other users.
PASSWORD = secrets.token_hex(8)
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "workbench.settings.enableNaturalLanguageSearch": False,
}


def _command(home, proxy_port):
    write_file(home / ".local/share/code-server/User/settings.json", json.dumps(SETTINGS))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    quiet = "--disable-telemetry --disable-update-check --disable-workspace-trust"
    server = f"PATH={shlex.quote(str(SERVER))}:$PATH code-server --bind-addr {address} {quiet}"
    browser = shlex.join(chromium(home, proxy_port, f"--app=http://{address}/"))
    browser += " --force-renderer-accessibility"
    wait = f"until (: </dev/tcp/{address.replace(':', '/')}); do sleep 0.1; done"
    return ["env", f"PASSWORD={PASSWORD}", "bash", "-c", f"{server} & {wait}; exec {browser}"]


def _open_settings(driver):
    if "SUBMIT" in driver.controls:
        hand.write(f"{PASSWORD}\n")
    driver.click("Manage")
    hand.keys("Escape", "ctrl+comma")
    driver.find("Commonly Used, group")


PAGES = []

APP = App("code-server", "chromium", ["chromium", "+code-server"], _command, "code-server", PAGES)

"""What a release consists of. Names, versions and descriptions come from the Cargo.toml files."""

import json
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENSE = ROOT / "LICENSE"
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
VERSION = WORKSPACE["version"]

# Each server's package, and the programs that it installs.
SERVERS = {"aipm-mcp": ["aipm-mcp", "aipm"], "pir-mcp": ["pir-mcp", "pir"]}

# Each platform as Node names it, and the pattern of its wheels' tag.
PLATFORMS = {
    "darwin-arm64": "macosx_*_arm64",
    "darwin-x64": "macosx_*_x86_64",
    "linux-arm64": "manylinux*_aarch64",
    "linux-x64": "manylinux*_x86_64",
    "win32-arm64": "win_arm64",
    "win32-x64": "win_amd64",
}


def crate(server: str) -> Any:
    return tomllib.loads((ROOT / server / "Cargo.toml").read_text("utf-8"))["package"]


def programs_in(folder: Path, platform: str) -> list[Path]:
    suffix = ".exe" if platform.startswith("win32") else ""
    return [folder / (name + suffix) for names in SERVERS.values() for name in names]


def registry_entry(server: str) -> Any:
    """The server's entry for the MCP Registry, which names it after the repository's owner."""
    owner = WORKSPACE["repository"].split("/")[-2]
    return json.loads((ROOT / server / "server.json").read_text("utf-8").replace("OWNER", owner))

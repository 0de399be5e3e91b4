"""Starts browsers with a new profile, and with a proxy that leads nowhere."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass

WIDTH, HEIGHT = 1400, 1000


@dataclass(frozen=True)
class Browser:
    name: str
    program: str
    # Takes the profile's folder, the proxy's port and a URL.
    command: Callable


def chromium(profile, proxy_port, url):
    (profile / "Default").mkdir()
    # Offers to save or fill in what was typed would carry one trial over into the next.
    preferences = {"credentials_enable_service": False, "autofill": {"profile_enabled": False}}
    (profile / "Default/Preferences").write_text(json.dumps(preferences))
    return [
        *("env", "ACCESSIBILITY_ENABLED=1", "chromium", "--disable-gpu", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--test-type", "--password-store=basic", "--lang=en-US", "--disable-smooth-scrolling"),
        # Its sandbox does not work for root.
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--proxy-server=127.0.0.1:{proxy_port}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--window-size={WIDTH},{HEIGHT}",
        f"--user-data-dir={profile}",
        url,
    ]


def write_gecko_preferences(profile, proxy_port, more):
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": proxy_port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": proxy_port,
        "network.proxy.allow_bypass": False,
        "network.proxy.failover_direct": False,
        "network.dns.disabled": True,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "general.smoothScroll": False,
        **more,
    }
    lines = [f'user_pref("{name}", {json.dumps(it)});\n' for name, it in preferences.items()]
    (profile / "user.js").write_text("".join(lines))


def firefox(profile, proxy_port, url):
    preferences = {
        "browser.aboutwelcome.enabled": False,
        "termsofuse.bypassNotification": True,
        "dom.ipc.processPrelaunch.enabled": False,
        "browser.newtab.preload": False,
        "signon.rememberSignons": False,
        "browser.formfill.enable": False,
    }
    write_gecko_preferences(profile, proxy_port, preferences)
    return [
        *("env", "GNOME_ACCESSIBILITY=1", "firefox-esr", "--no-remote", "--profile", profile),
        *("--width", str(WIDTH), "--height", str(HEIGHT), url),
    ]


BROWSERS = [Browser("chromium", "chromium", chromium), Browser("firefox", "firefox-esr", firefox)]

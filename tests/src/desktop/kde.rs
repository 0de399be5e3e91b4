//! KWin on virtual monitors.

use serde_json::{Value, json};

use super::portal::{self, printed};
use crate::{Process, Sandbox, app};

const CONFIG: [(&str, &str); 5] = [
    ("kdeglobals", "[KDE]\nAnimationDurationFactor=0\nCursorBlinkRate=0\n"),
    ("kcminputrc", "[Mouse]\ncursorTheme=breeze_cursors\n"),
    ("kscreenlockerrc", "[Daemon]\nAutolock=false\n"),
    // KWin greys a window that does not answer its ping.
    ("kwinrc", "[Windows]\nKillPingTimeout=3600000\n"),
    // Only through this does KWin find the portal's desktop entry, which lets it capture.
    (
        "menus/applications.menu",
        "<Menu><Name>Apps</Name><DefaultAppDirs/><Include><All/></Include></Menu>",
    ),
];

/// `move` must leave the content's size as it is, or KWin puts the move off until the app draws, which
/// a window of a fixed size may never do. So it rounds the borders to the new monitor's pixels, as KWin will.
const HELPERS: &str = "
const windows = () => workspace.windowList().filter(it => it.normalWindow || it.dialog);
const idOf = window => parseInt(`${window.internalId}`.replace(/[{-]/g, '').slice(0, 8), 16);
const byId = id => windows().find(it => idOf(it) === id);
function move(window, x, y) {
    const [frame, content] = [window.frameGeometry, window.clientGeometry];
    const scale = workspace.screenAt({x, y}).devicePixelRatio;
    const snap = border => Math.round(border * scale) / scale;
    const length = (start, size) => {
        const before = content[start] - frame[start];
        return snap(before) + content[size] + snap(frame[size] - content[size] - before);
    };
    window.frameGeometry = {x, y, width: length('x', 'width'), height: length('y', 'height')};
}";

pub(super) fn sandbox() -> Sandbox {
    let mut sandbox = portal::sandbox("KDE", "kwin_wayland");
    sandbox.set("KDE_SESSION_VERSION", "6").set("QT_QPA_PLATFORM", "wayland");
    // With OpenGL, the portal crashes on the previews in its dialog.
    sandbox.set("QT_QUICK_BACKEND", "software").set("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
    sandbox.set("QT_LOGGING_RULES", "kpipewire*=false");
    for (name, contents) in CONFIG {
        sandbox.write(&format!("home/.config/{name}"), contents);
    }
    // Lets the test itself, and no program under test, be the person's mouse and keyboard.
    let (test, grant) =
        (std::env::current_exe().unwrap(), "X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input");
    let entry =
        format!("[Desktop Entry]\nType=Application\nName=e2e\nExec={}\n{grant}\n", test.display());
    sandbox.write("home/.local/share/applications/e2e.desktop", entry);
    sandbox.run(&["cc", "-shared", "-fPIC", "-o", "without_gpu.so", &app("kwin_without_gpu.c")]);
    // The original has file capabilities, with which nothing can be preloaded.
    sandbox.run(&["cp", "/usr/bin/kwin_wayland", "."]);
    sandbox
}

pub(super) fn start(sandbox: &mut Sandbox, monitors: usize) -> Process {
    let mut kwin = sandbox.command(sandbox.path("kwin_wayland"));
    kwin.env("LD_PRELOAD", sandbox.path("without_gpu.so"));
    kwin.args(["--virtual", "--socket", "wayland-1", "--no-kactivities"]);
    kwin.args(["--width", "1920", "--height", "1080", "--output-count", &monitors.to_string()]);
    kwin.args(["--xwayland", "sh -c 'echo e2e-ready $DISPLAY'"]);
    kwin.env("QT_FORCE_STDERR_LOGGING", "1").env_remove("QT_QPA_PLATFORM");
    let kwin = sandbox.start(kwin.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    sandbox.set("DISPLAY", printed(&kwin, "e2e-ready "));
    kwin
}

pub(super) fn eval(sandbox: &Sandbox, kwin: &Process, expression: &str) -> Value {
    let name = format!("eval-{:016x}", fastrand::u64(..));
    let script = format!(
        "{HELPERS}
        let reply;
        try {{ reply = {{value: eval({})}}; }} catch (error) {{ reply = {{error: `${{error}}`}}; }}
        console.warn('{name} ' + JSON.stringify(reply));",
        json!(expression)
    );
    let file = sandbox.write(&format!("kwin-scripts/{name}.js"), script);
    let scripting = |method: &str, arguments: &[&str]| {
        let method = format!("org.kde.kwin.Scripting.{method}");
        let call = ["dbus-send", "--print-reply", "--dest=org.kde.KWin", "/Scripting", &method];
        sandbox.run(&[&call, arguments].concat())
    };
    let plugin = format!("string:{name}");
    scripting("loadScript", &[&format!("string:{}", file.display()), &plugin]);
    scripting("start", &[]);
    let reply = printed(kwin, &format!("{name} "));
    scripting("unloadScript", &[&plugin]);
    serde_json::from_str(&reply).unwrap()
}

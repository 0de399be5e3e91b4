//! Headless GNOME Shell.

use std::{fs, os::unix::fs::symlink};

use serde_json::Value;

use super::{
    Desktop, logind,
    portal::{self, printed},
};
use crate::{Process, Sandbox, app, workspace};

const PORTALS: &str = "home/.config/xdg-desktop-portal/portals.conf";

/// Nothing moves by itself, and nothing asks the person a question.
const SETTINGS: &str = "\
[org/gnome/shell]
enabled-extensions=['eval@e2e', 'windows@aipm']
welcome-dialog-last-shown-version='999'
[org/gnome/desktop/interface]
cursor-blink=false
enable-animations=false
enable-hot-corners=false
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/desktop/session]
idle-delay=uint32 0
[org/gnome/mutter]
check-alive-timeout=uint32 0
experimental-features=['scale-monitor-framebuffer']
";

impl Desktop {
    /// Makes GNOME's portal show its own file chooser in place of GTK 3's.
    pub fn use_nautilus_as_file_chooser(&self) {
        self.write(PORTALS, "[preferred]\ndefault=gnome;gtk\n");
        self.kill_service("org.freedesktop.portal.Desktop");
    }
}

pub(super) fn sandbox(has_extension: bool) -> Sandbox {
    let mut sandbox = portal::sandbox("GNOME", "gnome-shell");
    sandbox.set("GIO_USE_VOLUME_MONITOR", "unix");
    sandbox.write(
        "home/.config/glib-2.0/settings/keyfile",
        match has_extension {
            true => SETTINGS.to_owned(),
            false => SETTINGS.replace(", 'windows@aipm'", ""),
        },
    );
    // Ubuntu 24.04's file chooser. `use_nautilus_as_file_chooser` gives that of later systems.
    sandbox.write(
        PORTALS,
        "[preferred]\ndefault=gnome;gtk\norg.freedesktop.impl.portal.FileChooser=gtk\n",
    );
    let extensions = sandbox.path("home/.local/share/gnome-shell/extensions");
    fs::create_dir_all(&extensions).unwrap();
    symlink(app("gnome_eval"), extensions.join("eval@e2e")).unwrap();
    if has_extension {
        let ours = workspace().join("desktop-session/src/windows/gnome/extension");
        symlink(ours, extensions.join("windows@aipm")).unwrap();
    }
    sandbox
}

/// A system bus of the desktop's own, with stand-ins for logind, which the shell insists on, and for
/// GDM, without which it has no lock screen.
pub(super) fn start_system_bus(sandbox: &Sandbox) -> [Process; 3] {
    let [logind, bus] = logind::start(sandbox);
    let (name, path) = ("org.gnome.DisplayManager", "/org/gnome/DisplayManager/Manager");
    let manager = format!("{name}.Manager");
    let gdm =
        sandbox.spawn(&["/usr/bin/python3", "-m", "dbusmock", "--system", name, path, &manager]);
    sandbox.run(&["gdbus", "wait", "--system", "--timeout", "120", name]);
    let add = "org.freedesktop.DBus.Mock.AddProperty";
    sandbox.run(&[
        "gdbus", "call", "-y", "-d", name, "-o", path, "-m", add, &manager, "Version", "<'48'>",
    ]);
    [gdm, logind, bus]
}

pub(super) fn start(sandbox: &mut Sandbox, monitors: usize) -> Process {
    let mut shell = sandbox.command("gnome-shell");
    shell.args(["--headless", "--wayland", "--wayland-display", "wayland-1"]);
    shell.args(["--virtual-monitor", "1920x1080"].repeat(monitors));
    let shell = sandbox.start(shell.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    let xwayland = printed(&shell, "e2e-ready ");
    let (display, authority) = xwayland.split_once(' ').unwrap();
    sandbox.set("DISPLAY", display).set("XAUTHORITY", authority);
    shell
}

pub(super) fn eval(sandbox: &Sandbox, expression: &str) -> Value {
    let call = "dbus-send --print-reply=literal --reply-timeout=120000 --dest=org.gnome.Shell /e2e e2e.Shell.Eval";
    let argument = format!("string:{expression}");
    let argv: Vec<_> = call.split(' ').chain([argument.as_str()]).collect();
    serde_json::from_str(&sandbox.run(&argv)).unwrap()
}

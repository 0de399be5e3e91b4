//! What GNOME and KDE share: PipeWire, the portals and their consent dialogs.

use std::path::Path;

use pir_core::Rect;

use super::{Desktop, Kind, logind};
use crate::{Process, Sandbox, app, binary, eventually, is_running, until};

/// What the person does with a consent dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Allows everything, on every monitor.
    Allow,
    /// Allows everything, on the last monitor only.
    AllowLastMonitor,
    /// Cancels it.
    Refuse,
}

/// A sandbox for a Wayland desktop that `compositor` draws.
pub(super) fn sandbox(name: &str, compositor: &str) -> Sandbox {
    assert!(
        Path::new("/usr/bin").join(compositor).exists() && !rustix::process::geteuid().is_root(),
        "{name} runs only under `scripts/test --gnome-kde` or `scripts/debian13`"
    );
    let mut sandbox = Sandbox::new();
    sandbox.set("XDG_SESSION_TYPE", "wayland").set("XDG_CURRENT_DESKTOP", name);
    sandbox.set("WAYLAND_DISPLAY", "wayland-1").set("GSK_RENDERER", "cairo");
    logind::name_system_bus(&mut sandbox);
    // With no RealtimeKit, PipeWire and the portal would wait for each other to give it.
    sandbox.set("DISABLE_RTKIT", "1");
    sandbox
}

impl Desktop {
    /// Waits for a consent dialog, and answers it as the person would. Returns once it has closed.
    #[track_caller]
    pub fn answer_consent(&self, answer: Answer) {
        if self.is_kde() && answer == Answer::Refuse {
            // Its choice of screens has no button for this.
            let dialog = "windows().find(it => it.resourceClass.includes('portal'))";
            until("the dialog", || self.eval(&format!("!!{dialog}")) == true);
            self.eval(&format!("{dialog}.closeWindow(); 0"));
            return until("it to close", || self.eval(&format!("!{dialog}")) == true);
        }
        let mut person =
            self.spawn(&["/usr/bin/python3", &app("consent.py"), &format!("{answer:?}")]);
        assert!(person.wait().success(), "the consent dialog could not be answered");
    }

    /// Runs `pir-mcp setup` or `aipm setup`, and allows what it asks for.
    #[track_caller]
    #[must_use]
    pub fn set_up(self, program: &str) -> Self {
        let mut setup = self.start(self.command(binary(program)).arg("setup"));
        self.answer_consent(Answer::Allow);
        assert!(setup.wait().success());
        until("the dialog to close", || self.windows().is_empty());
        drop(setup);
        self
    }

    /// Gives a monitor, counted from the left, a scale. The next one stays beside it.
    pub fn set_scale(&self, monitor: usize, scale: f64) {
        let monitors = match self.kind {
            Kind::Gnome { monitors } | Kind::Kde { monitors } => 0..monitors,
            _ => panic!("this desktop has its own way"),
        };
        let (mut x, mut arguments) = (0.0, String::new());
        for index in monitors {
            let scale = if index == monitor { scale } else { 1.0 };
            arguments += &match self.is_gnome() {
                true => {
                    let primary = if index == 0 { "-p" } else { "" };
                    format!(" -L {primary} -M Meta-{index} --scale {scale} -x {x} -y 0")
                }
                false => format!(
                    " output.Virtual-{index}.scale.{scale} output.Virtual-{index}.position.{x},0"
                ),
            };
            x += 1920.0 / scale;
        }
        let program = if self.is_gnome() { "gdctl set" } else { "kscreen-doctor" };
        self.run(&format!("{program}{arguments}").split_whitespace().collect::<Vec<_>>());
    }

    /// Where the compositor has a window, with its title bar.
    pub fn frame_of(&self, window: u64) -> Rect {
        let frame = if self.is_gnome() { "get_frame_rect()" } else { "frameGeometry" };
        let edges = format!(
            "(it => [it.x, it.y, it.width, it.height].map(Math.round))(byId({window}).{frame})"
        );
        let (x, y, w, h) = serde_json::from_value(self.eval(&edges)).unwrap();
        Rect::new(x, y, w, h)
    }

    /// Has the compositor move a window.
    pub fn move_window(&self, window: u64, x: i32, y: i32) {
        // Mutter places a new window as it first shows it, wherever it was moved before.
        if self.is_gnome() {
            let is_shown = format!("byId({window}).get_compositor_private().visible");
            until("a window to be shown", || self.eval(&is_shown) == true);
        }
        // Again, since a new window may yet be placed.
        until("a window to move", || {
            let Rect { w, h, .. } = self.frame_of(window);
            self.eval(&match self.is_gnome() {
                true => format!("byId({window}).move_frame(true, {x}, {y})"),
                false => format!("move(byId({window}), {x}, {y})"),
            });
            self.frame_of(window) == Rect::new(x, y, w, h)
        });
    }

    /// Has the compositor raise and focus a window.
    pub fn activate(&self, window: u64) {
        self.eval(&match self.is_gnome() {
            true => format!("Main.activateWindow(byId({window}))"),
            false => format!("workspace.activeWindow = byId({window}); 0"),
        });
    }

    /// Locks or unlocks the screen.
    pub fn set_locked(&self, is_locked: bool) {
        if self.is_gnome() {
            self.eval(if is_locked {
                "Main.screenShield.lock(false)"
            } else {
                "Main.screenShield.deactivate(false)"
            });
            return until("the shield", || self.eval("Main.screenShield.active") == is_locked);
        }
        let ask = |method| {
            self.dbus(
                "org.kde.KWin",
                "/ScreenSaver",
                &format!("org.freedesktop.ScreenSaver.{method}"),
                &[],
            )
        };
        assert!(is_locked, "KDE's lock screen takes a password");
        ask("Lock");
        until("the lock", || ask("GetActive").contains("true"));
    }

    /// How many streams of the screen there are.
    pub fn streams(&self) -> usize {
        self.run(&["pw-cli", "list-objects", "Node"]).matches("Stream/Output/Video").count()
    }

    /// Ends all sharing and remote control, as the button of the desktop's indicator does.
    pub fn stop_sharing(&self) {
        if self.is_gnome() {
            self.eval("stopSharing()");
            return;
        }
        // KDE's indicator closes the session inside its portal.
        let portal = "org.freedesktop.impl.portal.desktop.kde";
        let below = |path: String| {
            let tree = self.run(&["gdbus", "introspect", "-e", "-d", portal, "-o", &path]);
            let names = tree.lines().filter_map(|it| it.strip_prefix("  node ")?.split(' ').next());
            names.map(|name| format!("{path}/{name}")).collect::<Vec<_>>()
        };
        for session in
            below("/org/freedesktop/portal/desktop/session".into()).into_iter().flat_map(below)
        {
            self.dbus(portal, &session, "org.freedesktop.impl.portal.Session.Close", &[]);
        }
    }

    /// Kills the process that has this name on the session bus.
    pub fn kill_service(&self, name: &str) {
        let ask = "org.freedesktop.DBus.GetConnectionUnixProcessID";
        let pid = self.dbus("org.freedesktop.DBus", "/", ask, &[name]);
        let pid = pid.trim_start_matches("(uint32 ").trim_end_matches(",)");
        self.run(&["kill", "-KILL", pid]);
        until("it to end", || !is_running(pid.parse().unwrap()));
    }

    /// Ends PipeWire.
    pub fn stop_pipewire(&mut self) {
        self.pipewire.clear();
    }

    /// Starts a new PipeWire at the same address.
    pub fn restart_pipewire(&mut self) {
        self.stop_pipewire();
        let pipewire = self.spawn(&["pipewire"]);
        until("PipeWire", || self.try_run(&["pw-cli", "info", "0"]).is_ok());
        // This profile links streams, and looks for no hardware.
        self.pipewire = vec![self.spawn(&["wireplumber", "--profile", "policy"]), pipewire];
    }
}

impl Sandbox {
    /// Calls a method on the session bus, and returns the reply as `gdbus` prints it.
    #[track_caller]
    pub fn dbus(&self, name: &str, path: &str, method: &str, arguments: &[&str]) -> String {
        let call = ["gdbus", "call", "-e", "-t", "120", "-d", name, "-o", path, "-m", method];
        self.run(&[&call, arguments].concat())
    }
}

/// What follows `label` on a whole line of a compositor's output, once there is one.
#[track_caller]
pub(super) fn printed(compositor: &Process, label: &str) -> String {
    eventually(label, || {
        assert!(is_running(compositor.pid()), "the compositor exited");
        Some(compositor.output().split_once(label)?.1.split_once('\n')?.0.to_owned())
    })
}

//! Real, throwaway desktops.

mod gnome;
mod hyprland;
mod kde;
mod logind;
mod person;
mod portal;
mod seat;
mod stage;
mod typist;

use std::{
    ops::{Deref, DerefMut},
    os::unix::fs::symlink,
    sync::Mutex,
};

use desktop_session::{Session, parts};
use serde_json::Value;
use tempfile::TempDir;

pub use self::portal::Answer;
pub use self::typist::{Pace, Typist};
use crate::{Process, Sandbox, eventually};

const SWAY_CONFIG: &str = "\
output HEADLESS-1 mode 1920x1080 position 0 0
output HEADLESS-2 mode 2560x1440 position -1280 0 scale 2
focus output HEADLESS-1
";

/// A [`Sandbox`] with a display, a window manager, a session bus and an accessibility bus.
#[derive(Debug)]
pub struct Desktop {
    // Fields are dropped in this order, so the sandbox outlives what runs in it.
    display: Vec<Process>,
    pipewire: Vec<Process>,
    buses: Vec<Process>,
    kind: Kind,
    fake_input: Mutex<Option<person::FakeInput>>,
    sandbox: Sandbox,
}

#[derive(Debug)]
enum Kind {
    X11 { options: Vec<String>, manager: Vec<String> },
    Sway { folder: TempDir, host: Option<Session> },
    Gnome { monitors: usize },
    Kde { monitors: usize },
    Hyprland { scale: u32 },
}

/// A program whose window has appeared. Dropping it ends it.
#[derive(Debug)]
#[must_use = "dropping an app ends it"]
pub struct App {
    /// The id that the desktop knows its window by.
    pub window: u64,
    /// The program that was started.
    pub process: Process,
}

impl App {
    /// The process id of the program that was started.
    pub fn pid(&self) -> u32 {
        self.process.pid()
    }
}

impl Desktop {
    /// Xvfb at 1920×1080, with openbox.
    pub fn x11() -> Self {
        Self::x11_with(&[])
    }

    /// Like [`x11`](Self::x11), with more options for Xvfb: `["-screen", "0", "3840x2160x24"]`.
    pub fn x11_with(options: &[&str]) -> Self {
        Self::x11_with_both(options, parts::OPENBOX)
    }

    /// Like [`x11`](Self::x11), with another window manager's command: `["icewm"]`.
    pub fn x11_under(manager: &[&str]) -> Self {
        Self::x11_with_both(&[], manager)
    }

    /// An X server whose windows get no frames, and are in no list.
    pub fn x11_without_manager() -> Self {
        let mut sandbox = Sandbox::new();
        let server = start_x_server(&mut sandbox, &[]);
        let kind = Kind::X11 { options: Vec::new(), manager: Vec::new() };
        Self::with_buses(sandbox, kind, vec![server])
    }

    fn x11_with_both(options: &[&str], manager: &[&str]) -> Self {
        let mut sandbox = Sandbox::new();
        let server = start_x_server(&mut sandbox, options);
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        let kind = Kind::X11 { options: owned(options), manager: owned(manager) };
        let mut desktop = Self::with_buses(sandbox, kind, vec![server]);
        desktop.display.insert(0, parts::start_window_manager(&desktop.sandbox, manager).unwrap());
        desktop
    }

    /// Headless sway. `HEADLESS-1` is 1920×1080 at 0,0 and has the focus. `HEADLESS-2` is
    /// 2560×1440 at scale 2, and covers x from -1280 to 0.
    pub fn sway() -> Self {
        Self::sway_with(Sandbox::new(), None)
    }

    /// The same without `wlr-screencopy`, as COSMIC is. That leaves `ext-image-copy-capture`, which
    /// takes the Sway of `scripts/test --newest`. The old name is spoilt in a copy of wlroots.
    pub fn sway_without_screencopy() -> Self {
        const COPY: &str = r#"for file in /usr/lib/*/libwlroots*.so; do
            sed s/zwlr_screencopy_manager_v1/none_screencopy_manager_v1/g "$file" >"lib/${file##*/}"
        done"#;
        let mut sandbox = Sandbox::new();
        sandbox.run(&["sh", "-ec", &format!("mkdir lib; {COPY}; grep -q none_screencopy lib/*")]);
        sandbox.set("LD_LIBRARY_PATH", sandbox.path("lib"));
        Self::sway_with(sandbox, None)
    }

    /// Sway whose two outputs, `X11-1` and `X11-2`, are windows on an X11 desktop.
    pub fn sway_inside(host: &Desktop) -> Self {
        let host = Session::from_vars(|name| Some(host.vars().get(name)?.into()));
        Self::sway_with(Sandbox::new(), Some(host))
    }

    fn sway_with(mut sandbox: Sandbox, host: Option<Session>) -> Self {
        let folder = TempDir::with_prefix("e2e-sway-").unwrap();
        symlink(folder.path().join("wayland-1"), sandbox.path("run/wayland-1")).unwrap();
        let display = start_sway(&mut sandbox, &folder, host.as_ref());
        Self::with_buses(sandbox, Kind::Sway { folder, host }, display)
    }

    /// Headless GNOME Shell with one monitor of 1920×1080, Xwayland, PipeWire and the portals.
    /// It has our shell extension, and runs only under `scripts/debian13`.
    pub fn gnome() -> Self {
        Self::gnome_with(1)
    }

    /// Like [`gnome`](Self::gnome), with this many monitors side by side.
    pub fn gnome_with(monitors: usize) -> Self {
        Self::with_portals(gnome::sandbox(true), Kind::Gnome { monitors })
    }

    /// Like [`gnome`](Self::gnome), as it comes: without our shell extension.
    pub fn plain_gnome() -> Self {
        Self::with_portals(gnome::sandbox(false), Kind::Gnome { monitors: 1 })
    }

    /// KWin with one virtual monitor of 1920×1080, Xwayland, PipeWire and the portals. It runs only
    /// where [`gnome`](Self::gnome) does.
    pub fn kde() -> Self {
        Self::kde_with(1)
    }

    /// Like [`kde`](Self::kde), with this many monitors side by side.
    pub fn kde_with(monitors: usize) -> Self {
        Self::with_portals(kde::sandbox(), Kind::Kde { monitors })
    }

    /// Hyprland with one monitor of 640×480 pixels, under `scripts/hyprland`.
    pub fn hyprland(scale: u32) -> Self {
        let mut sandbox = Sandbox::new();
        // Before the buses start: without it, the accessibility registry looks for X11 and ends.
        sandbox.set("WAYLAND_DISPLAY", "wayland-1");
        let mut desktop = Self::with_buses(sandbox, Kind::Hyprland { scale }, Vec::new());
        desktop.restart_display();
        desktop
    }

    fn with_portals(sandbox: Sandbox, kind: Kind) -> Self {
        let mut desktop = Self::with_buses(sandbox, kind, Vec::new());
        if desktop.is_gnome() {
            desktop.buses.extend(gnome::start_system_bus(&desktop.sandbox));
        }
        desktop.restart_pipewire();
        desktop.restart_display();
        desktop
    }

    fn with_buses(mut sandbox: Sandbox, kind: Kind, display: Vec<Process>) -> Self {
        if matches!(kind, Kind::Gnome { .. }) {
            sandbox.set("GSETTINGS_BACKEND", "keyfile");
        }
        let bus = parts::start_buses(&mut sandbox).unwrap();
        Self {
            display,
            pipewire: Vec::new(),
            buses: vec![bus],
            kind,
            fake_input: None.into(),
            sandbox,
        }
    }

    /// Whether this is GNOME.
    pub fn is_gnome(&self) -> bool {
        matches!(self.kind, Kind::Gnome { .. })
    }

    /// Whether this is KDE.
    pub fn is_kde(&self) -> bool {
        matches!(self.kind, Kind::Kde { .. })
    }

    /// Whether this is GNOME or KDE.
    pub fn has_portals(&self) -> bool {
        self.is_gnome() || self.is_kde()
    }

    /// The value of a JavaScript expression inside GNOME Shell or KWin. In both, `windows()` lists
    /// the windows of apps, and `byId(id)` finds one.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let mut reply = match self.kind {
            Kind::Gnome { .. } => gnome::eval(self, expression),
            Kind::Kde { .. } => kde::eval(self, &self.display[0], expression),
            _ => panic!("only GNOME and KDE run scripts"),
        };
        assert!(reply["error"].is_null(), "{expression}: {}", reply["error"]);
        reply["value"].take()
    }

    /// Starts a program and waits for a new window whose title contains `title`.
    #[track_caller]
    pub fn open(&self, argv: &[&str], title: &str) -> App {
        let before = self.windows();
        let process = self.spawn(argv);
        let is_it = |(id, shown): &(u64, String)| {
            shown.contains(title) && before.iter().all(|(old, _)| old != id)
        };
        let (window, _) = eventually(title, || self.windows().into_iter().find(is_it));
        App { window, process }
    }

    /// Waits for a window whose title contains `title`, and returns its id.
    #[track_caller]
    pub fn window(&self, title: &str) -> u64 {
        eventually(title, || self.windows().into_iter().find(|(_, shown)| shown.contains(title))).0
    }

    /// The id and title of every window, as `wmctrl`, `swaymsg` or the compositor tell them.
    pub fn windows(&self) -> Vec<(u64, String)> {
        match self.kind {
            // wmctrl fails when there is no window, or one closes under it.
            Kind::X11 { .. } => {
                let list = self.try_run(&["wmctrl", "-l"]).unwrap_or_default();
                list.lines().filter_map(wmctrl_window).collect()
            }
            Kind::Sway { .. } => {
                let tree = self.run(&["swaymsg", "-t", "get_tree"]);
                sway_windows(&serde_json::from_str(&tree).unwrap())
            }
            Kind::Hyprland { .. } => hyprland::windows(self),
            Kind::Gnome { .. } | Kind::Kde { .. } => {
                let list =
                    self.eval("windows().map(it => [idOf(it), it.title ?? it.caption ?? ''])");
                serde_json::from_value(list).unwrap()
            }
        }
    }

    /// The process id of the display server.
    pub fn display_pid(&self) -> u32 {
        self.display.last().expect("the display runs").pid()
    }

    /// Ends the display server, as a logout would.
    pub fn stop_display(&mut self) {
        self.display.clear();
    }

    /// Starts a new display server at the same address.
    pub fn restart_display(&mut self) {
        self.stop_display();
        self.display = match &self.kind {
            Kind::X11 { options, manager } => {
                let [options, manager] = [options, manager]
                    .map(|words| Vec::from_iter(words.iter().map(String::as_str)));
                let server = start_x_server(&mut self.sandbox, &options);
                vec![parts::start_window_manager(&self.sandbox, &manager).unwrap(), server]
            }
            Kind::Sway { folder, host } => start_sway(&mut self.sandbox, folder, host.as_ref()),
            &Kind::Gnome { monitors } => vec![gnome::start(&mut self.sandbox, monitors)],
            &Kind::Hyprland { scale } => vec![hyprland::start(&mut self.sandbox, scale)],
            &Kind::Kde { monitors } => vec![kde::start(&mut self.sandbox, monitors)],
        };
        if self.has_portals() {
            self.plug_in();
        }
    }
}

impl Deref for Desktop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Desktop {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

/// It needs no cookie, so that a test's own process can connect with `DISPLAY` alone.
fn start_x_server(sandbox: &mut Sandbox, options: &[&str]) -> Process {
    parts::start_x_server(sandbox, &[&["-ac"], options].concat(), None).unwrap()
}

fn start_sway(sandbox: &mut Sandbox, folder: &TempDir, host: Option<&Session>) -> Vec<Process> {
    stage::give_to_sway(folder.path());
    vec![parts::start_sway(sandbox, folder.path(), 2, SWAY_CONFIG, host).unwrap()]
}

/// Reads `0x00400003  0 host Title`.
fn wmctrl_window(line: &str) -> Option<(u64, String)> {
    let (id, rest) = line.strip_prefix("0x")?.split_once(' ')?;
    let (_workspace, rest) = rest.trim_start().split_once(' ')?;
    let (_host, title) = rest.trim_start().split_once(' ').unwrap_or_default();
    Some((u64::from_str_radix(id, 16).ok()?, title.to_owned()))
}

fn sway_windows(node: &Value) -> Vec<(u64, String)> {
    if let (Some(id), true) = (node["id"].as_u64(), node["pid"].is_number()) {
        return vec![(id, node["name"].as_str().unwrap_or_default().to_owned())];
    }
    let children = ["nodes", "floating_nodes"].into_iter().filter_map(|key| node[key].as_array());
    children.flatten().flat_map(sway_windows).collect()
}

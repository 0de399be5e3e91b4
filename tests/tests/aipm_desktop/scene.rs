//! A desktop with a server on it, and the apps that the tests look at.

#[path = "../shared/calls.rs"]
mod calls;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Deref;

use e2e::{App, Desktop, Mcp, Value, app, json, until};

pub(crate) use self::calls::*;

pub(crate) const PYTHON: &str = "/usr/bin/python3";

pub(crate) struct Scene {
    pub(crate) aipm: Mcp,
    pub(crate) desktop: Desktop,
}

impl Deref for Scene {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

impl Scene {
    pub(crate) fn x11() -> Self {
        Self::on(Desktop::x11())
    }

    pub(crate) fn sway() -> Self {
        Self::on(Desktop::sway())
    }

    /// Sway without its IPC socket, which is how an unknown compositor looks to the engine.
    pub(crate) fn closed_compositor() -> Self {
        let desktop = Desktop::sway();
        let aipm = desktop.mcp(desktop.command(e2e::binary("aipm-mcp")).env_remove("SWAYSOCK"));
        Self { aipm, desktop }
    }

    /// GNOME or KDE, where the person has allowed real input.
    pub(crate) fn with_consent(desktop: Desktop) -> Self {
        Self::on(desktop.set_up("aipm"))
    }

    pub(crate) fn on(mut desktop: Desktop) -> Self {
        desktop.set("ACCESSIBILITY_ENABLED", "1");
        desktop.set("GSK_RENDERER", "cairo");
        desktop.set("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
        Self { aipm: desktop.aipm(), desktop }
    }

    pub(crate) fn launch(&self, argv: &[&str], title: &str) -> App {
        self.answering(self.open(argv, title), title)
    }

    /// A busy machine can delay an app's first answer past a call's 3 s.
    pub(crate) fn answering(&self, app: App, title: &str) -> App {
        until("the app to answer", || {
            let reply = self.aipm.begin("ui_find", json!({"title_contains": title})).reply();
            !reply.is_error && reply.body["truncated"] != true
        });
        app
    }

    pub(crate) fn script(&self, script: &str, title: &str, options: &[&str]) -> App {
        self.launch(&[&[PYTHON, &app(script), title], options].concat(), title)
    }

    /// Runs Python that opens a window titled `Probe`, and reports with `say(event, value)`.
    pub(crate) fn program(&self, variables: &[&str], source: &str) -> App {
        let say = "import json\ndef say(event, value): \
                   print(json.dumps(dict(event=event, value=value)), flush=True)";
        let source = format!("{say}{source}");
        self.launch(&[&["env"], variables, &[PYTHON, "-c", &source]].concat(), "Probe")
    }

    pub(crate) fn form(&self) -> App {
        self.script("form.py", "Form", &[])
    }

    pub(crate) fn chromium(&self, rows: u32) -> App {
        self.answering(self.open_page(rows), "Page")
    }

    /// A Chromium that has not been read yet.
    pub(crate) fn open_page(&self, rows: u32) -> App {
        self.open_chromium(&format!("{}#{rows}", app("page.html")), "Page", &[])
    }

    /// A terminal titled `Build` that shows what the test prints to it.
    pub(crate) fn terminal(&self) -> Terminal {
        let output = self.write("output", "");
        let argv = ["xfce4-terminal", "--disable-server", "-T", "Build", "-x", "tail", "-fn+1"];
        let app = self.launch(&[&argv[..], &[output.to_str().unwrap()]].concat(), "Build");
        Terminal { app, output: File::options().append(true).open(output).unwrap() }
    }

    /// Turns actions on for these apps and no others, as the person would by hand.
    pub(crate) fn allow(&self, apps: &[&App]) {
        self.allow_named(apps.iter().map(|app| self.name_of(app)));
    }

    pub(crate) fn name_of(&self, app: &App) -> String {
        let program = fs::read_link(format!("/proc/{}/exe", app.pid())).unwrap();
        program.file_name().unwrap().to_str().unwrap().to_owned()
    }

    /// The elements that a program shows, by its own account and behind the engine's back.
    pub(crate) fn shown_by(&self, program: &str) -> Vec<Value> {
        let listed = self.try_run(&[PYTHON, &app("person.py"), program]).unwrap_or_default();
        serde_json::from_str(&listed).unwrap_or_default()
    }

    /// Another window, which takes the focus.
    pub(crate) fn bystander(&self) -> App {
        let app =
            self.open(&["xterm", "-T", "Other", "-geometry", "20x3+0+0", "-e", "cat"], "Other");
        self.raise(&app);
        app
    }

    /// Gives a window the focus behind the engine's back.
    pub(crate) fn raise(&self, app: &App) {
        if self.has_portals() {
            return self.activate(app.window);
        }
        self.run(&["xdotool", "windowactivate", "--sync", &app.window.to_string()]);
    }
}

pub(crate) struct Terminal {
    pub(crate) app: App,
    output: File,
}

impl Terminal {
    pub(crate) fn print(&self, text: &str) {
        (&self.output).write_all(text.as_bytes()).unwrap();
    }
}

/// Waits until an app's latest report of this name has this value.
#[track_caller]
pub(crate) fn has_reported(app: &App, event: &str, value: impl Into<Value>) {
    let value = value.into();
    let latest = || reports(app, event).pop().map(|mut it| it["value"].take());
    until(&format!("{event} to be {value}"), || latest().as_ref() == Some(&value));
}

/// The app's own accessibility sockets: the one that listens, and one for each connection.
pub(crate) fn private_sockets(app: &App) -> BTreeSet<String> {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", app.pid())).unwrap();
    let held: Vec<_> = descriptors.filter_map(|it| fs::read_link(it.ok()?.path()).ok()).collect();
    let sockets = fs::read_to_string("/proc/net/unix").unwrap();
    sockets
        .lines()
        .filter(|line| line.contains("/at-spi2-"))
        .filter_map(|line| Some(format!("socket:[{}]", line.split_whitespace().nth(6)?)))
        .filter(|socket| held.contains(&socket.into()))
        .collect()
}

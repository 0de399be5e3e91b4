//! The desktop with a server on it, and the apps that the tests look at.

#![allow(unsafe_code, reason = "effects are checked with the system's own calls")]

#[allow(dead_code, reason = "the other suite uses more of it")]
#[path = "../shared/calls.rs"]
mod calls;

use std::ops::Deref;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use e2e::{Desktop, Mcp, Process, Value, eventually, json, until};
use windows::Win32::Foundation::{HWND, RECT};
use windows::Win32::System::Threading::CREATE_NO_WINDOW;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::HSTRING;

pub(crate) use self::calls::*;

pub(crate) struct Scene {
    pub(crate) aipm: Mcp,
    pub(crate) desktop: Desktop,
}

pub(crate) struct App {
    pub(crate) window: u64,
    pub(crate) process: Process,
}

impl Deref for Scene {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

/// `scripts/windows-python` installs it.
pub(crate) fn python() -> PathBuf {
    let installed = || e2e::workspace().join("target/windows-python/python.exe");
    std::path::absolute(env::var_os("E2E_PYTHON").map_or_else(installed, PathBuf::from)).unwrap()
}

/// The same script installs it for Wine, whose own does nothing.
pub(crate) fn powershell() -> PathBuf {
    let systems = || {
        Path::new(&env::var("SYSTEMROOT").unwrap())
            .join(r"System32\WindowsPowerShell\v1.0\powershell.exe")
    };
    Some(python().with_file_name(r"powershell\pwsh.exe"))
        .filter(|it| it.exists())
        .unwrap_or_else(systems)
}

impl Scene {
    pub(crate) fn new() -> Self {
        Self::on(Desktop::windows())
    }

    pub(crate) fn on(mut desktop: Desktop) -> Self {
        desktop.set("PYTHONUTF8", "1");
        Self { aipm: desktop.aipm(), desktop }
    }

    /// The form of classic controls, past its probing. Actions are allowed in it.
    pub(crate) fn classic(&self) -> App {
        let app = self.script("controls/classic.py", &[], "Controls");
        self.allow_named(["python"]);
        self.click(&app, "Begin");
        reported(&app, "Begin");
        app
    }

    pub(crate) fn script(&self, script: &str, options: &[&str], title: &str) -> App {
        self.script_in(&python(), script, options, title)
    }

    /// The classic form, in a program with this name.
    pub(crate) fn classic_as(&self, program: &str, title: &str, class: &str) -> App {
        let copy = self.path(program).with_extension("exe");
        fs::copy(python(), &copy).unwrap();
        self.script_in(&copy, "controls/classic.py", &[title, class], title)
    }

    fn script_in(&self, program: &Path, script: &str, options: &[&str], title: &str) -> App {
        let home = python().parent().unwrap().to_owned();
        let path = env::join_paths([home.clone(), env::var_os("SYSTEMROOT").unwrap().into()]);
        let mut command = self.command(program);
        command.arg(std::path::absolute(e2e::app(script)).unwrap()).args(options);
        let process = self.start(command.env("PYTHONHOME", home).env("PATH", path.unwrap()));
        App { window: self.window(title), process }
    }

    /// Actions are allowed in it.
    pub(crate) fn powershell(&self, script: &Path, title: &str) -> App {
        let mut command = self.command(powershell());
        command.args(["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]);
        // It runs nothing without a console.
        command.arg(std::path::absolute(script).unwrap()).creation_flags(CREATE_NO_WINDOW.0);
        let process = self.start(&mut command);
        self.allow_named(["pwsh", "powershell"]);
        let app = App { window: self.window(title), process };
        self.shows(&app, "Agree");
        app
    }

    pub(crate) fn notepad(&self, name: &str, text: &str) -> App {
        let file = self.write(name, text);
        let process = self.start(self.command("notepad").arg(file));
        App { window: self.window(&format!("{name} - Notepad")), process }
    }

    /// Waits for the window with exactly this title to show, by the system's own account.
    #[track_caller]
    pub(crate) fn window(&self, title: &str) -> u64 {
        // SAFETY: plain values.
        let shown = || unsafe {
            let window = FindWindowW(None, &HSTRING::from(title)).ok()?;
            IsWindowVisible(window).as_bool().then_some(window.0 as u64)
        };
        eventually(title, shown)
    }

    pub(crate) fn focus(&self, app: &App) {
        self.call("focus_window", app, json!({}));
        until("the window to be in front", || app.is_in_front());
    }

    pub(crate) fn listed(&self) -> Vec<Value> {
        self.aipm.call("list_windows", json!({}))["windows"].as_array().unwrap().clone()
    }

    pub(crate) fn listing_of(&self, app: &App) -> Option<Value> {
        self.listed().into_iter().find(|it| it["hwnd"] == app.window)
    }
}

impl App {
    pub(crate) fn handle(&self) -> HWND {
        HWND(self.window as _)
    }

    pub(crate) fn is_in_front(&self) -> bool {
        // SAFETY: it takes nothing.
        self.handle() == unsafe { GetForegroundWindow() }
    }

    pub(crate) fn has_style(&self, style: WINDOW_STYLE) -> bool {
        self.info().dwStyle.contains(style)
    }

    /// Its client area.
    pub(crate) fn rect(&self) -> Value {
        let RECT { left, top, right, bottom } = self.info().rcClient;
        json!({"x": left, "y": top, "w": right - left, "h": bottom - top})
    }

    fn info(&self) -> WINDOWINFO {
        let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
        // SAFETY: it writes only to `info`, whose size it is told.
        unsafe { GetWindowInfo(self.handle(), &mut info) }.unwrap();
        info
    }
}

//! Starts the real apps and toolkits, each with a new profile and no way to the network.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, thread};

use e2e::{App, app, json, until};

use crate::scene::{PYTHON, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Toolkit {
    Gtk3,
    /// Debian's GTK 4.8.
    OldGtk4,
    /// GTK 4.22.
    Gtk4,
    Qt5,
    Qt6,
    Chromium,
    Firefox,
}

impl Toolkit {
    /// The Python that has this toolkit.
    pub(crate) fn python(self) -> String {
        let home = env::var("HOME").unwrap();
        let installed = |name| {
            let test = thread::current().name().unwrap().to_owned();
            assert!(test.contains("newest_"), "scripts/test knows such tests by `newest_`: {test}");
            format!("{home}/.cache/aipm-test-toolkits/{name}/bin/python")
        };
        match self {
            Self::Gtk4 => installed("gtk4"),
            Self::Qt6 => installed("qt6"),
            _ => PYTHON.to_owned(),
        }
    }
}

impl Scene {
    /// The form of tests/apps/controls, titled `Controls`, which the toolkit itself draws at `scale`.
    pub(crate) fn controls(&self, toolkit: Toolkit, scale: f64) -> App {
        let (script, module) = match toolkit {
            Toolkit::Gtk3 => ("gtk3.py", ""),
            Toolkit::OldGtk4 | Toolkit::Gtk4 => ("gtk4.py", ""),
            Toolkit::Qt5 => ("qt.py", "PyQt5"),
            Toolkit::Qt6 => ("qt.py", if self.has_portals() { "PyQt6" } else { "PySide6" }),
            Toolkit::Chromium | Toolkit::Firefox => {
                return self.browse(toolkit, &app("controls/page.html"), "Controls", scale);
            }
        };
        let scales = [format!("GDK_SCALE={scale}"), format!("QT_SCALE_FACTOR={scale}")];
        // Debian 13's own toolkits are recent.
        let python = if self.has_portals() { PYTHON.to_owned() } else { toolkit.python() };
        let script = app(&format!("controls/{script}"));
        self.launch(&["env", &scales[0], &scales[1], &python, &script, module], "Controls")
    }

    /// Shows `html` in a page titled `Probe`, whose scripts report with `say(event, value)`.
    pub(crate) fn page(&self, browser: Toolkit, html: &str) -> App {
        let head = "<!doctype html><meta charset=utf-8><title>Probe</title>";
        let html = format!("{head}<script src='{}'></script>{html}", app("report.js"));
        let file = self.new_folder().join("page.html");
        fs::write(&file, html).unwrap();
        self.browse(browser, file.to_str().unwrap(), "Probe", 1.0)
    }

    /// Opens a file or a URL.
    pub(crate) fn browse(&self, browser: Toolkit, file: &str, title: &str, scale: f64) -> App {
        let app = match browser {
            Toolkit::Firefox => self.open_firefox(&[file], title, scale),
            _ => {
                let scale = (scale != 1.0).then(|| format!("--force-device-scale-factor={scale}"));
                let flags = ["--window-size=700,480"].into_iter().chain(scale.as_deref());
                self.open_chromium(file, title, &flags.collect::<Vec<_>>())
            }
        };
        self.answering(app, title)
    }

    /// An app window, as Electron apps have, that has not been read yet.
    pub(crate) fn open_chromium(&self, file: &str, title: &str, more: &[&str]) -> App {
        let flags = "chromium --disable-gpu --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --test-type --password-store=basic \
                     --enable-logging=stderr";
        let profile = format!("--user-data-dir={}", self.new_folder().display());
        let page = format!("--app={}{file}", if file.starts_with('/') { "file://" } else { "" });
        let mut argv: Vec<_> = flags.split_whitespace().chain([&*profile, &*page]).collect();
        // Its sandbox works neither for root nor in a chroot.
        argv.extend(
            (rustix::process::geteuid().is_root() || self.has_portals()).then_some("--no-sandbox"),
        );
        argv.extend((self.is_sway() || self.has_portals()).then_some("--ozone-platform=wayland"));
        self.open(&[&argv, more].concat(), title)
    }

    /// A Firefox with a tab for each file, that has not been read yet.
    pub(crate) fn open_firefox(&self, files: &[&str], title: &str, scale: f64) -> App {
        let preferences = json!({
            "network.proxy.type": 1,
            "network.proxy.http": "127.0.0.1",
            "network.proxy.http_port": *DEAD_PROXY,
            "network.proxy.ssl": "127.0.0.1",
            "network.proxy.ssl_port": *DEAD_PROXY,
            "network.proxy.allow_bypass": false,
            "network.proxy.failover_direct": false,
            "network.dns.disabled": true,
            "network.captive-portal-service.enabled": false,
            "network.connectivity-service.enabled": false,
            "browser.aboutwelcome.enabled": false,
            "browser.dom.window.dump.enabled": true,
            "datareporting.policy.dataSubmissionEnabled": false,
            "termsofuse.bypassNotification": true,
            // Spares the processor.
            "dom.ipc.processPrelaunch.enabled": false,
            "browser.newtab.preload": false,
            // A whole scale comes from GTK, as on a real desktop.
            "layout.css.devPixelsPerPx": if scale.fract() == 0.0 { -1.0 } else { scale }.to_string(),
        });
        let preferences = preferences.as_object().unwrap().iter();
        let lines = preferences.map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
        let profile = self.new_folder();
        fs::write(profile.join("user.js"), lines.collect::<String>()).unwrap();

        let whole_scale = format!("GDK_SCALE={}", scale.floor());
        let program = ["env", &whole_scale, "GNOME_ACCESSIBILITY=1", "firefox-esr", "--no-remote"];
        let flags = ["--width", "700", "--height", "480", "--profile", profile.to_str().unwrap()];
        self.open(&[&program[..], &flags, files].concat(), title)
    }

    /// LibreOffice with a file, or with `--calc` or `--writer`. Its owner is `soffice.bin`.
    pub(crate) fn office(&self, what: &str, title: &str) -> App {
        let setting = |path, name, value| {
            format!(
                r#"<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>"#
            )
        };
        let no_greetings = [
            setting("Office.Common/Misc", "ShowTipOfTheDay", "false"),
            setting("Setup/Product", "ooSetupLastVersion", "99.0"),
        ];
        self.write(
            "home/.config/libreoffice/4/user/registrymodifications.xcu",
            format!(
                r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>"#,
                no_greetings.concat()
            ),
        );
        let program = ["env", "SAL_USE_VCLPLUGIN=gtk3", "soffice", "--norestore", "--nologo"];
        let app = self.open(&[&program[..], &[what]].concat(), title);
        // Not `answering`: a search of a sheet is always cut.
        until("LibreOffice to answer", || {
            !self.aipm.begin("ui_find", json!({"hwnd": app.window})).reply().is_error
        });
        app
    }

    pub(crate) fn thunar(&self, folder: &Path) -> App {
        let title = folder.file_name().unwrap().to_str().unwrap();
        self.launch(&["thunar", folder.to_str().unwrap()], title)
    }

    pub(crate) fn keepassxc(&self, arguments: &[&str]) -> App {
        let settings = "[General]\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\n";
        self.write("home/.config/keepassxc/keepassxc.ini", settings);
        self.open(&[&["keepassxc"], arguments].concat(), "KeePassXC")
    }

    fn new_folder(&self) -> PathBuf {
        tempfile::tempdir_in(self.path("tmp")).unwrap().keep()
    }
}

/// The port of a proxy that hangs up on everyone.
static DEAD_PROXY: LazyLock<u16> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().for_each(drop));
    port
});

//! The apps that are measured, each given time to finish starting.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use e2e::{App, Desktop};

pub(crate) const BASELINE_DATA_DIR: &str = "aipm-baseline";

/// A desktop on which actions are allowed in the workbench and in Chromium.
pub(crate) fn desktop() -> Desktop {
    let desktop = Desktop::x11();
    let python = std::fs::canonicalize("/usr/bin/python3").expect("Python is installed");
    let python = python.file_name().expect("it is a file").display();
    let actions = format!("actions = on\nallow = {python}, chromium");
    for data_dir in ["aipm", BASELINE_DATA_DIR] {
        desktop.write(&format!("{data_dir}/actions.cfg"), &actions);
    }
    desktop
}

fn settled(app: App, seconds: u64) -> App {
    sleep(Duration::from_secs(seconds));
    app
}

pub(crate) fn workbench(desktop: &Desktop, arguments: &[&str], title: &str) -> App {
    let script = e2e::app("workbench.py");
    settled(desktop.open(&[&["/usr/bin/python3", &script], arguments].concat(), title), 1)
}

pub(crate) fn widget_factory(desktop: &Desktop) -> App {
    settled(desktop.open(&["gtk3-widget-factory"], "widget-factory"), 2)
}

/// A terminal that runs `script` and then stays open.
pub(crate) fn terminal(desktop: &Desktop, script: &str) -> App {
    let script = format!("{script}\nsleep infinity");
    let argv = ["xfce4-terminal", "--disable-server", "-T", "console", "-x", "bash", "-c", &script];
    settled(desktop.open(&argv, "console"), 1)
}

pub(crate) fn five_windows(desktop: &Desktop) -> [App; 2] {
    [workbench(desktop, &["windows", "4"], "window 3."), terminal(desktop, "")]
}

pub(crate) fn terminal_with_log(desktop: &Desktop) -> App {
    terminal(desktop, "seq -f 'line %g of the log' 200")
}

/// Chromium with a table of `rows` rows, and below it a button whose name counts its clicks.
pub(crate) fn chromium(desktop: &Desktop, rows: usize) -> App {
    let row = |n| format!("<tr><td>Item {n}<td>{n} EUR<td><button>Open {n}</button>");
    let page = format!(
        "<table>{}</table>\
         <button onclick=\"document.title = this.textContent = 'Needle ' + ++clicks\">Needle 0</button>\
         <script>let clicks = 0; document.title = 'Needle 0'</script>",
        (0..rows).map(row).collect::<String>()
    );
    browse(desktop, &desktop.write("page.html", page), "Needle 0", &[]).0
}

/// Also gives the folder of the browser's profile.
pub(crate) fn browse(desktop: &Desktop, page: &Path, title: &str, flags: &[&str]) -> (App, String) {
    let (page, folder) = (page.display().to_string(), desktop.run(&["mktemp", "--directory"]));
    let mut argv =
        vec!["env", "ACCESSIBILITY_ENABLED=1", "chromium", "--force-renderer-accessibility"];
    argv.extend(["--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    argv.extend(["--disable-component-update", "--disable-sync"]);
    argv.extend((desktop.run(&["id", "-u"]) == "0").then_some("--no-sandbox"));
    let profile = format!("--user-data-dir={folder}");
    (settled(desktop.open(&[&argv[..], flags, &[&profile, &page]].concat(), title), 5), folder)
}

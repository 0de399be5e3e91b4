//! The same work timed on our server and on each peer.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{App, Desktop, Mcp, Sandbox, Value, json};

use crate::apps;
use crate::peers::{Contender, best_peer, compare, time_call, time_call_and_app};

/// Rows that give Chromium 1,747 nodes.
pub(crate) const PAGE_ROWS: usize = 215;

const PEERS: &[Contender] = &Contender::PEERS;

pub(crate) fn time_list_windows(desktop: &Desktop, contender: Contender) -> Duration {
    let server = contender.start(desktop);
    median(21, || time_call(&server, contender.windows(), "window 3.").0)
}

pub(crate) fn list_windows() {
    let desktop = apps::desktop();
    let _windows = apps::five_windows(&desktop);
    compare("list five windows", (5.0, PEERS), 5, |who| time_list_windows(&desktop, who));
}

pub(crate) fn time_tree(server: &Mcp, contender: Contender, app: &App) -> (Duration, String) {
    time_call(server, contender.tree(app), "togglebutton")
}

pub(crate) fn tree() {
    let desktop = apps::desktop();
    let mut answers = Vec::new();
    compare("whole tree of `gtk3-widget-factory`, first read", (10.0, PEERS), 5, |contender| {
        let app = apps::widget_factory(&desktop);
        let (time, answer) = time_tree(&contender.start(&desktop), contender, &app);
        answers.push((contender, answer));
        time
    });

    print_app_cpu(|| {
        let app = apps::widget_factory(&desktop);
        let server = Contender::Ours.start(&desktop);
        time_call_and_app(&app, &server, Contender::Ours.tree(&app), "togglebutton")
    });

    let answer =
        |contender| answers.iter().find(|(whose, _)| *whose == contender).map_or("", |(_, it)| it);
    let ours = answer(Contender::Ours);
    let xa11y: Value = answer(Contender::Xa11y).parse().expect("xa11y answers in JSON");
    let mut lost = controls_on_screen(&xa11y["tree"]);
    assert!(lost.len() > 20, "xa11y found only {lost:?}");
    lost.retain(|name| !ours.contains(name.trim()));
    assert!(lost.is_empty() && ours.contains(r#""truncated":false"#), "lost {lost:?}: {ours}");

    let (peer, theirs) = best_peer(|peer| answer(peer).len());
    Row::new("that tree as an outline", format!("{} bytes", ours.len()))
        .beside(format!("{peer} {theirs} bytes"), theirs as f64 / ours.len() as f64)
        .target("2×", theirs >= 2 * ours.len());
}

/// Repeats a read that gives its time and the app's CPU time, and prints the median pair.
fn print_app_cpu(read: impl FnMut() -> (Duration, Duration)) {
    let (whole, in_app) = median(5, read);
    Row::new(
        "CPU time that the app spends answering that read",
        format!("{} of {}", show(in_app), show(whole)),
    )
    .print();
}

/// The names of the controls in xa11y's tree, but for those in closed menus, which have no place.
fn controls_on_screen(node: &Value) -> Vec<&str> {
    let is_control = node["actions"].is_array() && node["role"] != "window";
    let is_placed = node["bounds"]["x"].as_i64() >= Some(0) && node["states"]["visible"] == true;
    let below = node["children"].as_array().into_iter().flatten().flat_map(controls_on_screen);
    node["name"].as_str().filter(|_| is_control && is_placed).into_iter().chain(below).collect()
}

pub(crate) fn time_find(server: &Mcp, contender: Contender, app: &App) -> Duration {
    time_call(server, contender.find_button(app, "Needle"), "Needle 0").0
}

pub(crate) fn find() {
    let desktop = apps::desktop();
    let what = "find one button among 1,747 Chromium nodes, first read";
    compare(what, (15.0, PEERS), 5, |contender| {
        let app = apps::chromium(&desktop, PAGE_ROWS);
        time_find(&contender.start(&desktop), contender, &app)
    });
    print_app_cpu(|| {
        let app = apps::chromium(&desktop, PAGE_ROWS);
        let find = Contender::Ours.find_button(&app, "Needle");
        time_call_and_app(&app, &Contender::Ours.start(&desktop), find, "Needle 0")
    });

    let app = apps::chromium(&desktop, PAGE_ROWS);
    compare("the same, later", (100.0, PEERS), 1, |contender| {
        let server = contender.start(&desktop);
        let runs = if contender == Contender::Ours { 51 } else { 3 };
        median(runs, || time_find(&server, contender, &app))
    });

    let (server, mut clicks) = (Contender::Ours.start(&desktop), 0);
    let after_change = median(11, || {
        // The browser's tab has the same name.
        let click = json!({ "hwnd": app.window, "intent": "click", "name_contains": "Needle", "role": "Button" });
        time_call(&server, ("ui_act", click), "");
        clicks += 1;
        let name = format!("Needle {clicks}");
        desktop.window(&name);
        // Chromium itself holds changes back from accessibility for up to 350 ms.
        sleep(Duration::from_millis(500));
        time_call(&server, Contender::Ours.find_button(&app, "Needle"), &name).0
    });
    Row::new("the same, after the button was renamed", show(after_change))
        .target("never stale", true);

    // The page that is open at the first read is in the app's bulk list, and no later one is.
    let after_reload = |contender: Contender| {
        desktop.run(&["xdotool", "key", "F5"]);
        sleep(Duration::from_secs(2));
        let find = contender.find_button(&app, "Needle");
        time_call_and_app(&app, &contender.start(&desktop), find, "Needle 0")
    };
    compare("the same, first read after a reload", (15.0, PEERS), 3, |contender| {
        after_reload(contender).0
    });
    print_app_cpu(|| after_reload(Contender::Ours));
}

const LAST_LINE: &str = "line 200 of the log";

pub(crate) fn time_terminal_text(desktop: &Desktop, contender: Contender, app: &App) -> Duration {
    let call = match contender {
        Contender::Xa11y => {
            ("find", json!({ "pid": app.pid(), "selector": "terminal", "limit": 1 }))
        }
        _ => ("read_window", json!({ "hwnd": app.window })),
    };
    let server = contender.start(desktop);
    median(21, || time_call(&server, call.clone(), LAST_LINE).0)
}

pub(crate) fn terminal() {
    let desktop = apps::desktop();
    let app = apps::terminal_with_log(&desktop);
    // cua-driver gives no terminal text.
    compare("terminal text", (10.0, &[Contender::Xa11y]), 5, |contender| {
        time_terminal_text(&desktop, contender, &app)
    });
    let server = Contender::Ours.start(&desktop);
    print_app_cpu(|| {
        time_call_and_app(&app, &server, ("read_window", json!({ "hwnd": app.window })), LAST_LINE)
    });
}

pub(crate) fn time_click(desktop: &Desktop, contender: Contender) -> Duration {
    let app = apps::workbench(desktop, &["counter"], "counter 0");
    let _in_front = apps::terminal(desktop, "");
    let (server, mut clicks) = (contender.start(desktop), 0);
    median(21, || {
        let (time, _) = time_call(&server, contender.click(&server, &app, "Count"), "");
        clicks += 1;
        desktop.window(&format!("counter {clicks}"));
        time
    })
}

pub(crate) fn click() {
    let desktop = apps::desktop();
    compare("click in a background window", (5.0, PEERS), 3, |who| time_click(&desktop, who));
}

/// Starts `count` idle processes, and one called `the-needle`. They end with the sandbox.
pub(crate) fn spawn_idle_processes(sandbox: &Sandbox, count: usize) -> e2e::Process {
    let script = format!(
        "cp /bin/sleep the-needle; ./the-needle infinity &
         for _ in $(seq {count}); do sleep infinity & done; echo ready; wait"
    );
    let shell = sandbox.spawn(&["sh", "-c", &script]);
    e2e::until("the processes", || shell.output().contains("ready"));
    sleep(Duration::from_secs(2));
    shell
}

pub(crate) fn time_check_process(server: &Mcp) -> Duration {
    let call = || ("check_process", json!({ "name_contains": "the-needle" }));
    median(31, || time_call(server, call(), r#""running":true,"matches":1,"#).0)
}

pub(crate) fn processes() {
    let sandbox = Sandbox::new();
    let _processes = spawn_idle_processes(&sandbox, 2000);
    let ours = time_check_process(&sandbox.aipm());
    let pgrep = median(31, || timed(|| sandbox.run(&["pgrep", "the-needle"])).0);
    Row::compare("`check_process` among 2,000 processes", ours, ("pgrep", pgrep), 1.0);
}

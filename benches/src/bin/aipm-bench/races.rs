//! The same question put to us and to each peer.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{Sandbox, Value, json};

use crate::apps;
use crate::peers::{Racer, ask, ask_of, best, race};

/// Rows that give Chromium 1,747 nodes.
pub(crate) const PAGE_ROWS: usize = 215;

const PEERS: &[Racer] = &Racer::PEERS;

pub(crate) fn list_windows() {
    let desktop = apps::desktop();
    let _windows = apps::workbench(&desktop, &["windows", "4"], "window 3.");
    let _terminal = apps::terminal(&desktop, "");
    race("list five windows", (5.0, PEERS), 5, |racer| {
        let server = racer.start(&desktop);
        median(21, || ask(&server, racer.windows(), "window 3.").0)
    });
}

pub(crate) fn tree() {
    let desktop = apps::desktop();
    let mut answers = Vec::new();
    race("whole tree of `gtk3-widget-factory`, first read", (10.0, PEERS), 5, |racer| {
        let app = apps::widget_factory(&desktop);
        let (time, answer) = ask(&racer.start(&desktop), racer.tree(&app), "togglebutton");
        answers.push((racer, answer));
        time
    });

    apps_share(|| {
        let app = apps::widget_factory(&desktop);
        ask_of(&app, &Racer::Ours.start(&desktop), Racer::Ours.tree(&app), "togglebutton")
    });

    let answer = |racer| answers.iter().find(|(whose, _)| *whose == racer).map_or("", |(_, it)| it);
    let ours = answer(Racer::Ours);
    let xa11y: Value = answer(Racer::Xa11y).parse().expect("xa11y answers in JSON");
    let mut lost = controls_on_screen(&xa11y["tree"]);
    assert!(lost.len() > 20, "xa11y found only {lost:?}");
    lost.retain(|name| !ours.contains(name.trim()));
    assert!(lost.is_empty() && ours.contains(r#""truncated":false"#), "lost {lost:?}: {ours}");

    let (peer, theirs) = best(|peer| answer(peer).len());
    Row::new("that tree as an outline", format!("{} bytes", ours.len()))
        .beside(format!("{peer} {theirs} bytes"), theirs as f64 / ours.len() as f64)
        .target("2×", theirs >= 2 * ours.len());
}

/// Repeats a read that gives its time and the app's CPU time, and prints the median pair.
fn apps_share(read: impl FnMut() -> (Duration, Duration)) {
    let (whole, in_app) = median(5, read);
    Row::new(
        "another such read: the app's own CPU",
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

pub(crate) fn find() {
    let desktop = apps::desktop();
    race("find one button among 1,747 Chromium nodes, first read", (15.0, PEERS), 5, |racer| {
        let app = apps::chromium(&desktop, PAGE_ROWS);
        ask(&racer.start(&desktop), racer.find_button(&app, "Needle"), "Needle 0").0
    });
    apps_share(|| {
        let app = apps::chromium(&desktop, PAGE_ROWS);
        let find = Racer::Ours.find_button(&app, "Needle");
        ask_of(&app, &Racer::Ours.start(&desktop), find, "Needle 0")
    });

    let app = apps::chromium(&desktop, PAGE_ROWS);
    race("the same, later", (100.0, PEERS), 1, |racer| {
        let server = racer.start(&desktop);
        let runs = if racer == Racer::Ours { 51 } else { 3 };
        median(runs, || ask(&server, racer.find_button(&app, "Needle"), "Needle 0").0)
    });

    let (server, mut clicks) = (Racer::Ours.start(&desktop), 0);
    let after_change = median(11, || {
        // The browser's tab has the same name.
        let click = json!({ "hwnd": app.window, "intent": "click", "name_contains": "Needle", "role": "Button" });
        ask(&server, ("ui_act", click), "");
        clicks += 1;
        let name = format!("Needle {clicks}");
        desktop.window(&name);
        // Chromium itself holds changes back from accessibility for up to 350 ms.
        sleep(Duration::from_millis(500));
        ask(&server, Racer::Ours.find_button(&app, "Needle"), &name).0
    });
    Row::new("the same, after the button was renamed", show(after_change))
        .target("never stale", true);

    // The page that is open at the first read is in the app's bulk list, and no later one is.
    let after_reload = |racer: Racer| {
        desktop.run(&["xdotool", "key", "F5"]);
        sleep(Duration::from_secs(2));
        ask_of(&app, &racer.start(&desktop), racer.find_button(&app, "Needle"), "Needle 0")
    };
    race("the same, first read after a reload", (15.0, PEERS), 3, |racer| after_reload(racer).0);
    apps_share(|| after_reload(Racer::Ours));
}

pub(crate) fn terminal() {
    let desktop = apps::desktop();
    let app = apps::terminal(&desktop, "seq -f 'line %g of the log' 200");
    // cua-driver gives no terminal text.
    race("terminal text", (10.0, &[Racer::Xa11y]), 5, |racer| {
        let question = match racer {
            Racer::Ours => ("read_window", json!({ "hwnd": app.window })),
            _ => ("find", json!({ "pid": app.pid(), "selector": "terminal", "limit": 1 })),
        };
        let server = racer.start(&desktop);
        median(21, || ask(&server, question.clone(), "line 200 of the log").0)
    });
    let server = Racer::Ours.start(&desktop);
    apps_share(|| {
        ask_of(&app, &server, ("read_window", json!({ "hwnd": app.window })), "line 200 of the log")
    });
}

pub(crate) fn click() {
    let desktop = apps::desktop();
    race("click in a background window", (5.0, PEERS), 3, |racer| {
        let app = apps::workbench(&desktop, &["counter"], "counter 0");
        let _in_front = apps::terminal(&desktop, "");
        let (server, mut clicks) = (racer.start(&desktop), 0);
        median(21, || {
            let (time, _) = ask(&server, racer.click(&server, &app, "Count"), "");
            clicks += 1;
            desktop.window(&format!("counter {clicks}"));
            time
        })
    });
}

/// Starts `count` idle processes, and one called `the-needle`. They end with the sandbox.
pub(crate) fn crowd(sandbox: &Sandbox, count: usize) -> e2e::Process {
    let script = format!(
        "cp /bin/sleep the-needle; ./the-needle infinity &
         for _ in $(seq {count}); do sleep infinity & done; echo ready; wait"
    );
    let shell = sandbox.spawn(&["sh", "-c", &script]);
    e2e::until("the processes", || shell.output().contains("ready"));
    sleep(Duration::from_secs(2));
    shell
}

pub(crate) fn check_process(sandbox: &Sandbox) -> Duration {
    let server = sandbox.aipm();
    let question = || ("check_process", json!({ "name_contains": "the-needle" }));
    median(31, || ask(&server, question(), r#""running":true,"matches":1,"#).0)
}

pub(crate) fn processes() {
    let sandbox = Sandbox::new();
    let _crowd = crowd(&sandbox, 2000);
    let ours = check_process(&sandbox);
    let pgrep = median(31, || timed(|| sandbox.run(&["pgrep", "the-needle"])).0);
    Row::race("`check_process` among 2,000 processes", ours, ("pgrep", pgrep), 1.0);
}

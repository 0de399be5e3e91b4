//! Each cost again at ten times the size.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{App, Desktop, Sandbox, json};

use crate::peers::{Contender, time_call, time_call_and_app};
use crate::{apps, comparisons};

fn at_ten_times(what: &str, usual: usize, measure: impl Fn(usize) -> Duration) {
    print_growth(what, usual, [usual, 10 * usual].map(measure));
}

fn print_growth(what: &str, usual: usize, times @ [small, large]: [Duration; 2]) {
    growth(what, usual, times).target("grows at most 10×", large <= 10 * small);
}

fn growth(what: &str, usual: usize, [small, large]: [Duration; 2]) -> Row {
    Row::new(format!("{what}: {}", 10 * usual), show(large))
        .beside(format!("{} at {usual}", show(small)), large.div_duration_f64(small))
}

/// `open` starts an app of a size, and names its last button.
fn first_find(what: &str, usual: usize, open: fn(&Desktop, usize) -> (App, String)) {
    let desktop = apps::desktop();
    let costs = [usual, 10 * usual].map(|size| {
        median(3, || {
            let (app, name) = open(&desktop, size);
            time_call_and_app(
                &app,
                &Contender::Ours.start(&desktop),
                Contender::Ours.find_button(&app, &name),
                &name,
            )
        })
    });
    print_growth(&format!("first find in {what}"), usual, costs.map(|(whole, _)| whole));
    growth(
        "CPU time that the app spends answering that find",
        usual,
        costs.map(|(_, in_app)| in_app),
    )
    .print();
}

pub(crate) fn all() {
    at_ten_times("list windows, by windows", 10, |count| {
        let (desktop, last) = (apps::desktop(), format!("window {}.", count - 1));
        let _app = apps::workbench(&desktop, &["windows", &count.to_string()], &last);
        sleep(Duration::from_secs(2));
        let server = desktop.aipm();
        median(31, || time_call(&server, Contender::Ours.windows(), &last).0)
    });
    first_find("GTK, by buttons", 250, |desktop, count| {
        let app = apps::workbench(desktop, &["buttons", &count.to_string()], "buttons");
        (app, format!("B{}.", count - 1))
    });
    first_find("Chromium, by table rows", comparisons::PAGE_ROWS, |desktop, rows| {
        (apps::chromium(desktop, rows), "Needle 0".to_owned())
    });
    at_ten_times("terminal text, by lines printed", 200, |lines| {
        let desktop = apps::desktop();
        let app = apps::terminal(&desktop, &format!("seq -f 'line %g.' {lines}"));
        let (server, last) = (desktop.aipm(), format!("line {lines}."));
        median(31, || time_call(&server, ("read_window", json!({ "hwnd": app.window })), &last).0)
    });
    at_ten_times("`check_process`, by processes", 200, |count| {
        let sandbox = Sandbox::new();
        let _processes = comparisons::spawn_idle_processes(&sandbox, count);
        comparisons::time_check_process(&sandbox.aipm())
    });
    at_ten_times("waking all waits on one file, by waits", 25, |count| {
        let sandbox = Sandbox::new();
        let server = sandbox.aipm();
        median(5, || {
            let name = fastrand::u64(..).to_string();
            let wait = |_| server.begin("wait_for", json!({ "file_exists": sandbox.path(&name) }));
            let waits: Vec<_> = (0..count).map(wait).collect();
            sleep(Duration::from_secs(1));
            let woken = || {
                sandbox.write(&name, "");
                assert!(waits.into_iter().all(|wait| wait.reply().ok()["satisfied"] == true));
            };
            timed(woken).0
        })
    });
}

//! Each cost again at ten times the size.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{Sandbox, json};

use crate::peers::{Racer, ask};
use crate::{apps, races};

fn tenfold(what: &str, usual: usize, measure: impl Fn(usize) -> Duration) {
    let (small, large) = (measure(usual), measure(10 * usual));
    let growth = large.div_duration_f64(small);
    Row::new(format!("{what}: {}", 10 * usual), show(large))
        .beside(format!("{} at {usual}", show(small)), growth)
        .target("grows at most 10×", growth <= 10.0);
}

pub(crate) fn all() {
    tenfold("list windows, by windows", 10, |count| {
        let (desktop, last) = (apps::desktop(), format!("window {}.", count - 1));
        let _app = apps::workbench(&desktop, &["windows", &count.to_string()], &last);
        sleep(Duration::from_secs(2));
        let server = desktop.aipm();
        median(31, || ask(&server, Racer::Ours.windows(), &last).0)
    });
    tenfold("first find in GTK, by buttons", 250, |count| {
        let (desktop, last) = (apps::desktop(), format!("B{}.", count - 1));
        median(3, || {
            let app = apps::workbench(&desktop, &["buttons", &count.to_string()], "buttons");
            ask(&Racer::Ours.start(&desktop), Racer::Ours.find_button(&app, &last), &last).0
        })
    });
    tenfold("first find in Chromium, by table rows", races::PAGE_ROWS, |rows| {
        let desktop = apps::desktop();
        median(3, || {
            let app = apps::chromium(&desktop, rows);
            ask(&Racer::Ours.start(&desktop), Racer::Ours.find_button(&app, "Needle"), "Needle 0").0
        })
    });
    tenfold("terminal text, by lines printed", 200, |lines| {
        let desktop = apps::desktop();
        let app = apps::terminal(&desktop, &format!("seq -f 'line %g.' {lines}"));
        let (server, last) = (desktop.aipm(), format!("line {lines}."));
        median(31, || ask(&server, ("read_window", json!({ "hwnd": app.window })), &last).0)
    });
    tenfold("`check_process`, by processes", 200, |count| {
        let sandbox = Sandbox::new();
        let _crowd = races::crowd(&sandbox, count);
        races::check_process(&sandbox)
    });
    tenfold("waking all waits on one file, by waits", 25, |count| {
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

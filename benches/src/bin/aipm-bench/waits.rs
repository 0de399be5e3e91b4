//! From something happening to the wait's reply.

use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{Mcp, Signal, Value, json};

use crate::apps;

fn woken_by(server: &Mcp, condition: Value, cause: impl FnOnce()) -> Duration {
    let waiting = server.begin("wait_for", condition);
    // An uneven pause, so that a wait that polls gets no lucky phase.
    sleep(Duration::from_millis(fastrand::u64(300..600)));
    assert!(!waiting.is_done(), "the wait ended early: {:?}", waiting.reply());
    let (time, reply) = timed(|| {
        cause();
        waiting.reply().ok()
    });
    assert_eq!(reply["satisfied"], true);
    time
}

pub(crate) fn latency() {
    let desktop = apps::desktop();
    let server = desktop.aipm();
    let report = |what: &str, time| {
        Row::new(format!("from {what} to the reply"), show(time))
            .target("under 20 ms", time < Duration::from_millis(20));
    };

    desktop.run(&["cp", "/bin/sleep", "slow-job"]);
    let ended = median(21, || {
        let mut job = desktop.start(desktop.command(desktop.path("slow-job")).arg("1000"));
        woken_by(&server, json!({ "process_ended": "slow-job" }), || job.signal(Signal::KILL))
    });
    report("a process ending", ended);

    let mut names = (0..).map(|n| format!("mark-{n}."));
    let appeared = median(21, || {
        let name = names.next().unwrap_or_default();
        woken_by(&server, json!({ "file_exists": desktop.path(&name) }), || {
            _ = desktop.write(&name, "")
        })
    });
    report("a file appearing", appeared);

    desktop.run(&["mkfifo", "lines"]);
    let app = apps::terminal(&desktop, "cat lines");
    let mut lines = std::fs::File::create(desktop.path("lines")).expect("the terminal reads it");
    let arrived = median(21, || {
        let line = names.next().unwrap_or_default();
        let print =
            || lines.write_all(format!("{line}\n").as_bytes()).expect("the terminal reads it");
        woken_by(&server, json!({ "hwnd": app.window, "text_contains": line }), print)
    });
    report("text sent to a terminal", arrived);
}

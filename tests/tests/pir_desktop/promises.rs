//! What the sensor promises the person at the screen. The fourth promise, that what cannot be seen
//! is never still, also has tests beside each way of not seeing.

use std::{fs, thread::sleep, time::Duration};

use e2e::{
    Canvas, Desktop, Pir, Value, assert_has, assert_says, binary, children, eventually, json, until,
};
use pir_core::Rect;

use crate::{WHITE, WINDOW, paint_pattern};

/// Every reply of a short session on the region `r`, as text, less its times and counts.
fn transcript(pir: &Pir) -> String {
    let calls = [
        ("sample", json!({ "name": "r" })),
        ("sample", json!({ "name": "r" })),
        ("wait_for_change", json!({ "name": "r", "timeout_ms": 100 })),
        ("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 })),
        ("list_regions", json!({})),
    ];
    let replies = calls.map(|(tool, arguments)| {
        let mut reply = pir.call(tool, arguments);
        let is_incidental =
            |key: &str| key.ends_with("_ms") || ["captured_at", "samples"].contains(&key);
        reply.as_object_mut().unwrap().retain(|key, _| !is_incidental(key));
        reply
    });
    Value::from(replies).to_string()
}

fn two_different_pictures_give_the_same_answers(desktop: Desktop) {
    let mut canvas = Canvas::open(&desktop, WINDOW);
    paint_pattern(&mut canvas);
    let mut session = |colour| {
        canvas.fill(Rect::new(100, 100, 200, 100), colour);
        let pir = Pir::with(&desktop, &[("RUST_LOG", "pir_core=trace,pir_mcp=trace")]);
        pir.define("r", WINDOW);
        (transcript(&pir), pir.0.stderr())
    };
    assert_eq!(session(0), session(WHITE));
}

fn no_file_is_written_and_the_display_is_left_alone_between_calls(desktop: Desktop) {
    let mut canvas = Canvas::open(&desktop, WINDOW);
    let mut strace = desktop.command("strace");
    strace
        .args(["-f", "-y", "-o", "trace", "-e", "trace=%file,%network,%desc"])
        .arg(binary("pir-mcp"));
    let pir = Pir(desktop.mcp(&mut strace));
    pir.call("define_window", json!({ "name": "r", "window": canvas.id() }));
    transcript(&pir);

    let trace = || fs::read_to_string(desktop.path("trace")).unwrap();
    let traffic = || {
        trace()
            .lines()
            .filter(|line| line.contains("sendmsg(") || line.contains("recvmsg("))
            .count()
    };
    let mut draw_for_a_while = || {
        let before = traffic();
        for colour in 0..20 {
            canvas.fill(Rect::new(0, 0, 400, 300), colour * 0x0a_0a_0a);
            sleep(Duration::from_millis(50));
        }
        traffic() - before
    };
    // The end of a wait is sent just after its reply, so the first quiet period may include it.
    assert!((0..3).any(|_| draw_for_a_while() == 0), "the display is used between calls");
    let wait = pir.begin("wait_for_change", json!({ "name": "r", "threshold": 1 }));
    until("the trace to show a wait's traffic", || draw_for_a_while() > 0);
    wait.cancel();

    let trace = trace();
    let writes =
        ["O_WRONLY", "O_RDWR", "O_CREAT", "O_TMPFILE", " creat(", " rename", " link", " mkdir"];
    let written = trace.lines().filter(|line| writes.iter().any(|word| line.contains(word)));
    // The person's consent, the script that KWin runs for us, and what PipeWire does to its threads.
    // A call that strace prints in two halves is judged by the first, which has its path.
    let harmless = ["/.local/state/pir", "/run/aipm-", "/proc/self/task/", "resumed>"];
    let is_harmless =
        |line: &str| desktop.has_portals() && harmless.iter().any(|it| line.contains(it));
    // `fcntl` names a socket's flags, and opens nothing.
    let is_no_file = |line: &str| line.contains("/dev/null") || line.contains("fcntl");
    let written = written.filter(|line| !is_no_file(line) && !is_harmless(line));
    assert_eq!(written.collect::<Vec<_>>(), [""; 0]);
    let memory = if desktop.has_portals() { "</memfd:" } else { "memfd_create(\"pir\"" };
    assert!(trace.contains(memory), "frames pass through anonymous memory");
}

fn no_frame_stays_in_shared_memory(desktop: Desktop) {
    let (_canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    pir.define("r", WINDOW);
    transcript(&pir);
    until("the shared memory to be blank", || {
        let open = fs::read_dir(format!("/proc/{}/fd", pir.0.pid()))
            .unwrap()
            .flatten()
            .map(|fd| fd.path());
        let is_ours =
            |fd: &_| fs::read_link(fd).is_ok_and(|to| to.to_string_lossy().contains("memfd:pir"));
        let bytes: Vec<_> =
            open.filter(is_ours).flat_map(|fd| fs::read(fd).unwrap_or_default()).collect();
        bytes.len() >= 400 * 300 * 4 && bytes.iter().all(|&byte| byte == 0)
    });
}

fn the_screen_is_shared_only_while_a_call_needs_it(desktop: Desktop) {
    let pir = Pir::start(&desktop);
    let maps = || fs::read_to_string(format!("/proc/{}/maps", pir.0.pid())).unwrap();
    let sharing = || (desktop.streams(), maps().contains("memfd:"));
    pir.define("r", WINDOW);
    pir.sample("r");
    until("the end of a sample's stream", || sharing() == (0, false));
    let wait = || pir.begin("wait_for_change", json!({ "name": "r", "timeout_ms": 500_000 }));
    let waits = [wait(), wait()];
    until("one stream for both waits", || sharing() == (1, true));
    waits.into_iter().for_each(|wait| wait.cancel());
    until("the end of the waits' stream", || sharing() == (0, false));
}

fn stillness_on_one_flat_colour_carries_a_warning(desktop: Desktop) {
    let (mut canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    pir.define("r", WINDOW);
    let call = json!({ "name": "r", "still_for_ms": 100 });
    assert_says(&pir.call("wait_for_stillness", call.clone())["warning"], "one flat colour");
    paint_pattern(&mut canvas);
    assert_has(&pir.call("wait_for_stillness", call), json!({ "still": true, "warning": null }));
}

/// Descriptors, threads, shared segments and children.
fn resource_counts(pid: u32) -> [usize; 4] {
    let count = |folder| fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count();
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap();
    [count("fd"), count("task"), maps.matches("memfd:").count(), children(pid).len()]
}

fn assert_a_thousand_waits_leave_nothing(pir: &Pir) {
    pir.define("r", WINDOW);
    let batch = || {
        let wait = |ms| pir.begin("wait_for_change", json!({ "name": "r", "timeout_ms": ms }));
        let pairs: Vec<_> = (0..25).map(|_| (wait(500_000), wait(100))).collect();
        for (endless, brief) in pairs {
            assert_has(&brief.result(), json!({ "changed": false }));
            endless.cancel();
        }
    };
    batch();
    pir.sample("r");
    let [descriptors, threads, segments, _] = eventually("the children to end", || {
        Some(resource_counts(pir.0.pid())).filter(|held| held[3] == 0)
    });
    (0..20).for_each(|_| batch());
    // Up to four segments are kept for reuse, each with a descriptor.
    let spare = 4usize.saturating_sub(segments);
    let limits = [descriptors + spare, threads, segments + spare, 0];
    until("the server to hold no more than before", || {
        resource_counts(pir.0.pid()).iter().zip(limits).all(|(&held, limit)| held <= limit)
    });
}

fn a_thousand_waits_half_of_them_cancelled_leave_nothing_behind(desktop: Desktop) {
    assert_a_thousand_waits_leave_nothing(&Pir::with(
        &desktop,
        &[("PIR_CAPTURE_TIMEOUT_MS", "100000")],
    ));
}

#[test]
fn a_thousand_waits_by_command_leave_nothing_behind() {
    let sandbox = e2e::Sandbox::new();
    let vars =
        [("PIR_CAPTURE_CMD", "printf 'P6 1 1 255 abc'"), ("PIR_CAPTURE_TIMEOUT_MS", "100000")];
    assert_a_thousand_waits_leave_nothing(&Pir::with(&sandbox, &vars));
}

on_both!(no_frame_stays_in_shared_memory);
on_gnome_and_kde!(the_screen_is_shared_only_while_a_call_needs_it);
on_all!(
    two_different_pictures_give_the_same_answers,
    no_file_is_written_and_the_display_is_left_alone_between_calls,
    stillness_on_one_flat_colour_carries_a_warning,
    a_thousand_waits_half_of_them_cancelled_leave_nothing_behind,
);

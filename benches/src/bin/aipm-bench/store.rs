//! What flushing records costs, and the engine after a million queries and 100,000 actions.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;
use std::{fs, io, thread};

use benches::{Row, median, resident_mib, show, timed};
use e2e::{Sandbox, json};

use crate::peers::time_call;

/// Records that are sent at once share a flush.
const CONNECTIONS: usize = 20;

/// Sends requests down several connections, in batches of a hundred. Each must succeed.
fn send_requests(
    sandbox: &Sandbox,
    count: usize,
    request: impl Fn(usize) -> String + Sync,
) -> io::Result<()> {
    let request = &request;
    thread::scope(|scope| {
        let senders: Vec<_> = (0..CONNECTIONS)
            .map(|nth| (0..count).step_by(100).skip(nth).step_by(CONNECTIONS))
            .map(|batches| scope.spawn(move || send_batches(sandbox, batches, request)))
            .collect();
        senders.into_iter().try_for_each(|sender| sender.join().expect("every request succeeds"))
    })
}

fn send_batches(
    sandbox: &Sandbox,
    batches: impl Iterator<Item = usize>,
    request: impl Fn(usize) -> String,
) -> io::Result<()> {
    let url = fs::read_to_string(sandbox.path("aipm/endpoint.txt"))?;
    let mut stream = BufReader::new(TcpStream::connect(url.trim().trim_start_matches("http://"))?);
    for batch in batches {
        let head = |n| format!("{} HTTP/1.1\r\nHost: localhost\r\n\r\n", request(n));
        stream
            .get_mut()
            .write_all((batch..batch + 100).map(head).collect::<String>().as_bytes())?;
        for _ in 0..100 {
            let lines = stream.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert!(head[0].contains(" 200 "), "{head:?}");
            let length = head.iter().find_map(|h| h.strip_prefix("content-length: ")?.parse().ok());
            io::copy(&mut stream.by_ref().take(length.unwrap_or(0)), &mut io::sink())?;
        }
    }
    Ok(())
}

/// The sandbox must be on a disk, so `TMPDIR` must not be in memory.
pub(crate) fn flushing() {
    const TURNS: usize = 301;
    const AT_ONCE: usize = CONNECTIONS * 100;
    let sandbox = Sandbox::new();
    let server = sandbox.aipm();
    let mut file = fs::File::create(sandbox.path("bare")).expect("the sandbox takes a file");
    let mut append = || file.write_all(&[b'x'; 100]).and_then(|()| file.sync_data());
    let call = |tool, arguments| time_call(&server, (tool, arguments), r#""ok":true"#).0;
    let turns: Vec<_> = std::iter::repeat_with(|| {
        [
            timed(|| append().expect("the disk takes it")).0,
            call("post_note", json!({ "text": "step 1 is done" })),
            call("report_action_outcome", json!({ "app": "editor", "action": "invoke" })),
        ]
    })
    .take(TURNS)
    .collect();
    let [bare, note, line] = [0, 1, 2].map(|at| {
        let mut times = turns.iter().map(|turn| turn[at]);
        median(TURNS, || times.next().unwrap_or_default())
    });
    let (all, sent) =
        timed(|| send_requests(&sandbox, AT_ONCE, |n| format!("POST /notes?text={n}")));
    sent.expect("the engine takes the load");
    for (measure, time) in [
        ("a note, flushed".to_owned(), note),
        ("a line in the ledger, flushed".to_owned(), line),
        (format!("each note of {CONNECTIONS} writers at once"), all.div_f64(AT_ONCE as f64)),
    ] {
        let reference = format!("a bare append and flush {}", show(bare));
        Row::new(measure, show(time)).beside(reference, bare.div_duration_f64(time)).print();
    }
}

pub(crate) fn after_heavy_use() {
    let sandbox = Sandbox::new();
    let first_answer = || {
        let (time, _server) = timed(|| {
            let server = sandbox.aipm();
            server.call("get_app_knowledge", json!({ "name": "app7" }));
            server
        });
        time
    };
    let when_new = median(5, first_answer);

    let server = sandbox.aipm();
    server.call("health_check", json!({}));
    let action = |n| {
        let (app, name) = (n % 100, n / 100 % 500);
        format!("POST /telemetry/action?app=app{app}&action=invoke&element_name=Button+{name}")
    };
    let note =
        |n| format!("POST /notes?subject=s{}&text=%40agent{}+step+{n}+is+done", n % 20, n % 7);
    send_requests(&sandbox, 100_000, action)
        .and_then(|()| send_requests(&sandbox, 10_000, note))
        .and_then(|()| {
            send_requests(&sandbox, 1_000_000, |n| format!("GET /knowledge/app?name=other{n}"))
        })
        .expect("the engine takes the load");

    let measure =
        |what: &str| format!("after 1,000,000 queries, 100,000 actions and 10,000 notes: {what}");
    let memory = resident_mib(server.pid());
    Row::new(measure("memory"), format!("{memory:.0} MiB")).target("under 64 MiB", memory < 64.0);
    let bytes = &server.call("get_economy_stats", json!({}))["store"]["bytes"];
    let size = bytes.as_f64().unwrap_or(f64::NAN) / f64::from(1 << 20);
    Row::new("then: `db/`", format!("{size:.1} MiB")).target("under 16 MiB", size < 16.0);

    for (tool, arguments, expected) in [
        ("read_notes", json!({ "para": "agent3" }), "is done"),
        ("get_app_knowledge", json!({ "name": "app7" }), r#""recipes_total":200"#),
    ] {
        let time = median(31, || time_call(&server, (tool, arguments.clone()), expected).0);
        Row::new(format!("then: `{tool}`"), show(time))
            .target("under 10 ms", time.as_millis() < 10);
    }
    drop(server);
    let restart = median(5, first_answer);
    Row::new("then: from start to the first `get_app_knowledge`", show(restart))
        .beside(format!("{} when new", show(when_new)), when_new.div_duration_f64(restart))
        .target("under 100 ms", restart < Duration::from_millis(100));
}

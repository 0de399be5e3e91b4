//! The engine after a million queries and 100,000 actions.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;
use std::{fs, io};

use benches::{Row, median, resident_mib, show, timed};
use e2e::{Sandbox, json};

use crate::peers::time_call;

/// Sends requests down one connection, a hundred at a time. Each must succeed.
fn send_requests(
    sandbox: &Sandbox,
    count: usize,
    request: impl Fn(usize) -> String,
) -> io::Result<()> {
    let url = fs::read_to_string(sandbox.path("aipm/endpoint.txt"))?;
    let mut stream = BufReader::new(TcpStream::connect(url.trim().trim_start_matches("http://"))?);
    for batch in (0..count).step_by(100) {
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
        ("read_notes", json!({ "para": "agent3" }), "step 9999 is done"),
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

//! Pages of 500 to 50,000 rows, each reached by a link, beside playwright-mcp.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, median, peak_mib, playwright, show, thread_time, timed};
use e2e::{App, Desktop, Mcp, Value, json, until};

use crate::apps;

const CHANGES: usize = 5;
/// The browser may hold a change back from accessibility for 350 ms.
const REPORTING_DELAY: Duration = Duration::from_millis(500);

/// A browser that has just followed a link to a table, and has come to rest.
struct Visit {
    desktop: Desktop,
    browser: App,
    server: Mcp,
}

impl Visit {
    fn new(rows: usize, is_peer: bool) -> Self {
        let desktop = apps::desktop();
        let row = |n: usize| {
            let button =
                format!("<button onclick=\"this.textContent = 'Gone {n}.'\">Delete</button>");
            format!("<tr><td>Invoice {n}.<td>Customer {}<td>{n}.50<td>{button}", 7 * n)
        };
        let table: String = (0..rows).map(row).collect();
        let table = format!(
            "<!doctype html><body onload=\"document.title = 'Loaded'\"><table>{table}</table>"
        );
        desktop.write("table.html", table);
        let start = desktop
            .write("start.html", "<title>Start</title><a autofocus href=table.html>Invoices</a>");
        let (browser, profile) =
            apps::browse(&desktop, &start, "Start", &["--remote-debugging-port=0"]);
        let server = match is_peer {
            true => desktop.mcp(playwright(&desktop).args(["--cdp-endpoint", &devtools(&profile)])),
            false => desktop.aipm(),
        };
        let visit = Self { desktop, browser, server };
        match is_peer {
            true => _ = visit.peer("browser_snapshot", json!({}), "Invoices"),
            false => _ = visit.ours("read_window", json!({}), "Invoices"),
        }
        // A server that followed the link itself would get a start on the page.
        visit.desktop.run(&["xdotool", "key", "Return"]);
        visit.rest();
        visit
    }

    fn rest(&self) {
        let window = self.browser.window.to_string();
        until("the table", || {
            self.desktop.run(&["xdotool", "getwindowname", &window]).contains("Loaded")
        });
        let busy = || self.desktop.run(&["ps", "-o", "cputimes=", "-C", "chromium"]);
        until("the browser to rest", || {
            let before = (busy(), thread_time(self.browser.pid()));
            sleep(Duration::from_secs(2));
            busy() == before.0
                && thread_time(self.browser.pid()) < before.1 + Duration::from_millis(100)
        });
    }

    fn ours(&self, tool: &str, mut arguments: Value, expected: &str) -> (Duration, Value) {
        arguments["hwnd"] = self.browser.window.into();
        let (time, reply) = timed(|| self.server.call(tool, arguments));
        assert!(reply.to_string().contains(expected), "{tool} lacks {expected}: {reply}");
        (time, reply)
    }

    fn peer(&self, tool: &str, arguments: Value, expected: &str) -> Duration {
        let call = json!({ "name": tool, "arguments": arguments });
        let (time, response) = timed(|| self.server.request("tools/call", call).response());
        let is_right =
            response["result"]["isError"] != true && response.to_string().contains(expected);
        assert!(is_right, "{tool} lacks {expected}");
        time
    }

    /// The median time of what `ask` does after each of several rows has changed.
    fn after_changes(
        &self,
        first: usize,
        click: impl Fn(usize) -> Duration,
        ask: impl Fn(usize) -> Duration,
    ) -> [Duration; 2] {
        let (mut rows, mut clicks) = (first.., Vec::new());
        let asked = median(CHANGES, || {
            let row = rows.next().unwrap_or_default();
            clicks.push(click(row));
            sleep(3 * REPORTING_DELAY);
            ask(row)
        });
        [median(CHANGES, || clicks.pop().unwrap_or_default()), asked]
    }
}

fn devtools(profile: &str) -> String {
    let port =
        std::fs::read_to_string(format!("{profile}/DevToolsActivePort")).expect("it listens");
    format!("http://127.0.0.1:{}", port.lines().next().unwrap_or_default())
}

/// Our time and peak memory for reading a page to its end, or to the limit.
fn read_whole(rows: usize) -> (Visit, Duration, f64) {
    let visit = Visit::new(rows, false);
    let last = format!("Invoice {}.", rows - 1);
    let expected = if rows > 7000 { "only the first" } else { &last };
    let (time, reply) = visit.ours("read_window", json!({ "tail_lines": 3 }), expected);
    assert_eq!(reply["truncated"] == true, rows > 7000, "{reply}");
    let memory = peak_mib(visit.server.pid());
    (visit, time, memory)
}

pub(crate) fn sizes() {
    let mut before: Option<(Duration, f64)> = None;
    for rows in [500, 5000, 50_000] {
        let visit = Visit::new(rows, false);
        let (time, _) = visit.ours(
            "ui_find",
            json!({ "name_contains": "Invoice 9." }),
            "\"name\":\"Invoice 9.",
        );
        Row::new(format!("find a row in view, among {rows}"), show(time))
            .target("under 1 s", time < Duration::from_secs(1));
        drop(visit);
        let (_, time, memory) = read_whole(rows);
        let rows = [("time", show(time)), ("peak memory", format!("{memory:.0} MiB"))].map(
            |(what, ours)| {
                Row::new(format!("{what} to read {rows} rows, or up to the limit"), ours)
            },
        );
        match before.replace((time, memory)) {
            Some((was, had)) => {
                for (row, growth) in
                    rows.into_iter().zip([time.div_duration_f64(was), memory / had])
                {
                    row.beside("a tenth as many", growth)
                        .target("grows at most 12×", growth <= 12.0);
                }
            }
            None => rows.into_iter().for_each(Row::print),
        }
    }
}

pub(crate) fn beside_peer() {
    const ROWS: usize = 5000;
    let gone = |row: usize| format!("Gone {row}.");
    let (visit, first, _) = read_whole(ROWS);
    let click = |row| {
        let within = format!("Invoice {row}.");
        visit
            .ours(
                "ui_act",
                json!({ "intent": "click", "name_contains": "Delete", "within": within }),
                "ok",
            )
            .0
    };
    let [clicked, read] =
        visit.after_changes(1, click, |row| visit.ours("read_window", json!({}), &gone(row)).0);
    let find = |row| visit.ours("ui_find", json!({ "name_contains": gone(row) }), "Button").0;
    let [_, found] = visit.after_changes(10, click, find);
    let memory = peak_mib(visit.server.pid());
    drop(visit);

    let visit = Visit::new(ROWS, true);
    let peers_first = visit.peer("browser_snapshot", json!({}), "Invoice 4999.");
    let click = |row| {
        let target = format!("tr:has(td:text-is('Invoice {row}.')) >> button");
        visit.peer("browser_click", json!({ "target": target }), "")
    };
    let [peer_clicked, peer_read] =
        visit.after_changes(1, click, |row| visit.peer("browser_snapshot", json!({}), &gone(row)));
    let [_, peer_found] = visit.after_changes(10, click, |row| {
        visit.peer("browser_find", json!({ "text": gone(row) }), "Found 1")
    });
    for (what, ours, theirs, times) in [
        ("read 5,000 rows whole", first, peers_first, 1.0),
        ("read them after one has changed", read, peer_read, 10.0),
        ("find the row that has changed", found, peer_found, 10.0),
        ("click in a row after another has changed", clicked, peer_clicked, 10.0),
    ] {
        Row::compare(what, ours, ("playwright-mcp", theirs), times);
    }
    Row::new("peak memory through all of that", format!("{memory:.0} MiB"))
        .target("under 100 MB", memory < 95.0);
}

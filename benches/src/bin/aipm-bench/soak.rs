//! Ten minutes of mixed calls on both servers.

use std::time::{Duration, Instant};

use benches::{Row, allocated_mib, descriptors};
use e2e::{Desktop, Mcp, json};

use crate::apps;

/// When the servers are looked at. Before the first, their caches are still filling.
const MINUTES: [u64; 3] = [2, 6, 10];

pub(crate) fn both_servers() {
    let desktop = apps::desktop();
    let counter = apps::workbench(&desktop, &["counter"], "counter");
    let console = apps::terminal(&desktop, "while date +%s.%N; do sleep 0.05; done");
    let (counter, console) = (counter.window, console.window);
    let (aipm, pir) = (desktop.aipm(), desktop.pir());

    // The event log grows until it is full, which the rounds would take all ten minutes to do.
    while aipm.call("get_recent_events", json!({ "after_seq": 0, "limit": 1 }))["gap"] != true {
        aipm.call("ui_invoke", json!({ "hwnd": counter, "name_contains": "Count" }));
    }

    let (started, mut rounds) = (Instant::now(), 0);
    let looks = MINUTES.map(|minute| {
        while started.elapsed() < Duration::from_mins(minute) {
            aipm_round(&desktop, &aipm, counter, console);
            pir_round(&pir, console);
            rounds += 1;
        }
        // Lets cancelled calls finish closing.
        std::thread::sleep(Duration::from_secs(2));
        [&aipm, &pir].map(|server| (allocated_mib(server.pid()), descriptors(server.pid())))
    });

    for (server, name) in ["aipm", "pir"].into_iter().enumerate() {
        let memory = looks.map(|look| look[server].0);
        let open = looks.map(|look| look[server].1);
        let is_flat = memory.iter().all(|&mib| mib <= memory[0] * 1.1)
            && open.iter().all(|&count| count <= open[0]);
        let what = format!("{name}, at minutes {MINUTES:?} of {rounds} rounds of mixed calls");
        Row::new(what, format!("{memory:.1?} MiB, {open:?} descriptors"))
            .target("within 10%, no more descriptors", is_flat);
    }
}

fn aipm_round(desktop: &Desktop, aipm: &Mcp, counter: u64, console: u64) {
    let abandoned = aipm.begin("wait_for", json!({ "hwnd": console, "text_contains": "never" }));
    let cursor = aipm.call("read_window", json!({ "hwnd": console }))["cursor"].clone();
    for (tool, arguments) in [
        ("list_windows", json!({})),
        ("list_processes", json!({})),
        ("get_ui_tree", json!({ "hwnd": counter })),
        ("ui_invoke", json!({ "hwnd": counter, "name_contains": "Count", "observe": true })),
        ("wait_for", json!({ "hwnd": console, "text_matches": "\\d", "since": cursor })),
        ("check_file", json!({ "path": desktop.write("touched", "") })),
        ("get_recent_events", json!({})),
        ("get_app_knowledge", json!({ "name": "python3" })),
    ] {
        aipm.call(tool, arguments);
    }
    aipm.fail("read_window", json!({ "title_contains": "no such window" }));
    abandoned.cancel();
}

fn pir_round(pir: &Mcp, console: u64) {
    pir.call("pir_define_window", json!({ "name": "console", "window": console }));
    let stillness = json!({ "name": "console", "still_for_ms": 9000, "metric": "rmse" });
    let abandoned = pir.begin("pir_wait_for_stillness", stillness);
    pir.call("pir_sample", json!({ "name": "console" }));
    let change = json!({ "name": "console", "threshold": 0.0001, "on_occlusion": "count" });
    assert_eq!(pir.call("pir_wait_for_change", change)["result"]["changed"], true);
    pir.fail("pir_sample", json!({ "name": "no such region" }));
    abandoned.cancel();
}

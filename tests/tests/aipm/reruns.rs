//! A title that several runs have had. A wait must not pass one off as another.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use e2e::{Mcp, Process, Sandbox, Value, assert_has, binary, json, until};

use crate::aipm_command;

struct Bench {
    server: Mcp,
    sandbox: Sandbox,
}

impl Bench {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let server = sandbox.aipm();
        server.call("health_check", json!({}));
        until("the engine to take runs", || sandbox.path("aipm/terminals/engine").exists());
        Self { server, sandbox }
    }

    fn start(&self, script: &str) -> Process {
        let run = ["run", "--title", "the tests", "sh", "-c", script];
        self.sandbox.start_silent(&mut aipm_command(&self.sandbox, &run))
    }

    fn wait(&self, condition: Value) -> Value {
        self.server.call("wait_for", titled(condition))
    }

    /// Waits for a run that starts only when the wait is under way.
    fn wait_for_next(&self, condition: Value, script: &str) -> Value {
        let waits =
            || self.server.call("get_audit_log", json!({})).to_string().matches("/wait").count();
        let earlier = waits();
        let waiting = self.server.begin("wait_for", titled(condition));
        until("the wait", || waits() > earlier);
        self.start(script).wait();
        waiting.reply().ok()
    }
}

fn titled(mut arguments: Value) -> Value {
    arguments["title_contains"] = "the tests".into();
    arguments
}

#[test]
fn a_wait_gets_the_run_that_is_about_to_start() {
    let bench = Bench::new();
    bench.start("echo 9 passed").wait();
    let ended = bench.wait_for_next(json!({ "command_ended": true }), "echo 8 passed; exit 1");
    assert_has(&ended, json!({ "exit_code": 1, "was_running": null, "note": null }));
    let found = bench.wait_for_next(json!({ "text_contains": "passed" }), "echo 7 passed");
    assert_has(&found, json!({ "line": "7 passed", "note": null }));
}

#[test]
fn a_run_that_was_quicker_than_the_agent_is_reported_once_to_each() {
    let bench = Bench::new();
    bench.start("exit 3").wait();
    let ended = json!({ "command_ended": true, "timeout": 2 });
    let late = bench.wait(ended.clone());
    assert_has(&late, json!({ "satisfied": true, "exit_code": 3, "was_running": false }));
    assert!(late["note"].as_str().unwrap().contains("before the wait began"), "{late}");

    let again = bench.wait(ended.clone());
    assert_has(&again, json!({ "satisfied": false, "exit_code": null, "hwnd": null }));
    let (_, hwnd) = again["note"].as_str().unwrap().split_once("hwnd ").unwrap();
    let hwnd: u64 = hwnd.trim_end_matches('.').parse().unwrap();
    let named = bench.server.call("wait_for", json!({ "hwnd": hwnd, "command_ended": true }));
    assert_has(&named, json!({ "exit_code": 3, "was_running": false, "note": null }));

    let other = bench.sandbox.mcp_uninitialized(&mut bench.sandbox.command(binary("aipm-mcp")));
    other.initialize("2025-11-25", "reviewer");
    assert_eq!(other.call("wait_for", titled(ended))["exit_code"], 3);
}

#[test]
fn a_timeout_does_not_tie_the_next_call_to_a_run_that_has_ended() {
    let bench = Bench::new();
    bench.start("echo all passed").wait();
    let none = bench.wait(json!({ "text_contains": "FAILED", "timeout": 4 }));
    assert_has(&none, json!({ "satisfied": false, "hwnd": null }));
    bench.start("echo 3 FAILED").wait();
    let found = bench.wait(json!({ "text_contains": "FAILED", "since": none["cursor"] }));
    assert_has(&found, json!({ "line": "3 FAILED", "note": null }));
}

#[test]
fn of_runs_that_overlap_a_title_means_the_one_that_began_last() {
    let bench = Bench::new();
    bench.sandbox.run(&["mkfifo", "go"]);
    let mut slow = bench.start("echo slow; read _ <go");
    bench.wait(json!({ "text_contains": "slow" }));
    bench.start("exit 1").wait();
    let ended = bench.wait(json!({ "command_ended": true, "timeout": 2 }));
    assert_eq!(ended["exit_code"], 1, "{ended}");
    assert!(ended["note"].as_str().unwrap().contains("2 match"), "{ended}");

    bench.sandbox.write("go", "\n");
    assert!(slow.wait().success());
    assert_eq!(bench.server.call("read_window", titled(json!({})))["exit_code"], 1);
}

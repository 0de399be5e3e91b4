use std::process::Stdio;

use e2e::{Process, Sandbox, Signal, Value, eventually, json, until};

use crate::{Served, aipm, each};

/// A copy of `sh` under a long name that no other test has.
fn program(sandbox: &Sandbox) -> String {
    let name = format!("{:016x}-slow-job", fastrand::u64(..));
    sandbox.run(&["cp", "/bin/sh", &name]);
    name
}

fn start(sandbox: &Sandbox, name: &str, arguments: &[&str]) -> Process {
    let mut command = sandbox.command(sandbox.path(name));
    sandbox.start(command.arg("-c").args(arguments).stdin(Stdio::piped()))
}

#[test]
fn a_process_has_its_whole_name_and_no_secret_until_it_is_a_zombie() {
    let sandbox = Sandbox::new();
    let (server, name) = (sandbox.aipm(), program(&sandbox));
    let mut job =
        start(&sandbox, &name, &["read _", "sync", "-k", "word", "--dsn=word", "/srv/a.csv"]);
    let filter = json!({ "name_contains": name.to_uppercase(), "full_command_line": true });
    let check = || server.call("check_process", filter.clone());

    let found = &check()["processes"][0];
    assert_eq!(json!([found["pid"], found["name"]]), json!([job.pid(), name]));
    assert!(
        found["command_line"].as_str().unwrap().ends_with("sync -k *** --dsn=*** /srv/a.csv"),
        "{found}"
    );

    job.signal(Signal::KILL);
    until("a zombie", || !e2e::is_running(job.pid()));
    assert_eq!(check(), json!({ "running": false, "matches": 0, "processes": [] }));
}

#[test]
fn a_script_is_found_and_hidden_by_its_name() {
    let sandbox = Sandbox::new();
    let (server, name) = (sandbox.aipm(), format!("{:016x}.sh", fastrand::u64(..)));
    let script = sandbox.write(&name, "printf MainThread > /proc/self/comm; echo up; read _");
    let mut command = sandbox.command("env");
    let job = sandbox.start(command.args(["sh", "-e"]).arg(script).stdin(Stdio::piped()));
    until("the script to run", || job.output().contains("up"));
    let check = || server.call("check_process", json!({ "name_contains": name }));
    assert_eq!(each(&check()["processes"], "name"), [&*name]);

    assert!(aipm(&sandbox, &["hide", &name]).status.success());
    assert_eq!(check()["running"], false);
}

#[cfg(feature = "desktop")]
#[test]
fn a_process_runs_until_its_last_thread_has_ended() {
    let sandbox = Sandbox::new();
    let (server, name) = (sandbox.aipm(), format!("{:016x}.py", fastrand::u64(..)));
    let code = "import ctypes, sys, threading\n\
                threading.Thread(target=sys.stdin.read).start()\n\
                ctypes.CDLL(None).pthread_exit(None)";
    let mut command = sandbox.command("/usr/bin/python3");
    let mut job = sandbox.start(command.arg(sandbox.write(&name, code)).stdin(Stdio::piped()));
    until("the first thread to end", || !e2e::is_running(job.pid()));
    let wait = |timeout| {
        let both = json!({ "process_ended": name, "pid_ended": job.pid(), "timeout": timeout });
        server.begin("wait_for", both)
    };
    assert_eq!(wait(1).reply().ok()["satisfied"], false);
    let ending = wait(50);
    job.signal(Signal::KILL);
    assert_eq!(ending.reply().ok()["satisfied"], true);
}

#[test]
fn cpu_is_right_on_the_first_call_and_threads_are_not_listed() {
    let sandbox = Sandbox::new();
    let (server, name) = (sandbox.aipm(), program(&sandbox));
    let _busy = start(&sandbox, &name, &["while :; do :; done"]);
    let found = |name: &str| {
        server.call("check_process", json!({ "name_contains": name }))["processes"].take()
    };
    // On a crowded machine a busy process can go without a turn for a moment.
    let percent = eventually("a share of a core", || {
        found(&name)[0]["cpu_percent"].as_f64().filter(|p| *p > 0.0)
    });
    assert!(percent <= 120.0, "{percent}");
    assert_eq!(found("aipm-engine"), json!([]), "that is the name of a thread");
}

#[test]
fn waits_see_a_process_start_and_end_and_expose_a_typo() {
    let sandbox = Sandbox::new();
    let (engine, server, name) = (Served::start(&sandbox), sandbox.aipm(), program(&sandbox));
    let wait = |condition: Value| {
        let waiting = server.begin("wait_for", condition);
        until("the wait to open", || engine.ask("GET /activity")["open_waits"] == 1);
        waiting
    };
    let typo = server.call("wait_for", json!({ "process_ended": name }));
    assert_eq!([&typo["satisfied"], &typo["was_running"]], [true, false]);

    let starting = wait(json!({ "process_started": name }));
    let mut job = start(&sandbox, &name, &["read _"]);
    assert_eq!(starting.reply().ok()["pid"], job.pid());
    let timed_out = server.call("wait_for", json!({ "process_ended": name, "timeout": 1 }));
    assert_eq!(timed_out["satisfied"], false);

    for condition in ["process_ended", "pid_ended"] {
        let value = if condition == "pid_ended" { json!(job.pid()) } else { json!(name) };
        let ending = wait(json!({ condition: value, "file_exists": "/no/such/file" }));
        assert!(!ending.is_done());
        job.signal(Signal::KILL);
        assert_eq!(ending.reply().ok()["condition"], condition);
        job = start(&sandbox, &name, &["read _"]);
    }
}

#[test]
fn one_cursor_follows_processes_files_and_notes() {
    let sandbox = Sandbox::new();
    let (server, name, file) = (sandbox.aipm(), program(&sandbox), sandbox.path("home/out"));
    server.call("check_file", json!({ "path": file }));
    let mut cursor = server.call("get_recent_events", json!({}))["max_seq"].take();
    let mut next = |kind: &str, member: &str, value: Value| {
        until(kind, || {
            let mut waited = server.call("wait_for", json!({ "event_after_seq": cursor }));
            cursor = waited["max_seq"].take();
            let mut events = waited["events"].as_array().into_iter().flatten();
            events.any(|event| event["type"] == kind && event[member] == value)
        });
    };
    let job = start(&sandbox, &name, &["read _"]);
    let pid = json!(job.pid());
    next("process_started", "pid", pid.clone());
    sandbox.write("home/out", "x");
    next("file_changed", "path", json!(file));
    server.call("post_note", json!({ "text": "x" }));
    next("note_posted", "note_seq", json!(1));
    drop(job);
    next("process_ended", "pid", pid);

    let notes = server.call("get_recent_events", json!({ "type": "note_posted" }));
    assert_eq!(each(&notes["events"], "note_seq"), [1]);
}

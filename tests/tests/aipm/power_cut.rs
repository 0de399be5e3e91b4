//! What is acknowledged is on the disk. No test can cut the power, so these watch the system calls.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::collections::HashMap;
use std::{fs, thread};

use e2e::{Sandbox, binary, until};

use crate::{Served, ask};

/// Makes every flush slow, so that what does not wait for it overtakes it.
const SLOW_DISK: &str = "inject=fsync,fdatasync:delay_enter=100000";

fn strace(sandbox: &Sandbox, fault: &str, command: &[&str]) -> std::process::Command {
    let mut strace = sandbox.command("strace");
    let calls = "trace=write,writev,sendto,sendmsg,fsync,fdatasync,/^rename";
    strace.args(["-f", "-y", "-s", "400", "-o", "trace", "-e", calls, "-e", fault]);
    strace.arg(binary("aipm")).args(command);
    strace
}

fn traced_engine(sandbox: &Sandbox, fault: &str) -> Served {
    Served::attach(sandbox.start(&mut strace(sandbox, fault, &["serve"])))
}

/// A system call, with the lines of the trace on which it began and returned.
#[derive(Debug)]
struct Call {
    text: String,
    began: usize,
    returned: usize,
}

struct Trace(Vec<Call>);

impl Trace {
    fn read(sandbox: &Sandbox) -> Self {
        let text = fs::read_to_string(sandbox.path("trace")).unwrap();
        let (mut calls, mut unfinished) = (Vec::<Call>::new(), HashMap::<_, usize>::new());
        for (at, (thread, text)) in text.lines().filter_map(|it| it.split_once(' ')).enumerate() {
            if text.trim_start().starts_with("<...") {
                calls[unfinished[thread]].returned = at;
            } else {
                unfinished.insert(thread, calls.len());
                let returned = if text.ends_with("<unfinished ...>") { usize::MAX } else { at };
                calls.push(Call { text: text.to_owned(), began: at, returned });
            }
        }
        Self(calls)
    }

    /// Once it has this text. The client can get a reply before strace has written of it.
    fn with(sandbox: &Sandbox, text: &str) -> Self {
        until(text, || Self::read(sandbox).all(&[text]).next().is_some());
        Self::read(sandbox)
    }

    fn all(&self, parts: &[&str]) -> impl Iterator<Item = &Call> {
        self.0.iter().filter(move |call| parts.iter().all(|part| call.text.contains(part)))
    }

    #[track_caller]
    fn first(&self, parts: &[&str]) -> &Call {
        self.all(parts).next().unwrap_or_else(|| panic!("no call has {parts:?}"))
    }

    #[track_caller]
    fn assert_flushed(&self, file: &str, after: &Call, before: &Call) {
        let is_between = |it: &Call| it.began > after.returned && it.returned < before.began;
        let is_flushed = self.all(&["sync(", &format!("{file}>")]).any(is_between);
        assert!(is_flushed, "{file} was not flushed between {after:?} and {before:?}");
    }
}

#[test]
fn a_record_and_the_folders_that_lead_to_it_are_flushed_before_the_reply() {
    for (request, file) in [
        ("POST /notes?text=kept", "notes.jsonl"),
        ("POST /telemetry/action?app=kept&action=b", "ledger.jsonl"),
        ("POST /telemetry/task?app=kept", "db/tasks.jsonl"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.set("AIPM_DATA_DIR", sandbox.path("new/state/aipm"));
        let engine = traced_engine(&sandbox, SLOW_DISK);
        assert_eq!(engine.ask(request)["ok"], true);
        let trace = Trace::with(&sandbox, "200 OK");
        let (written, reply) = (trace.first(&[file, "kept"]), trace.first(&["200 OK"]));
        let path = sandbox.path("new/state/aipm").join(file);
        for path in path.ancestors().take_while(|it| it.starts_with(sandbox.path(""))) {
            trace.assert_flushed(path.to_str().unwrap(), written, reply);
        }
    }
}

#[test]
fn records_that_queue_share_a_flush_and_the_head_is_never_ahead() {
    const WRITERS: usize = 24;
    let sandbox = Sandbox::new();
    let engine = traced_engine(&sandbox, SLOW_DISK);
    thread::scope(|scope| {
        for request in ["POST /notes?text=a", "POST /telemetry/action?app=a&action=b"] {
            for _ in 0..WRITERS {
                scope.spawn(|| assert_eq!(ask(&engine.address, request).unwrap()["ok"], true));
            }
        }
    });
    engine.ask("GET /ledger/verify");
    let trace = Trace::with(&sandbox, "intact");
    for file in ["notes.jsonl", "ledger.jsonl"] {
        let flushes = trace.all(&["sync(", file]).count();
        assert!((1..WRITERS).contains(&flushes), "{file} was flushed {flushes} times");
    }
    for number in 1..=WRITERS {
        let [seq, last_seq] = [',', '}'].map(|next| format!(r#"\"seq\":{number}{next}"#));
        let note = trace.first(&["notes.jsonl", &seq]);
        let reply = trace.first(&["200 OK", &last_seq]);
        trace.assert_flushed("notes.jsonl", note, reply);
        for head in trace.all(&["ledger.head", &seq]) {
            trace.assert_flushed("ledger.jsonl", trace.first(&["ledger.jsonl", &seq]), head);
        }
    }
    let head = fs::read_to_string(sandbox.path("aipm/ledger.head")).unwrap();
    assert!(head.contains(&format!(r#""seq":{WRITERS},"#)), "{head}");
    let (new_head, entry) = (trace.first(&["ledger.head"]), trace.first(&["ledger.jsonl"]));
    trace.assert_flushed("ledger.head", new_head, entry);
}

/// Starts a run that an agent may type into, and returns the request that does so.
fn typing(sandbox: &Sandbox, engine: &Served) -> (e2e::Process, &'static str) {
    sandbox.write("aipm/actions.cfg", "actions = on\nallow = aipm-run");
    let run = ["run", "-t", "listener", "sh", "-c", "echo ready; read _"];
    let run = sandbox.start_silent(&mut crate::aipm_command(sandbox, &run));
    assert_eq!(
        engine.ask("GET /wait?title_contains=listener&text_contains=ready")["line"],
        "ready"
    );
    (run, "POST /ui/send_keys?title_contains=listener&key=enter")
}

#[test]
fn an_action_is_on_the_disk_before_it_runs_and_its_outcome_before_the_reply() {
    let sandbox = Sandbox::new();
    let engine = traced_engine(&sandbox, SLOW_DISK);
    let (mut run, request) = typing(&sandbox, &engine);
    assert_eq!(engine.ask(request)["ok"], true);
    assert!(run.wait().success());

    let ok = r#"{\"ok\":true"#;
    let trace = Trace::with(&sandbox, ok);
    let entry = |event| trace.first(&["ledger.jsonl", event]);
    trace.assert_flushed("ledger.jsonl", entry("started"), trace.first(&["Press"]));
    trace.assert_flushed("ledger.jsonl", entry("succeeded"), trace.first(&[ok]));
}

#[test]
fn what_the_disk_does_not_take_is_not_acknowledged_and_does_not_run() {
    let sandbox = Sandbox::new();
    // So that the ledger opens without a flush.
    Served::start(&sandbox).ask("POST /telemetry/action?app=a&action=b");
    let engine = traced_engine(&sandbox, "inject=fdatasync:error=EIO");
    let (_run, keys) = typing(&sandbox, &engine);
    for request in [keys, "POST /notes?text=a", "POST /telemetry/task?app=a"] {
        assert_eq!(engine.ask(request)["error"], "storage_failed", "{request}");
    }
    let trace = Trace::with(&sandbox, "tasks.jsonl");
    assert_eq!(trace.all(&["Press"]).count(), 0);
    trace.first(&["ledger.jsonl", "cancelled"]);
}

#[test]
fn a_setting_is_on_the_disk_before_the_command_says_so() {
    let sandbox = Sandbox::new();
    assert!(strace(&sandbox, SLOW_DISK, &["hide", "vault"]).output().unwrap().status.success());
    let trace = Trace::read(&sandbox);
    let (renamed, said) = (trace.first(&["rename", "hidden.cfg"]), trace.first(&["write(1<"]));
    assert!(trace.first(&["fsync(", "/.tmp"]).returned < renamed.began);
    trace.assert_flushed("/aipm", renamed, said);

    assert!(strace(&sandbox, SLOW_DISK, &["pause"]).output().unwrap().status.success());
    let trace = Trace::read(&sandbox);
    assert!(trace.first(&["fsync(", "/aipm>"]).returned < trace.first(&["write(1<"]).began);
}

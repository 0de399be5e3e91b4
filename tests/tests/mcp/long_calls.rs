use std::{fs, io::Write, process::Stdio};

use e2e::{Mcp, Pending, Signal, children, eventually, is_running, json, until};

use crate::{sample, sample_command};

/// A call that never ends by itself, and the child it runs.
fn endless(server: &Mcp) -> (Pending<'_>, u32) {
    let call = server.begin("shell", json!({ "text": "exec sleep 1000" }));
    (call, eventually("the call's child", || children(server.pid()).pop()))
}

#[test]
fn a_wait_delays_no_other_call() {
    let (sandbox, server) = sample();
    let script = json!({ "text": "until test -e go; do sleep 0.1; done" });
    let waits: Vec<_> = (0..20).map(|_| server.begin("shell", script.clone())).collect();
    assert_eq!(server.call("client", json!({}))["client"], "e2e");
    assert!(!waits.iter().any(Pending::is_done));
    sandbox.write("go", "");
    assert!(waits.into_iter().all(|wait| wait.reply().ok()["succeeded"] == true));
}

#[test]
fn a_cancelled_call_stops_with_its_child_and_is_not_answered() {
    let (_sandbox, server) = sample();
    let (call, child) = endless(&server);
    call.cancel();
    until("the child to end", || !is_running(child));
    server.call("client", json!({}));
    assert!(!call.is_done());
}

#[test]
fn only_a_call_with_a_token_gets_progress() {
    let (_sandbox, server) = sample();
    let _silent = endless(&server);
    let arguments = json!({ "text": "exec sleep 1000" });
    let params =
        json!({ "name": "shell", "arguments": arguments, "_meta": { "progressToken": "t" } });
    let _reporting = server.request("tools/call", params);

    let reports =
        eventually("two reports", || Some(server.notifications()).filter(|n| n.len() > 1));
    assert!(reports.iter().all(|report| report["params"]["progressToken"] == "t"), "{reports:?}");
    assert!(reports[0]["params"]["progress"].as_f64() < reports[1]["params"]["progress"].as_f64());
}

#[test]
fn end_of_input_and_sigterm_each_leave_nothing_behind() {
    for stop in [Mcp::close, |server: &Mcp| server.stop(Signal::TERM)] {
        let (sandbox, server) = sample();
        server.call("get_stuck", json!({}));
        let (_call, child) = endless(&server);
        assert!(stop(&server).success());
        until("the child to end", || !is_running(child));
        assert!(sandbox.path("cleaned-up").exists());
    }
}

#[test]
fn a_client_that_stops_reading_does_not_keep_the_server_alive() {
    let sandbox = e2e::Sandbox::new();
    let mut command = sample_command(&sandbox);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut send = |id: u32, method, params| {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        writeln!(server.stdin.as_mut().unwrap(), "{request}").unwrap();
    };
    let client = json!({ "name": "deaf", "version": "1" });
    send(
        0,
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
    );
    // Far more answers than a pipe holds, and then a call that shows that it still works.
    (1..500).for_each(|id| send(id, "tools/list", json!({})));
    send(500, "tools/call", json!({ "name": "shell", "arguments": { "text": "touch reached" } }));
    until("the last call", || sandbox.path("reached").exists());

    sandbox.run(&["kill", &server.id().to_string()]);
    assert!(eventually("the exit", || server.try_wait().unwrap()).success());
}

#[test]
fn a_server_that_nobody_talks_to_exits_quietly() {
    let sandbox = e2e::Sandbox::new();
    let output = sample_command(&sandbox).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    assert!(fs::exists(sandbox.path("cleaned-up")).unwrap());
}

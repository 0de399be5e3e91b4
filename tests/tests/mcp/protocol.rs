use e2e::{Sandbox, Value, json};

use crate::{sample, sample_command};

#[test]
fn every_revision_with_a_handshake_is_spoken() {
    let sandbox = Sandbox::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let server = sandbox.mcp_uninitialized(&mut sample_command(&sandbox));
        let hello = server.initialize(revision, "old friend");
        assert_eq!(hello["protocolVersion"], revision);
        assert_eq!(hello["serverInfo"], json!({ "name": "sample", "version": "1.2.3" }));
        assert_eq!(hello["instructions"], "Try echo.");
        assert_eq!(server.call("client", json!({}))["client"], "old friend");
    }
}

#[test]
fn without_a_handshake_the_client_is_named_per_call_or_not_at_all() {
    let sandbox = Sandbox::new();
    let server = sandbox.mcp_uninitialized(&mut sample_command(&sandbox));
    for name in [json!("one"), Value::Null, json!("two")] {
        let mut meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        if !name.is_null() {
            meta["io.modelcontextprotocol/clientInfo"] = json!({ "name": name, "version": "1" });
        }
        let call = server.request("tools/call", json!({ "name": "client", "_meta": meta }));
        assert_eq!(call.reply().ok()["client"], name);
    }
}

#[test]
fn neither_a_child_nor_a_print_reaches_the_protocols_streams() {
    let (_sandbox, server) = sample();
    // `cat` would wait for ever on the server's own input, and eat its requests.
    let script = "cat && echo from a child";
    assert_eq!(server.call("shell", json!({ "text": script }))["succeeded"], true);
    assert_eq!(server.stderr(), "a stray print\nfrom a child\n");
}

#[test]
fn logs_hold_no_argument_and_no_result_at_any_level() {
    let sandbox = Sandbox::new();
    let server = sandbox.mcp(sample_command(&sandbox).env("RUST_LOG", "trace"));
    server.send("CANARY is not JSON");
    server.call("echo", json!({ "name": "CANARY", "CANARY": 1 }));
    server.fail("echo", json!({ "name": "a", "size": "CANARY" }));
    server.fail("panic", json!({ "text": "CANARY" }));
    let log = server.stderr();
    assert!(log.contains("call ended") && log.contains("panicked"), "{log}");
    assert!(!log.contains("CANARY"), "{log}");
}

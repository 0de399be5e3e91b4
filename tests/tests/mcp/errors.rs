use e2e::{Sandbox, json};

use crate::{sample, sample_command};

#[test]
fn a_failure_has_a_code_a_message_and_a_next_action() {
    let (_sandbox, server) = sample();
    let reply = server.begin("refuse", json!({ "text": "No." })).reply();
    let flat =
        r#"{"ok":false,"code":"refused","message":"No.","next_action":"Ask nicely.","status":403}"#;
    assert_eq!(reply.text, flat);
    assert_eq!(reply.err().to_string(), flat);
}

#[test]
fn an_envelope_holds_the_result_or_the_error() {
    let sandbox = Sandbox::new();
    let server = sandbox.mcp(sample_command(&sandbox).arg("--enveloped"));
    let expected = json!({ "ok": true, "result": { "client": "e2e" }, "ignored_arguments": ["x"] });
    assert_eq!(server.call("client", json!({ "x": 1 })), expected);
    let failure = server.fail("refuse", json!({ "text": "No." }));
    assert_eq!((&failure["ok"], &failure["error"]["code"]), (&json!(false), &json!("refused")));
}

#[test]
fn a_panic_is_a_failure_and_the_server_goes_on() {
    let (_sandbox, server) = sample();
    let failure = server.fail("panic", json!({ "text": "a bone" }));
    assert_eq!(failure["code"], "internal_error");
    assert_eq!(failure["message"], "The server has a bug: choked on a bone");
    assert_eq!(server.call("client", json!({}))["client"], "e2e");
}

#[test]
fn unknown_tools_and_garbage_do_not_end_the_session() {
    let (_sandbox, server) = sample();
    assert_eq!(server.begin("nope", json!({})).response()["error"]["code"], -32602);
    assert_eq!(server.request("no/such", json!({})).response()["error"]["code"], -32601);
    server.send("{not json");
    server.send("");
    assert_eq!(server.call("client", json!({}))["client"], "e2e");
}

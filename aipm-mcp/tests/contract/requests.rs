use std::collections::BTreeSet;

use serde_json::json;

use crate::session::{Session, command};
use crate::stand_in::{Answer, StandIn};

/// A tool and its arguments, and under it what must be sent.
const PINNED: &str = r#"
aipm_ja_faz {"intent": "a & b + c #1 100%"}
    GET /?q=a%20%26%20b%20%2B%20c%20%231%20100%25
health_check {}
    GET /
    GET /forgepilot/status
check_process {"name_contains": "日本", "title_contains": "t", "full_command_line": true}
    GET /processes?name_contains=%E6%97%A5%E6%9C%AC&title_contains=t
list_processes {"top": 5, "full_command_line": true}
    GET /processes
list_windows {}
    GET /windows
get_system_status {}
    GET /system
get_taskbar {}
    GET /taskbar
read_window {"hwnd": 7, "title_contains": "loses", "max_chars": 200}
    GET /window/text?hwnd=7&max_chars=200
get_ui_tree {"title_contains": "a=b?", "depth": "20", "max_nodes": 1000.0}
    GET /ui/tree?title_contains=a%3Db%3F&depth=20&max_nodes=1000
wait_for {"process_ended": "a", "process_started": "b", "window_title_contains": "c", "timeout": 9}
    GET /wait?process_ended=a&process_started=b&window_title_contains=c&timeout=9
wait_for {"file_stable": "C:\\a b.mp4", "file_exists": "/x", "stable_for": 3}
    GET /wait?file_stable=C%3A%5Ca%20b.mp4&file_exists=%2Fx&for=3&timeout=50
wait_for {"note_after_seq": 0}
    GET /wait?note_after_seq=0&timeout=50
wait_for {"note_after_seq": "now"}
    GET /wait?note_after_seq=now&timeout=50
get_recent_events {"type": "FILE_CHANGED", "limit": 1000}
    GET /events/history?type=file_changed&limit=1000
check_file {"path": "\\\\host\\Zoë\\1%2.txt"}
    GET /filesystem/watch?path=%5C%5Chost%5CZo%C3%AB%5C1%252.txt
get_app_knowledge {"name": "notepad", "top": 1, "role": "Edit", "action": "a", "include_shape": true}
    GET /knowledge/app?name=notepad
get_economy_stats {}
    GET /analytics/summary
get_audit_log {"limit": 3}
    GET /audit?limit=3
read_notes {"subject": "s", "para": "ana", "agent": "a", "since": "2h", "limit": 500, "after_seq": 0}
    GET /notes?subject=s&para=ana&agent=a&since=2h&limit=500&after_seq=0
ui_find {"hwnd": 7, "name_contains": "Save", "role": "Button", "limit": 200, "offset": 30}
    GET /ui/find?hwnd=7&name_contains=Save&role=Button&limit=200&offset=30
ui_find_at {"hwnd": 7, "x": -5, "y": 0}
    POST /ui/find_at?hwnd=7&x=-5&y=0
ui_act {"hwnd": 7, "intent": "click", "name_contains": "OK", "role": "Button"}
    POST /ui/act?hwnd=7&intencao=clicar&name_contains=OK&role=Button
ui_act {"hwnd": 7, "intent": "escrever", "text": "a\n{ENTER}", "element_index": 0}
    POST /ui/act?hwnd=7&intencao=escrever&texto=a%0A%7BENTER%7D&element_index=0
ui_act {"hwnd": 7, "intent": "select", "option": "C++", "element_index": 2}
    POST /ui/act?hwnd=7&intencao=escolher&opcao=C%2B%2B&element_index=2
ui_invoke {"hwnd": 7, "element_index": 0}
    POST /ui/invoke?hwnd=7&element_index=0
ui_set_value {"hwnd": 7, "name_contains": "Name", "value": ""}
    POST /ui/set_value?hwnd=7&name_contains=Name&value=
ui_select_option {"hwnd": 7, "element_index": 3, "option": "😀"}
    POST /ui/select_option?hwnd=7&element_index=3&option=%F0%9F%98%80
ui_send_keys {"hwnd": 7, "text": " a ", "key": "ctrl+enter"}
    POST /ui/send_keys?hwnd=7&text=%20a%20&key=ctrl%2Benter
ui_drag {"hwnd": 7, "from_index": 0, "to_index": 1, "steps": 4, "hold_ms": 0}
    POST /ui/drag?hwnd=7&from_index=0&to_index=1&steps=4&hold_ms=0
ui_drag {"hwnd": 7, "from_x": -1, "from_y": 2, "to_x": 3, "to_y": 4}
    POST /ui/drag?hwnd=7&from_x=-1&from_y=2&to_x=3&to_y=4
focus_window {"title_contains": "Notes"}
    POST /ui/focus?title_contains=Notes
report_task_outcome {"app": "a", "task": "t", "success": false, "steps": 2, "tokens_estimated": 9, "duration_s": 1.5, "screenshots_avoided": 0, "notes": "n"}
    POST /telemetry/task?app=a&task=t&success=false&steps=2&tokens_estimated=9&duration_s=1.5&screenshots_avoided=0&notes=n&agent=host
report_action_outcome {"app": "a", "action": "invoke", "element_role": "r", "element_name": "n", "ok": true, "ms": 40, "reason": "x"}
    POST /telemetry/action?app=a&action=invoke&element_role=r&element_name=n&ok=true&ms=40&reason=x&agent=host
post_note {"text": "@ana done", "subject": "s", "kind": "done"}
    POST /notes?text=%40ana%20done&subject=s&kind=done&agent=host
"#;

/// The tools whose whole route is an extension, with their arguments and their request.
const OWN_ROUTES: &[(&str, &str, &str)] = &[
    ("clipboard", r#"{"text": ""}"#, "/clipboard?text="),
    ("launch_app", r#"{"app": "a b", "open": "/c"}"#, "/apps/launch?app=a%20b&open=%2Fc"),
    (
        "manage_window",
        r#"{"hwnd": 7, "action": "Move", "x": -5}"#,
        "/window/manage?hwnd=7&action=move&x=-5",
    ),
    ("ui_steps", r#"{"hwnd": 7, "steps": [{"intent": "read"}]}"#, "/ui/steps?hwnd=7&timeout=50"),
];

#[test]
fn every_tool_sends_exactly_its_request() {
    let engine = StandIn::always(200, json!({ "processes": [], "satisfied": true }));
    let mut session = Session::with(&engine);
    let mut pinned = BTreeSet::new();
    let mut lines = PINNED.trim().lines().peekable();
    while let Some((tool, arguments)) = lines.next().and_then(|line| line.split_once(' ')) {
        let expected = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
        let expected: Vec<_> = expected.map(str::trim).collect();
        let reply = session.call(tool, arguments.parse().unwrap());
        assert_eq!(engine.requests(), expected, "{reply}");
        assert_eq!(reply.get("code").or(reply.get("ignored_arguments")), None, "{tool}");
        pinned.insert(tool);
    }
    let list = session.request("tools/list", json!({}));
    let listed = list["tools"].as_array().unwrap().iter().filter_map(|tool| tool["name"].as_str());
    let listed = listed.filter(|name| OWN_ROUTES.iter().all(|(tool, ..)| tool != name));
    assert_eq!((pinned.len(), pinned), (28, listed.collect()));
}

#[test]
fn names_are_made_safe_for_a_header_and_proxies_are_ignored() {
    let (engine, proxy) = (StandIn::always(200, "{}"), StandIn::always(200, "{}"));
    let mut server = command();
    server.env("AIPM_API", &engine.url).env("AIPM_AGENT_NAME", "My Bot_1!");
    server.env("HTTP_PROXY", &proxy.url).env("ALL_PROXY", &proxy.url).env("NO_PROXY", "");
    Session::start(&mut server, "Zed (β)\r\nX: 1").call("focus_window", json!({ "hwnd": 1 }));

    let head = engine.heads().remove(0);
    assert!(
        head.contains(&"user-agent: AIPM-Agent/mybot_1 (Zed X: 1) mcp:Zed X: 1".into()),
        "{head:?}"
    );
    assert!(head.contains(&"content-length: 0".into()), "{head:?}");
    assert!(proxy.requests().is_empty());
}

#[test]
fn an_extension_is_sent_only_to_an_engine_that_lists_it() {
    let tail = json!({ "hwnd": 7, "tail_lines": 5 });
    let vendor = StandIn::always(200, "{}");
    assert_eq!(Session::with(&vendor).call("read_window", tail.clone())["code"], "unsupported");
    assert_eq!(vendor.requests(), ["GET /"]);

    let ours = StandIn::always(200, json!({ "capabilities": ["/window/text?tail_lines"] }));
    Session::with(&ours).call("read_window", tail);
    assert_eq!(ours.requests(), ["GET /", "GET /window/text?hwnd=7&tail_lines=5"]);
}

#[test]
fn a_route_of_our_own_is_called_only_on_an_engine_that_lists_it() {
    for (tool, arguments, target) in OWN_ROUTES {
        let call = |engine: &StandIn| Session::with(engine).call(tool, arguments.parse().unwrap());
        let vendor = StandIn::always(200, "{}");
        assert_eq!(call(&vendor)["code"], "unsupported");
        assert_eq!(vendor.requests(), ["GET /"]);

        let ours = StandIn::always(200, json!({ "capabilities": [target.split('?').next()] }));
        call(&ours);
        assert_eq!(ours.requests(), ["GET /", &format!("POST {target}")]);
    }
}

#[test]
fn bad_arguments_send_nothing() {
    let engine = StandIn::always(200, "{}");
    let mut session = Session::with(&engine);
    for (tool, arguments, named) in [
        ("read_window", json!({}), "`hwnd` or `title_contains`"),
        ("wait_for", json!({ "timeout": 5 }), "needs a condition"),
        ("wait_for", json!({ "file_exists": "/a", "timeout": 51 }), "`timeout`"),
        ("ui_send_keys", json!({ "hwnd": 1 }), "`text` or `key`"),
        ("ui_drag", json!({ "hwnd": 1, "from_index": 1 }), "`to_index`"),
        ("post_note", json!({ "text": "x".repeat(501) }), "`text`"),
        ("check_file", json!({ "path": "x".repeat(70_000) }), "64 KiB"),
    ] {
        let error = session.call(tool, arguments);
        assert_eq!(error["code"], "invalid_params");
        assert!(error["message"].as_str().unwrap().contains(named), "{error}");
    }
    assert!(engine.requests().is_empty());
}

#[test]
fn cancelling_a_call_closes_its_request() {
    let engine = StandIn::new(|_| Answer::Silence);
    let next = || {
        let polls =
            (0..12_000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(5)));
        polls.into_iter().find_map(|_| engine.requests().pop()).unwrap()
    };
    let mut session = Session::with(&engine);
    let wait = json!({ "name": "wait_for", "arguments": { "process_ended": "a" } });
    session.send(json!({ "id": 2, "method": "tools/call", "params": wait }));
    assert!(next().starts_with("GET /wait"));
    session.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    assert_eq!(next(), "hung up");
    // A call that had run into its time limit instead would have been answered first.
    assert!(session.request("tools/list", json!({}))["tools"].is_array());
}

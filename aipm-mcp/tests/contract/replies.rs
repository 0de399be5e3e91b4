use serde_json::{Value, json};

use crate::session::Session;
use crate::stand_in::{Answer, StandIn, answer};

fn given(status: u16, body: &Value, tool: &str, arguments: Value) -> Value {
    Session::with(&StandIn::always(status, body)).call(tool, arguments)
}

#[test]
fn missing_null_unknown_and_misshapen_fields_come_through() {
    let window = json!({ "hwnd": "0x1F", "title": null, "z_order": 2, "rect": { "left": 1 } });
    for (tool, arguments, body) in [
        ("list_windows", json!({}), json!({ "windows": [window], "novo": [1] })),
        ("list_windows", json!({}), json!({ "janelas": [] })),
        ("read_window", json!({ "hwnd": 1 }), json!({ "texto": "olá", "chars": 3 })),
        ("get_recent_events", json!({}), json!({ "events": [{ "type": "usb_inserido" }] })),
        ("ui_act", json!({ "hwnd": 1, "intent": "click" }), json!({ "mecanismo": "outro" })),
        ("check_file", json!({ "path": "a" }), json!({ "exists": false, "size": null })),
        ("get_system_status", json!({}), json!({})),
    ] {
        assert_eq!(given(200, &body, tool, arguments), body, "{tool}");
    }
}

#[test]
fn each_broken_reply_has_its_own_error_and_the_server_goes_on() {
    let raw = |text: &str| Answer::Bytes(text.into());
    let mut script = [
        answer(200, "<html>a router's login page</html>"),
        answer(200, r#"{"routes": [1,"#),
        raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}"),
        raw("HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n"),
        // A read is sent once more.
raw(""),
raw(""),
        answer(200, " ".repeat((32 << 20) + 1)),
        answer(200, "\u{feff}{\"text\": \"fine\"}"),
        Answer::Silence,
    ]
    .into_iter();
    let engine = StandIn::new(move |_| script.next().unwrap());
    let mut session = Session::with(&engine);
    let mut read = || session.call("read_window", json!({ "hwnd": 1 }));
    for code in [
        "invalid_reply",
        "reply_cut_short",
        "reply_cut_short",
        "invalid_reply",
        "connection_lost",
        "reply_too_large",
    ] {
        assert_eq!(read()["code"], code);
    }
    assert_eq!(read()["text"], "fine");
    assert_eq!(session.call("health_check", json!({}))["code"], "timeout");
}

#[test]
fn an_engine_error_keeps_its_body_and_gains_a_next_step() {
    let fails =
        |status, body| given(status, &body, "ui_invoke", json!({ "hwnd": 1, "element_index": 2 }));
    let paused = fails(503, json!({ "error": "paused" }));
    assert_eq!(
        json!([paused["ok"], paused["code"], paused["http_status"]]),
        json!([false, "api_paused", 503])
    );
    assert!(paused["next_action"].as_str().unwrap().contains("Resume API"));

    let denied = fails(403, json!({ "error": "action_denied", "process": "cmd" }));
    assert!(denied["next_action"].as_str().unwrap().contains("Agent actions"));
    assert_eq!(denied["process"], "cmd");

    let unknown = fails(418, json!({ "error": "novo_erro", "next_action": "Espere." }));
    assert_eq!([&unknown["code"], &unknown["next_action"]], ["novo_erro", "Espere."]);

    let mechanism = fails(200, json!({ "ok": false, "error": "valor_nao_aplicado" }));
    assert!(mechanism["try_instead"].as_str().unwrap().contains("ui_act"));
}

#[test]
fn a_remedy_is_named_as_its_tool() {
    let told = |remedy: &str| {
        let body = json!({
            "error": "valor_nao_aplicado", "message": "no", "next_action": "Look (call it).",
            "advice": "Look.", "remedy": remedy,
        });
        given(422, &body, "ui_invoke", json!({ "hwnd": 1, "element_index": 2 }))
    };
    let expected = json!({
        "ok": false, "code": "valor_nao_aplicado", "error": "valor_nao_aplicado", "message": "no",
        "next_action": "Look (call get_ui_tree).", "try_instead": "Look (call get_ui_tree).",
        "http_status": 422,
    });
    assert_eq!(told("GET /ui/tree"), expected);
    assert_eq!(told("GET /of/a/newer/engine")["next_action"], "Look (call it).");
}

#[test]
fn processes_are_tidied_ordered_and_cut() {
    let busy = |n| json!({ "name": "a", "cpu_percent": n, "title": null, "status": "running", "parent": "a" });
    let windowed =
        json!({ "name": "w", "title": "W", "cpu_percent": 0, "command_line": "é".repeat(121) });
    let body =
        json!({ "count": 12, "processes": Vec::from_iter((1..12).map(busy).chain([windowed])) });

    let check = given(200, &body, "check_process", json!({ "name_contains": "a" }));
    assert_eq!(json!([check["running"], check["matches"]]), json!([true, 12]));
    assert_eq!(check["processes"].as_array().unwrap().len(), 10);
    assert_eq!(check["processes"][0]["command_line"], "é".repeat(120) + "…");
    assert_eq!(check["processes"][1], json!({ "name": "a", "cpu_percent": 11 }));

    let list = given(200, &body, "list_processes", json!({ "top": 1 }));
    assert_eq!(json!([list["count"], list["truncated"]]), json!([12, true]));
    let unreadable = given(200, &json!({ "processos": [] }), "check_process", json!({}));
    assert_eq!(unreadable["code"], "invalid_reply", "never a false `running: false`");
}

#[test]
fn knowledge_is_filtered_and_every_cut_is_declared() {
    let recipe = |role: Value| json!({ "element_role": role, "action": "invoke" });
    let recipes = [json!("Edit"), Value::Null, json!("Button")].map(recipe);
    let body = json!({ "known": true, "recipes": recipes, "common_failures": [{}, {}], "ui_shape": { "n": 1 } });
    let known =
        given(200, &body, "get_app_knowledge", json!({ "name": "a", "role": "button", "top": 1 }));
    let expected = json!({
        "known": true, "recipes": [recipes[1]], "common_failures": [{}],
        "recipes_total": 3, "recipes_matched": 2, "recipes_omitted": 1,
        "common_failures_omitted": 1, "ui_shape_omitted": true,
    });
    assert_eq!(known, expected);
}

#[test]
fn health_warns_about_forgepilot_and_leaves_out_the_catalogue() {
    for (status, forgepilot, warning) in [
        (200, json!({ "installed": true, "running": true, "port_responding": true }), None),
        (200, json!({ "installed": true, "running": false }), Some("forgepilot_instalado_parado")),
        (200, json!({ "installed": false }), Some("forgepilot_nao_instalado")),
        (404, json!({ "error": "not_found" }), Some("forgepilot_status_desconhecido")),
    ] {
        let engine = StandIn::new(move |request| match request {
            "GET /" => answer(200, json!({ "version": "2.1", "endpoints": ["GET /taskbar"] })),
            _ => answer(status, &forgepilot),
        });
        let health = Session::with(&engine).call("health_check", json!({}));
        assert_eq!(json!([health["ok"], health["backend"]["version"]]), json!([true, "2.1"]));
        assert_eq!(health["warnings"][0]["code"].as_str(), warning);
        assert!(!health.to_string().contains("/taskbar"), "{health}");
    }
}

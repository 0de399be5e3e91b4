//! Marked text goes on screen and into every typed argument, and must be found nowhere else.

use std::collections::BTreeSet;

use e2e::{Desktop, Value, json, until};

#[test]
fn on_x11() {
    no_tool_stores_or_logs_screen_text_or_typed_text(Desktop::x11());
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn on_gnome() {
    no_tool_stores_or_logs_screen_text_or_typed_text(Desktop::gnome().set_up("aipm"));
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn on_kde() {
    no_tool_stores_or_logs_screen_text_or_typed_text(Desktop::kde().set_up("aipm"));
}

fn no_tool_stores_or_logs_screen_text_or_typed_text(mut desktop: Desktop) {
    desktop.set("RUST_LOG", "trace");
    desktop.write("aipm/actions.cfg", "actions = on\nallow = zenity");
    desktop.write("aipm/sharing.cfg", "clipboard = on\nnotifications = on");
    let form = [
        "zenity",
        "--forms",
        "--title=Form CANARY",
        "--text=CANARY text",
        "--ok-label=Send CANARY",
        "--add-entry=Name CANARY",
        "--add-combo=Colour CANARY",
        "--combo-values=CANARY red|CANARY blue",
    ];
    let mut app = desktop.open(&form, "Form");
    let (server, hwnd) = (desktop.aipm(), app.window);
    let find = |role| {
        server.begin("ui_find", json!({ "hwnd": hwnd, "role": role })).reply().body["elements"][0]
            .take()
    };
    until("the form", || find("ComboBox").is_object());
    let (field, combo) = (find("Edit"), find("ComboBox"));
    let (edit, list) = (&field["element_index"], &combo["element_index"]);
    let [x, y] = ["x", "y"].map(|axis| field["rect"][axis].as_i64().expect("a place") + 5);

    let (mut used, mut seen) = (BTreeSet::new(), String::new());
    let mut call = |tool: &'static str, arguments: Value| {
        used.insert(tool);
        // Debian 13's zenity has GTK 4's old combo box, which shows its options to nobody.
        seen += &match arguments["option"].is_string() && desktop.has_portals() {
            true => server.fail(tool, arguments),
            false => server.call(tool, arguments),
        }
        .to_string();
    };
    for tool in
        ["health_check", "list_processes", "list_windows", "get_system_status", "get_taskbar"]
    {
        call(tool, json!({}));
    }
    call("aipm_ja_faz", json!({ "intent": "read a window" }));
    call("check_process", json!({ "name_contains": "zenity" }));
    call("check_file", json!({ "path": "/" }));
    call("read_window", json!({ "hwnd": hwnd }));
    call("get_ui_tree", json!({ "hwnd": hwnd }));
    call("ui_find", json!({ "hwnd": hwnd }));
    call("ui_find_at", json!({ "hwnd": hwnd, "x": x, "y": y }));
    for condition in ["window_title_contains", "text_contains", "text_matches", "element_appears"] {
        call("wait_for", json!({ "hwnd": hwnd, condition: "CANARY" }));
    }
    call("wait_for", json!({ "hwnd": hwnd, "element_gone": "CANARY gone" }));
    call(
        "ui_set_value",
        json!({ "hwnd": hwnd, "element_index": edit, "value": "CANARY 1", "observe": true }),
    );
    call(
        "ui_act",
        json!({ "hwnd": hwnd, "element_index": edit, "intent": "type", "text": "CANARY 2" }),
    );
    call(
        "ui_select_option",
        json!({ "hwnd": hwnd, "element_index": list, "option": "CANARY red" }),
    );
    call(
        "ui_act",
        json!({ "hwnd": hwnd, "element_index": list, "intent": "select", "option": "CANARY blue" }),
    );
    call("manage_window", json!({ "hwnd": hwnd, "action": "restore" }));
    let notifications = json!({ "type": "notification" });
    call("get_recent_events", notifications.clone());
    let _notifier =
        desktop.spawn(&["/usr/bin/python3", &e2e::app("notifier.py"), "CANARY", "CANARY"]);
    until("the notification", || {
        server.call("get_recent_events", notifications.clone())["events"][0]["body"] == "CANARY"
    });
    call("clipboard", json!({ "text": "CANARY copied" }));
    call("clipboard", json!({}));
    call("focus_window", json!({ "hwnd": hwnd }));
    call("ui_drag", json!({ "hwnd": hwnd, "from_x": x, "from_y": y, "to_x": x + 20, "to_y": y }));
    call("ui_send_keys", json!({ "hwnd": hwnd, "text": "CANARY 3", "key": "z" }));
    let steps = json!([
        { "intent": "type", "element_index": edit, "text": "CANARY 4" },
        { "intent": "keys", "text": "CANARY 5" },
        { "intent": "wait", "text_contains": "CANARY" },
        { "intent": "read" },
    ]);
    call("ui_steps", json!({ "hwnd": hwnd, "steps": steps, "observe": true }));
    call(
        "report_action_outcome",
        json!({ "app": "zenity", "action": "invoke", "reason": "CANARY" }),
    );
    call("report_task_outcome", json!({ "app": "zenity" }));
    // A note is stored on purpose, so its mark is another.
    call("post_note", json!({ "text": "PIGEON" }));
    for tool in ["read_notes", "get_recent_events", "get_economy_stats"] {
        call(tool, json!({}));
    }
    server.fail(
        "ui_select_option",
        json!({ "hwnd": hwnd, "element_index": list, "option": "CANARY green" }),
    );
    server.fail("ui_send_keys", json!({ "hwnd": hwnd, "key": "CANARY" }));
    server
        .fail("ui_steps", json!({ "hwnd": hwnd, "steps": [{ "intent": "CANARY", "CANARY": 1 }] }));
    server.fail("launch_app", json!({ "app": "mousepad", "open": "https://example.org/CANARY" }));
    call("ui_invoke", json!({ "hwnd": hwnd, "name_contains": "Send" }));
    call("get_app_knowledge", json!({ "name": "zenity", "include_shape": true }));
    call("get_audit_log", json!({}));

    assert_eq!(used.len(), 31);
    assert!(app.process.wait().success() && app.process.output().contains("CANARY 5"));
    assert_eq!(app.process.output().contains("CANARY blue"), !desktop.has_portals());
    assert!(seen.contains("Send CANARY") && seen.contains("CANARY copied"));

    let audit = server.call("get_audit_log", json!({ "limit": 1000 })).to_string();
    server.close();
    for span in
        ["request{method=\"POST\" path=\"/ui/act\"}", ":snapshot{", ":perform:", ":press_keys:"]
    {
        assert!(server.stderr().contains(span), "no span {span}");
    }
    for text in [audit, server.stderr()].map(|text| text.to_uppercase()) {
        assert!(text.contains("UI_SEND_KEYS") || text.contains("/UI/SEND_KEYS"));
        assert!(
            !text.contains("CANARY") && !text.contains("PIGEON") && !text.contains("KEY=Z"),
            "{text}"
        );
    }
    let holding = |mark| desktop.try_run(&["grep", "-ril", mark, "aipm"]).unwrap_or_default();
    assert_eq!([holding("CANARY"), holding("PIGEON")], ["", "aipm/notes.jsonl"]);
}

//! The gate, Windows' own prompts, and what must never leave a window.

use std::fs;
use std::path::Path;

use e2e::{Desktop, Sandbox, Value, assert_says, json};

use crate::aipm_json;
use crate::scene::{Scene, middle, reported, reports};

#[test]
fn only_an_allowed_app_is_acted_on() {
    let scene = Scene::new();
    let app = scene.script("controls/classic.py", &[], "Controls");
    for allowed in [None, Some("notepad")] {
        allowed.inspect(|name| scene.allow_named([name]));
        for (tool, arguments) in [
            ("ui_invoke", json!({"name_contains": "Agree"})),
            ("ui_set_value", json!({"name_contains": "Name", "value": "x"})),
            ("ui_send_keys", json!({"text": "x"})),
            ("focus_window", json!({})),
            ("manage_window", json!({"action": "close"})),
        ] {
            scene.refused("action_denied", tool, &app, arguments);
        }
    }
    assert!(scene.text(&app).contains("[ ] Agree"));
    assert_eq!(app.process.output(), "");

    scene.write("aipm/hidden.cfg", "hide = python");
    assert_eq!(scene.listing_of(&app), None);
    scene.refused("app_hidden", "read_window", &app, json!({}));
}

#[test]
fn a_name_may_end_in_exe_and_is_quoted_for_cmd() {
    let scene = Scene::new();
    let app = scene.classic_as("a & %b%", "Odd", "Form");
    let refusal = scene.refused("action_denied", "focus_window", &app, json!({}));
    assert_says(&refusal["next_action"], r#"`aipm allow "a & ?b?"`"#);
    scene.allow_named(["A & %b%.EXE"]);
    scene.focus(&app);
    scene.refused("invalid_params", "ui_send_keys", &app, json!({"key": "ctrl+escape"}));
    assert_eq!(aipm_json(&scene, &["deny", "a & %b%.exe"])["allowed"], json!([]));
    scene.refused("action_denied", "focus_window", &app, json!({}));
}

#[test]
fn no_path_leads_to_another_host_or_a_device() {
    let sandbox = Sandbox::new();
    let server = sandbox.aipm();
    for path in [r"\\localhost\share\a", r"\\?\UNC\localhost\share", r"\\.\pipe\a"] {
        assert_says(&server.fail("check_file", json!({"path": path}))["message"], "on no drive");
    }
}

/// Wine has no such prompts, so the form takes the name of their program or of their window.
#[test]
fn a_prompt_of_windows_is_never_answered() {
    let scene = Scene::new();
    scene.allow_named(["consent", "credentialuibroker", "mail", "maps", "systemsettings"]);
    for (program, class) in [
        ("consent", "Form"),
        ("mail", "Credential Dialog Xaml Host"),
        ("maps", "Shell_SystemDialog"),
    ] {
        let app = scene.classic_as(program, program, class);
        let click = json!({"name_contains": "Agree"});
        let refusal = scene.refused("action_denied", "ui_invoke", &app, click);
        assert!(refusal["message"].as_str().unwrap().contains("never act"), "{refusal}");
        assert_eq!(reports(&app, "Agree"), [Value::Null; 0]);
    }
    let settings = scene.classic_as("SystemSettings", "Rename your PC", "Shell_SystemDialog");
    scene.call("ui_invoke", &settings, json!({"name_contains": "Agree"}));
    reported(&settings, "Agree");
}

#[test]
fn the_unseen_console_of_a_terminals_pane_is_no_window() {
    let scene = Scene::new();
    let app = scene.script("controls/classic.py", &["Unseen", "PseudoConsoleWindow"], "Unseen");
    assert_eq!(scene.listing_of(&app), None);
}

#[test]
fn a_password_is_never_told_and_nothing_shown_or_typed_is_kept() {
    let mut desktop = Desktop::windows();
    desktop.set("RUST_LOG", "trace");
    desktop.write("aipm/sharing.cfg", "clipboard = on");
    let scene = Scene::on(desktop);
    let app = scene.script("controls/classic.py", &["CANARY form"], "CANARY form");
    scene.allow_named(["python"]);
    scene.focus(&app);
    let field = scene.call("ui_find", &app, json!({"name_contains": "Password", "role": "Edit"}));
    let (index, (x, y)) = (&field["elements"][0]["element_index"], middle(&field["elements"][0]));

    let mut told = String::new();
    for (tool, arguments) in [
        ("ui_set_value", json!({"name_contains": "Name", "value": "CANARY name"})),
        ("ui_set_value", json!({"element_index": index, "value": "SECRET", "observe": true})),
        ("ui_act", json!({"element_index": index, "intent": "focus"})),
        ("ui_send_keys", json!({"text": "SECRET", "observe": true})),
        ("read_window", json!({})),
        ("get_ui_tree", json!({"depth": 30})),
        ("ui_find", json!({})),
        ("ui_find_at", json!({"x": x, "y": y})),
        ("wait_for", json!({"text_contains": "CANARY"})),
    ] {
        told += &scene.call(tool, &app, arguments).to_string();
    }
    assert_eq!(reported(&app, "Password")["value"], "SECRETSECRET");
    assert!(told.contains("CANARY name") && told.contains("password"), "{told}");
    assert!(!told.contains("SECRET") && !told.contains("***"), "{told}");
    assert_eq!(scene.call("ui_find", &app, json!({"name_contains": "CRET"}))["total"], 0);
    scene.aipm.call("clipboard", json!({"text": "CANARY copied"}));
    scene.aipm.call("clipboard", json!({}));

    let audit = scene.aipm.call("get_audit_log", json!({"limit": 1000})).to_string();
    scene.aipm.close();
    let (log, stored) = (scene.aipm.stderr(), contents(&scene.data_dir()));
    assert!(log.contains(":perform:") && stored.contains("set_value"));
    for kept in [audit, log, stored].map(|text| text.to_uppercase()) {
        assert!(!kept.contains("CANARY") && !kept.contains("SECRET"), "{kept}");
    }
}

pub(crate) fn contents(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

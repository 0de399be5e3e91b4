//! Apps that hang, exit or are huge.

use e2e::{Signal, assert_has, assert_says, eventually, json, until};

use crate::scene::{Scene, aimed};

fn peak_mib(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}

#[test]
fn a_stopped_app_costs_only_the_calls_aimed_at_it() {
    let scene = Scene::x11();
    let (mut stopped, healthy) = (scene.form(), scene.script("form.py", "Healthy", &[]));
    stopped.process.signal(Signal::STOP);
    let calls = ["read_window", "get_ui_tree", "ui_find"]
        .map(|tool| scene.aipm.begin(tool, aimed(&stopped, json!({}))));
    assert!(scene.text(&healthy).contains("Ready"));
    assert_eq!(scene.aipm.call("list_windows", json!({}))["windows"].as_array().unwrap().len(), 2);
    assert!(!calls.iter().any(e2e::Pending::is_done), "the others were answered first");
    for call in calls {
        assert_eq!(call.reply().err()["code"], "ui_timeout");
    }
    stopped.process.signal(Signal::CONT);
    assert!(scene.text(&stopped).contains("Ready"));
}

#[test]
fn an_app_that_exits_in_mid_read_is_a_clear_error() {
    let scene = Scene::x11();
    let mut form = scene.form();
    form.process.signal(Signal::STOP);
    let read = scene.aipm.begin("read_window", aimed(&form, json!({})));
    until("the read to be under way", || {
        scene.aipm.call("get_audit_log", json!({})).to_string().contains("/window/text")
    });
    form.process.signal(Signal::KILL);
    let error = read.reply().err();
    assert!(
        ["app_exited", "janela_nao_encontrada"].contains(&error["code"].as_str().unwrap()),
        "{error}"
    );
}

#[test]
fn a_page_of_50_000_nodes_gives_bounded_declared_answers() {
    let scene = Scene::x11();
    let page = scene.open_page(7500);
    let answer = |tool, arguments: e2e::Value, is_it: &dyn Fn(&e2e::Value) -> bool| {
        eventually(tool, || {
            let reply = scene.aipm.begin(tool, aimed(&page, arguments.clone())).reply();
            Some(reply).filter(|reply| !reply.is_error && is_it(&reply.body))
        })
    };
    let found = answer("ui_find", json!({"name_contains": "Order 7"}), &|it| it["total"] != 0);
    assert_eq!(found.body["truncated"], true);
    let tree =
        answer("get_ui_tree", json!({"depth": 30, "max_nodes": 100}), &|it| it["nodes"] == 100);
    assert!(tree.body["truncated"] == true && tree.text.len() < 10_000);
    let text = answer("read_window", json!({"max_chars": 200}), &|it| it["chars"] == 200);
    assert_eq!(text.body["truncated"], true);
    assert!(peak_mib(scene.aipm.pid()) < 250);
}

#[test]
fn an_empty_page_is_not_taken_for_a_complete_answer() {
    let scene = Scene::x11();
    let page = scene.chromium(0);
    scene.run(&["xdotool", "key", "F2"]);
    let find = || scene.call("ui_find", &page, json!({"name_contains": "Submit"}));
    let none = eventually("the page to empty", || Some(find()).filter(|it| it["total"] == 0));
    assert_says(&none["next_action"], "empty, or still loading");
}

#[test]
fn texts_of_100_000_lines_give_bounded_declared_answers() {
    let scene = Scene::x11();
    let terminal = scene.terminal();
    terminal.print(&(1..=100_000).map(|n| format!("line {n}\n")).collect::<String>());
    assert!(scene.shows(&terminal.app, "line 100000")["chars"].as_u64().unwrap() < 1000);

    let editor = scene.script("long_text.py", "Long", &["100000"]);
    let start = scene.call("read_window", &editor, json!({"max_chars": 200}));
    assert_has(&start, json!({"chars": 200, "truncated": true}));
    assert_says(&start["text"], "line 1\nline 2\n");
    assert_eq!(scene.call("read_window", &editor, json!({"tail_lines": 1}))["text"], "line 100000");
    assert!(peak_mib(scene.aipm.pid()) < 150);
}

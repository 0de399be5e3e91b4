use std::fs;

use e2e::{Sandbox, json};

use crate::{Served, each};

#[test]
fn reported_actions_teach_the_next_agent() {
    let sandbox = Sandbox::new();
    let first = sandbox.aipm();
    let save =
        json!({ "app": "Mousepad", "action": "invoke", "element_role": "Button", "ok": true });
    first.call("report_action_outcome", save.clone());
    first.call("report_action_outcome", save);
    let failure = json!({ "app": "mousepad", "action": "set_value", "reason": "It said CANARY" });
    let coerced = first.call("report_action_outcome", failure);
    assert_eq!(coerced["reason_normalized"], "outro");
    assert!(coerced["vocabulario"].as_array().unwrap().contains(&json!("acao_bloqueada")));
    first.close();

    let known = sandbox.aipm().call("get_app_knowledge", json!({ "name": "mousepad" }));
    assert_eq!(
        known["recipes"],
        json!([{ "element_role": "Button", "action": "invoke", "successes": 2 }])
    );
    assert_eq!(
        known["common_failures"],
        json!([{ "action": "set_value", "reason": "outro", "count": 1 }])
    );
    assert_eq!(sandbox.try_run(&["grep", "-r", "CANARY", "aipm"]), Err(String::new()));

    let engine = Served::start(&sandbox);
    assert_eq!(each(&engine.ask("GET /analytics/actions")["actions"], "failures"), [0, 1]);
    fs::remove_dir_all(sandbox.path("aipm/db")).ok();
    assert_eq!(engine.ask("GET /knowledge/app?name=mousepad")["known"], false);
}

#[test]
fn measured_and_reported_savings_stay_apart() {
    let sandbox = Sandbox::new();
    let server = sandbox.aipm();
    server.call("check_file", json!({ "path": "/" }));
    server.call("read_notes", json!({}));
    server.fail("list_windows", json!({}));
    server.call(
        "report_task_outcome",
        json!({ "app": "a", "success": true, "screenshots_avoided": 10 }),
    );

    let economy = server.call("get_economy_stats", json!({}));
    assert_eq!(economy["economy_measured_by_api"], json!({ "queries": 1, "tokens_saved": 2705 }));
    assert_eq!(economy["economy_reported_by_agents"]["tokens_saved"], 27_050);
    assert_eq!(economy["assumptions"]["tokens_per_screenshot"], 2765);
}

use std::collections::HashSet;
use std::fs;

use e2e::{Mcp, Sandbox, Signal, eventually, json, until};

use crate::{aipm_json, ask};

fn hosts_the_engine(server: &Mcp) -> bool {
    let threads =
        fs::read_dir(format!("/proc/{}/task", server.pid())).into_iter().flatten().flatten();
    let mut names =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("comm")).ok());
    names.any(|name| name == "aipm-engine\n")
}

fn open_waits(sandbox: &Sandbox) -> Option<u64> {
    let url = fs::read_to_string(sandbox.path("aipm/endpoint.txt")).ok()?;
    ask(url.trim().strip_prefix("http://")?, "GET /activity").ok()?["open_waits"].as_u64()
}

#[test]
fn eight_agents_share_one_engine_and_lose_no_wait_with_its_host() {
    let sandbox = Sandbox::new();
    let mut agents: Vec<_> = (0..8).map(|_| sandbox.aipm()).collect();
    let checks: Vec<_> =
        agents.iter().map(|agent| agent.begin("health_check", json!({}))).collect();
    let urls: HashSet<_> =
        checks.into_iter().map(|check| check.reply().ok()["api_url"].take()).collect();
    assert_eq!(urls.len(), 1);

    for signal in [Signal::KILL, Signal::TERM] {
        assert_eq!(agents.iter().filter(|agent| hosts_the_engine(agent)).count(), 1);
        let host = agents.remove(agents.iter().position(hosts_the_engine).unwrap());
        let name = format!("{signal:?}");
        let wait = json!({ "file_exists": sandbox.path(&name) });
        let waits: Vec<_> =
            agents.iter().map(|agent| agent.begin("wait_for", wait.clone())).collect();
        until("all to wait", || open_waits(&sandbox) == Some(waits.len() as u64));

        host.stop(signal);
        sandbox.write(&name, "");
        assert!(waits.into_iter().all(|wait| wait.reply().ok()["satisfied"] == true));
    }
}

#[test]
fn an_idle_agent_takes_over_and_declares_the_events_that_were_lost() {
    let sandbox = Sandbox::new();
    let (host, heir) = (sandbox.aipm(), sandbox.aipm());
    host.call("post_note", json!({ "text": "before" }));
    let seen = heir.call("get_recent_events", json!({}))["max_seq"].take();
    host.close();

    eventually("a new engine", || aipm_json(&sandbox, &["status"])["engine"].as_str().map(drop));
    assert!(hosts_the_engine(&heir));
    let events = heir.call("get_recent_events", json!({ "after_seq": seen }));
    assert!(events["gap"] == true && events["max_seq"].as_u64() > seen.as_u64(), "{events}");
    assert_eq!(heir.call("post_note", json!({ "text": "after" }))["seq"], 2);
}

#[test]
fn with_the_engine_off_none_is_started() {
    let mut sandbox = Sandbox::new();
    let refusal = sandbox.set("AIPM_ENGINE", "off").aipm().fail("health_check", json!({}));
    assert_eq!(refusal["code"], "connection_refused");
    assert!(!sandbox.data_dir().exists());
}

//! Runs `docs/guide.md` on a real desktop: its commands, and its calls with their replies.
//! It prints what happened, from which `scripts/record` makes the README's recording.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::{collections::HashMap, env, fs};

use e2e::{Desktop, Mcp, Process, Value, binary, json, until};

/// Fields whose values differ from run to run. Only their types must be as in the guide.
const VARYING: &str = "hwnd window pid cursor element_index x y w h waited_s elapsed_ms samples \
    still_for_ms occluded_ms rmse peak";
/// What the guide calls the folder that the commands run in.
const HOME: &str = "/home/me";

struct Session {
    aipm: Mcp,
    pir: Mcp,
    background: Vec<Process>,
    /// A line that ends in `&`, which starts once the agent is waiting for it.
    pending: Option<String>,
    desktop: Desktop,
    /// The real id of each window that the guide has shown.
    windows: HashMap<String, String>,
    /// Each reply that is not as the guide says.
    differences: Vec<String>,
}

impl Session {
    fn start() -> Self {
        let mut desktop = Desktop::x11();
        let programs = binary("aipm").parent().unwrap().display().to_string();
        desktop.set("PATH", format!("{programs}:{}", env::var("PATH").unwrap()));
        let (aipm, pir) = (desktop.aipm(), desktop.pir());
        let (background, pending, windows, differences) = Default::default();
        Self { aipm, pir, background, pending, desktop, windows, differences }
    }

    /// Runs a line on a terminal, at which the person answers `y`.
    fn run(&mut self, line: &str) {
        println!("$ {line}");
        match line.strip_suffix('&') {
            Some(line) => self.pending = Some(line.to_owned()),
            None => assert!(self.at_a_terminal("echo y", line).wait().success(), "{line}"),
        }
    }

    fn at_a_terminal(&self, keys: &str, line: &str) -> Process {
        let script = format!(r#"{keys} | script --quiet --return --command "$0" /dev/null"#);
        self.desktop.spawn(&["sh", "-c", &script, line])
    }

    fn waits_so_far(&self) -> usize {
        self.aipm.call("get_audit_log", json!({})).to_string().matches("/wait").count()
    }

    fn call(&mut self, call: &str, shown: &str) {
        let (tool, arguments) = call.trim().split_once(' ').unwrap();
        let mut arguments = arguments.to_owned();
        for (shown, real) in &self.windows {
            arguments = arguments.replace(shown, real);
        }
        let server = if tool.starts_with("pir_") { &self.pir } else { &self.aipm };
        let pending = self.pending.take().map(|line| (line, self.waits_so_far()));
        let call_under_way = server.begin(tool, serde_json::from_str(&arguments).unwrap());
        if let Some((line, earlier_waits)) = pending {
            until("the wait", || self.waits_so_far() > earlier_waits);
            self.background.push(self.at_a_terminal("sleep infinity", &line));
        }
        let reply = call_under_way.reply().text;
        let reply = reply.replace(self.desktop.path("").to_str().unwrap(), &format!("{HOME}/"));
        println!("→ {}\n← {reply}", call.trim());

        let (shown, real) = (serde_json::from_str(shown), serde_json::from_str(&reply));
        let (shown, real): (Value, Value) = (shown.unwrap(), real.unwrap());
        if !is_alike(&shown, &real) {
            self.differences.push(format!("→{call}← {reply}"));
        }
        if shown["hwnd"].is_number() {
            self.windows.insert(shown["hwnd"].to_string(), real["hwnd"].to_string());
            self.wait_until_started(&real["hwnd"]);
        }
    }

    /// A reader takes longer to get to the next call than an app takes to finish starting.
    fn wait_until_started(&self, hwnd: &Value) {
        until("the window to show", || {
            let top = self.aipm.call("list_windows", json!({}))["windows"][0].take();
            top["focused"] == true && top["minimized"].is_null()
        });
        until("the app to answer", || {
            let reply = self.aipm.begin("ui_find", json!({ "hwnd": hwnd })).reply();
            !reply.is_error && reply.body["truncated"] != true
        });
    }
}

fn is_alike(shown: &Value, real: &Value) -> bool {
    match (shown, real) {
        (Value::Object(shown), Value::Object(real)) => {
            let is_field_alike = |((name, shown), real): ((&String, &Value), &Value)| {
                let may_vary = VARYING.split(' ').any(|it| it == name) && !shown.is_object();
                match may_vary {
                    true => std::mem::discriminant(shown) == std::mem::discriminant(real),
                    false => is_alike(shown, real),
                }
            };
            shown.keys().eq(real.keys()) && shown.iter().zip(real.values()).all(is_field_alike)
        }
        (Value::Array(shown), Value::Array(real)) => {
            shown.len() == real.len() && shown.iter().zip(real).all(|(a, b)| is_alike(a, b))
        }
        _ => shown == real,
    }
}

#[test]
fn every_command_works_and_every_reply_is_as_shown() {
    let guide = fs::read_to_string(e2e::workspace().join("docs/guide.md")).unwrap();
    let mut session = Session::start();
    for block in guide.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => commands.lines().for_each(|line| session.run(line)),
            ("text", calls) if calls.starts_with('→') => {
                for exchange in calls.split('→').skip(1) {
                    let (call, reply) = exchange.split_once('←').unwrap();
                    session.call(call, reply);
                }
            }
            _ => panic!("this block is neither commands nor calls:\n{block}"),
        }
    }
    assert!(!session.windows.is_empty(), "the guide made no call");
    let differences = session.differences.join("\n");
    assert!(differences.is_empty(), "the replies are now:\n{differences}");
}

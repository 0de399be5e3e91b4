//! The twelve jobs from a shell, and what a command adds to its call.

use std::time::Duration;

use benches::{Row, count_tokens, median, timed};
use e2e::{Desktop, binary, json};

use crate::agent::Cost;
use crate::contender::allow_apps;
use crate::jobs::{self, Job, Scene};
use crate::script;

pub(crate) fn measure() {
    if !benches::is_wanted("shell") {
        return;
    }
    let costs = Vec::from_iter(jobs::all().filter_map(attempt));
    let all = jobs::all().count();
    Row::new("jobs finished from a shell", costs.len()).target(all, costs.len() == all);
    Row::new("their tokens in all", costs.iter().map(|it| it.tokens).sum::<usize>()).print();
    overhead();
    let skill = count_tokens(&Desktop::x11().run(&[&binary("aipm").to_string_lossy(), "skill"]));
    Row::new("tokens of the skill", skill).target(600, skill <= 600);
}

/// No engine runs until the first command starts one.
fn attempt(job: &Job) -> Option<Cost> {
    let mut scene = Scene::on(Desktop::x11());
    allow_apps(&scene.desktop);
    (job.set_up)(&mut scene);
    let (mut cost, mut replies) = (Cost::default(), String::new());
    for line in script::load(job.name, "shell")? {
        let script = format!(
            "PATH=$0:$PATH AIPM_IDLE_SECONDS=3; export AIPM_IDLE_SECONDS; {line} 2>&1; true"
        );
        let folder = binary("aipm").with_file_name("").display().to_string();
        let (time, reply) = timed(|| scene.desktop.run(&["sh", "-c", &script, &folder]));
        eprintln!("$ {line}\n{reply}");
        cost.add(count_tokens(&line) + count_tokens(&reply), time);
        replies.push_str(&reply);
    }
    (job.comes_to_be_done(&scene) && replies.contains(job.answer)).then_some(cost)
}

/// Beside the same call to a server that is running, and has the engine in it.
fn overhead() {
    const TURNS: usize = 40;
    let scene = Scene::on(Desktop::x11());
    let (desktop, window) = (&scene.desktop, json!({"title_contains": "Mousepad"}));
    let _editor = desktop.open(&["mousepad"], "Mousepad");
    let (server, aipm) = (desktop.aipm(), binary("aipm").display().to_string());
    for (command, tool, arguments) in [
        ("windows", "list_windows", json!({})),
        ("call list_windows", "list_windows", json!({})),
        ("read Mousepad", "read_window", window.clone()),
        (
            "find Mousepad Save",
            "ui_find",
            json!({"title_contains": "Mousepad", "name_contains": "Save"}),
        ),
        ("do Mousepad read", "ui_steps", json!({"title_contains": "Mousepad", "do": ["read"]})),
    ] {
        let argv = Vec::from_iter([&*aipm].into_iter().chain(command.split(' ')));
        let added = median(TURNS, || {
            let (call, _) = timed(|| server.call(tool, arguments.clone()));
            timed(|| desktop.run(&argv)).0.saturating_sub(call)
        });
        Row::new(format!("`aipm {command}` adds to its call"), format!("{added:.1?}"))
            .target("10 ms", added < Duration::from_millis(10));
    }
}

//! `aipm selftest`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use e2e::{Desktop, Sandbox, Value, binary, json};

use crate::scene::{Scene, each};

on_all_desktops!(everything_works_and_nothing_of_the_persons_changes);

fn command(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(binary("aipm"));
    command.args(["selftest", "--json"]);
    command
}

fn run(command: &mut Command) -> (Option<i32>, Value) {
    let output = command.output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

fn faults(report: &Value) -> Vec<&Value> {
    report["checks"].as_array().unwrap().iter().filter(|it| it["ok"] != true).collect()
}

fn everything_works_and_nothing_of_the_persons_changes(scene: &Scene) {
    let settings = scene.write("aipm/actions.cfg", "actions = off\n");
    let (status, report) = run(&mut command(scene));
    assert_eq!((status, faults(&report), &report["skipped"]), (Some(0), vec![], &json!([])));
    let made = each(&report["checks"], "what");
    assert!(["passwords", "fill", "keyboard", "pointer"].iter().all(|it| made.contains(it)));

    assert_eq!(fs::read_to_string(settings).unwrap(), "actions = off\n");
    for record in ["ledger.jsonl", "db", "endpoint.txt"] {
        assert!(!scene.data_dir().join(record).exists(), "{record}");
    }
    let mut left = fs::read_dir(scene.path("tmp")).unwrap().flatten();
    assert!(!left.any(|it| it.file_name().to_string_lossy().starts_with("aipm")));
}

/// Apps of this desktop stand in for those of Windows, which Wine lacks.
#[test]
fn the_jobs_for_apps_are_done_and_a_fault_tells_nothing_of_the_screen() {
    const AS_LIST: &str = "xfconf-query -nc thunar -p /last-view -t string -s ThunarDetailsView";
    let scene = Scene::x11();
    let calculator = scene.path("calculator");
    fs::copy("/usr/bin/python3", &calculator).unwrap();
    for (program, script) in [
        ("calc", format!("exec {} {}", calculator.display(), e2e::app("calculator.py"))),
        ("explorer", format!(r#"{AS_LIST}; exec thunar "$1""#)),
        (
            "msedge",
            r#"exec chromium --no-sandbox --test-type --disable-gpu --password-store=basic "$@""#
                .into(),
        ),
        ("wt", r#"cd "$7"; PS1="$4>" exec xfce4-terminal --disable-server -T "$4" -x sh"#.into()),
        // It is in no menu, so it cannot be started.
        ("notepad", String::new()),
    ] {
        let path = scene.write(&format!("bin/{program}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:/usr/bin", scene.path("bin").display());
    let (status, report) = run(command(&scene).arg("--apps").env("PATH", path));
    let results = ["fault", "ok", "ok", "ok", "ok", "skipped", "skipped"];
    assert_eq!((status, each(&report["apps"], "result")), (Some(1), results.into()), "{report}");
    let fault = "could not start it from the Start menu: the error was app_not_found";
    assert_eq!(report["apps"][0]["message"], fault);
}

#[test]
fn without_a_desktop_it_says_what_still_works() {
    let sandbox = Sandbox::new();
    let (status, report) = run(&mut command(&sandbox));
    assert_eq!(status, Some(1));
    assert_eq!(each(&report["checks"], "what"), ["processes", "system", "own window"]);
    let [fault] = faults(&report)[..] else { panic!("{report}") };
    assert_eq!(fault["next_action"], "Run this in a terminal on your desktop.");
    assert!(report["skipped"].as_array().unwrap().contains(&json!("click")));
}

#[test]
fn a_desktop_without_real_input_fails_those_checks_alone() {
    let desktop = Desktop::x11_with(&["-extension", "XTEST"]);
    let (status, report) = run(&mut command(&desktop));
    let failed: Vec<_> = faults(&report).iter().map(|it| it["what"].as_str().unwrap()).collect();
    assert_eq!((status, failed), (Some(1), vec!["keyboard", "pointer"]), "{report}");
}

#[test]
fn agents_may_read_aipms_own_window_and_never_act_in_it() {
    let scene = Scene::x11();
    let keep_input_open = "sleep 600 | \"$0\" selftest-window";
    let aipm = binary("aipm");
    let window = scene.launch(&["sh", "-c", keep_input_open, aipm.to_str().unwrap()], "selftest");
    scene.allow_named(["aipm"]);
    scene.shows(&window, "testing itself");
    let refusal =
        scene.refused("action_denied", "ui_invoke", &window, json!({"name_contains": "Apply"}));
    assert!(refusal["message"].as_str().unwrap().contains("own window"), "{refusal}");
}

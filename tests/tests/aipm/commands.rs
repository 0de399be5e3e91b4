use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use e2e::{Sandbox, Signal, json, until};
use rustix::pty::{self, OpenptFlags};

use crate::{Served, aipm, aipm_command, aipm_json, each};

/// The keyboard of a new terminal, and the terminal.
pub(super) fn terminal() -> (File, File) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let keyboard = File::from(pty::openpt(flags).expect("a pseudo-terminal"));
    pty::unlockpt(&keyboard).expect("it unlocks");
    let terminal = pty::ioctl_tiocgptpeer(&keyboard, flags).expect("it has another end");
    (keyboard, terminal.into())
}

/// Runs a command on a terminal on which the person types `answer`.
fn answering(sandbox: &Sandbox, arguments: &[&str], answer: &str) -> Output {
    let (mut keyboard, terminal) = terminal();
    writeln!(keyboard, "{answer}").expect("it takes input");
    aipm_command(sandbox, arguments).stdin(terminal).output().expect("aipm runs")
}

#[test]
fn widening_access_takes_a_yes_on_a_terminal() {
    let sandbox = Sandbox::new();
    let piped_yes = sandbox.write("yes", "y\n");
    assert!(aipm(&sandbox, &["pause"]).status.success());
    assert!(aipm(&sandbox, &["hide", "vault"]).status.success());

    for (arguments, setting, widened) in [
        (&["actions", "on"][..], "actions", json!(true)),
        (&["allow", "Mousepad"], "allowed", json!(["mousepad"])),
        (&["clipboard", "on"], "clipboard", json!(true)),
        (&["notifications", "on"], "notifications", json!(true)),
        (&["unhide", "vault"], "hidden", json!([])),
        (&["unhide", "com.bitwarden.desktop"], "unhidden", json!(["bitwarden"])),
        (&["resume"], "paused", json!(false)),
    ] {
        let piped =
            aipm_command(&sandbox, arguments).stdin(File::open(&piped_yes).unwrap()).output();
        assert_eq!(piped.unwrap().status.code(), Some(2));
        assert_eq!(answering(&sandbox, arguments, "").status.code(), Some(2));
        assert_ne!(aipm_json(&sandbox, &["status"])[setting], widened);

        assert!(answering(&sandbox, arguments, "y").status.success());
        assert_eq!(aipm_json(&sandbox, &["status"])[setting], widened);
    }
    assert_eq!(aipm_json(&sandbox, &["deny", "mousepad"])["allowed"], json!([]));
    assert_eq!(aipm_json(&sandbox, &["actions", "off"])["actions"], false);
    assert_eq!(aipm_json(&sandbox, &["clipboard", "off"])["clipboard"], false);
}

#[test]
fn several_apps_take_one_answer_and_a_bad_name_changes_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(answering(&sandbox, &["allow", "gimp", "/bin/sh"], "y").status.code(), Some(2));
    assert_eq!(aipm_json(&sandbox, &["status"])["allowed"], json!([]));

    let asked = answering(&sandbox, &["allow", "gimp", "My App", "bitwarden"], "y").stderr;
    let asked = String::from_utf8(asked).unwrap();
    assert!(asked.ends_with("Let agents act in gimp, 'My App', bitwarden? [y/N] "), "{asked}");
    assert!(asked.contains("bitwarden is a password manager"), "{asked}");
    assert_eq!(aipm_json(&sandbox, &["deny", "gimp", "bitwarden"])["allowed"], json!(["my app"]));
}

#[test]
fn a_change_says_where_it_was_made_and_holds_from_the_next_request() {
    let sandbox = Sandbox::new();
    let engine = Served::start(&sandbox);
    let said = String::from_utf8(aipm(&sandbox, &["pause"]).stdout).unwrap();
    assert!(said.contains(sandbox.data_dir().to_str().unwrap()), "{said}");
    assert!(said.contains(&format!("running at http://{}", engine.address)), "{said}");
    assert_eq!(engine.ask("GET /notes")["error"], "paused");

    answering(&sandbox, &["resume"], "y");
    assert_eq!(engine.ask("GET /notes")["notes"], json!([]));
    assert_eq!(fs::metadata(sandbox.data_dir()).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn status_names_a_line_that_it_does_not_understand() {
    let sandbox = Sandbox::new();
    sandbox.write("aipm/actions.cfg", "\u{feff}actions: yes\r\nalow = bash\r\nallow = foot");
    let status = aipm_json(&sandbox, &["status"]);
    assert_eq!((&status["actions"], &status["allowed"]), (&json!(true), &json!(["foot"])));
    assert!(status["problems"][0].as_str().unwrap().starts_with("actions.cfg, line 2:"));
    assert_eq!(status["engine"], json!(null));
}

#[test]
fn commands_run_at_once_lose_no_change() {
    let sandbox = Sandbox::new();
    let hide = |n| sandbox.start(&mut aipm_command(&sandbox, &["hide", &format!("app{n}")]));
    let running: Vec<_> = (0..12).map(hide).collect();
    assert!(running.into_iter().all(|mut command| command.wait().success()));
    assert_eq!(aipm_json(&sandbox, &["status"])["hidden"].as_array().unwrap().len(), 12);
}

#[test]
fn audit_lists_masked_requests_with_and_without_an_engine() {
    let sandbox = Sandbox::new();
    let mut engine = Served::start(&sandbox);
    engine.ask("POST /notes?text=secret&subject=s");
    let live = each(&aipm_json(&sandbox, &["audit"])["entries"], "request");
    assert_eq!(live[0], "POST /notes?text=***&subject=s");

    engine.process.signal(Signal::TERM);
    assert!(engine.process.wait().success());
    let table = String::from_utf8(aipm(&sandbox, &["audit"]).stdout).unwrap();
    assert!(table.contains("200     /notes?text=***&subject=s\n"), "{table}");
    let log = fs::read_to_string(sandbox.path("aipm/log.txt")).unwrap();
    assert!(log.contains("started") && log.contains("stopped by SIGTERM"), "{log}");
}

#[test]
fn verify_exits_with_1_and_names_the_altered_line() {
    let sandbox = Sandbox::new();
    let engine = Served::start(&sandbox);
    for app in ["first", "second", "third"] {
        engine.ask(&format!("POST /telemetry/action?app={app}&action=invoke&ok=true"));
    }
    assert!(aipm(&sandbox, &["verify"]).status.success());

    let ledger = fs::read_to_string(sandbox.path("aipm/ledger.jsonl")).unwrap();
    sandbox.write("aipm/ledger.jsonl", ledger.replace("second", "others"));
    let verdict = aipm(&sandbox, &["verify"]);
    assert_eq!(verdict.status.code(), Some(1));
    assert!(String::from_utf8(verdict.stdout).unwrap().contains("ledger.jsonl, line 3:"));
    assert_eq!(engine.ask("GET /ledger/verify")["intact"], false);
}

#[test]
fn a_second_engine_is_refused_or_waits_its_turn() {
    let sandbox = Sandbox::new();
    let first = Served::start(&sandbox);
    let refused = aipm(&sandbox, &["serve"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8(refused.stderr).unwrap().contains(&first.address));

    let waiting = sandbox.start(&mut aipm_command(&sandbox, &["serve", "--wait"]));
    drop(first);
    let second = Served::attach(waiting);
    let url = format!("http://{}", second.address);
    until("the new URL", || aipm_json(&sandbox, &["status"])["engine"] == url);
}

#[test]
fn doctor_says_what_is_missing_without_a_desktop() {
    let sandbox = Sandbox::new();
    assert_eq!(aipm(&sandbox, &["doctor"]).status.code(), Some(1));
    let report = aipm_json(&sandbox, &["doctor"]);
    assert_eq!(each(&report["checks"], "ok")[..4], [true; 4]);
    assert!(report["checks"].to_string().contains("DISPLAY"), "{report:#}");
    let server = &report["configuration"]["mcpServers"]["ai-process-manager"];
    assert_eq!(server["env"]["AIPM_DATA_DIR"], json!(sandbox.data_dir()));
}

#[cfg(feature = "desktop")]
#[test]
fn doctor_fills_in_a_working_desktop() {
    let desktop = e2e::Desktop::x11();
    let report = aipm_json(&desktop, &["doctor"]);
    assert!(each(&report["checks"], "ok").iter().all(|ok| ok == true), "{report:#}");
    let server = &report["configuration"]["mcpServers"]["ai-process-manager"];
    assert_eq!(server["env"]["DISPLAY"], desktop.vars()["DISPLAY"]);
}

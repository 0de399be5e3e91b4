//! The engine in the program's own process. Each test runs itself again in the sandbox, as that program.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use aipm_client::api::{GetActivity, GetAudit, ListWindows, PostNote, VerifyLedger};
use aipm_client::{ErrorKind, Role, Until, Window, blocking};
use e2e::{Desktop, Sandbox, assert_has, is_rerun, json, until};

use super::hear;
use crate::scene::{Scene, each, reported};

fn in_process() -> blocking::Client {
    blocking::Client::new(aipm_engine::in_process().unwrap().with_timeout(e2e::WAIT_TIMEOUT))
        .unwrap()
}

/// Tells the test how far the program is, and waits for its answer.
fn hand_over(stage: &str) {
    println!("{stage}");
    until(stage, || Path::new(stage).exists());
}

fn hosts_the_engine() -> bool {
    let mut threads = fs::read_dir("/proc/self/task").unwrap().flatten();
    threads.any(|it| fs::read(it.path().join("comm")).is_ok_and(|name| name == b"aipm-engine\n"))
}

fn tcp_sockets() -> usize {
    let descriptors = fs::read_dir("/proc/self/fd").unwrap();
    let held: Vec<_> = descriptors.flat_map(|it| fs::read_link(it?.path())).collect();
    let sockets = fs::read_to_string("/proc/net/tcp").unwrap();
    let inodes = sockets.lines().filter_map(|line| line.split_whitespace().nth(9));
    let inodes: HashSet<_> = inodes.map(|inode| format!("socket:[{inode}]")).collect();
    held.iter().filter(|it| inodes.contains(it.to_str().unwrap())).count()
}

#[test]
fn calls_cross_no_socket_and_pass_the_same_gate_and_ledger() {
    if is_rerun() {
        let aipm = in_process();
        let submit = aipm.window(Window::titled("Form")).unwrap().element(Role::Button, "Submit");
        assert_eq!(submit.click().unwrap_err().kind(), ErrorKind::ActionDenied);
        hand_over("denied");
        submit.click().unwrap();
        assert!(aipm.send(VerifyLedger::new()).unwrap().intact);

        // There is the listener. Over HTTP, a connection would be kept for the next read. The
        // kernel's list can skip a line while other programs open sockets.
        assert_eq!((0..5).map(|_| tcp_sockets()).max(), Some(1));
        hand_over("clicked");
        return assert_eq!(aipm.send(ListWindows::new()).unwrap_err().kind(), ErrorKind::Paused);
    }
    let scene = Scene::x11();
    let form = scene.open(&[crate::scene::PYTHON, &e2e::app("form.py"), "Form"], "Form");
    let mut program =
        scene.rerun("library::in_process::calls_cross_no_socket_and_pass_the_same_gate_and_ledger");
    hear(&mut program, "denied");
    scene.allow(&[&form]);
    scene.write("denied", "");
    hear(&mut program, "clicked");
    reported(&form, "submit");
    let name = env::current_exe().unwrap().file_stem().unwrap().to_str().unwrap().to_owned();
    let ledger = fs::read_to_string(scene.data_dir().join("ledger.jsonl")).unwrap();
    assert!(ledger.contains("denied") && ledger.matches(&name).count() >= 2, "{ledger}");
    scene.run(&[e2e::binary("aipm").to_str().unwrap(), "pause"]);
    scene.write("clicked", "");
    program.assert_passes();
}

#[test]
fn a_dropped_stream_ends_its_wait() {
    if !is_rerun() {
        return Sandbox::new()
            .rerun("library::in_process::a_dropped_stream_ends_its_wait")
            .assert_passes();
    }
    let aipm = in_process();
    let open_waits = || aipm.send(GetActivity::new()).unwrap().open_waits;
    let mut notes = aipm.notes().unwrap();
    until("it to wait", || {
        notes.next_timeout(Duration::from_millis(50)).is_err() && open_waits() == 1
    });
    drop(notes);
    until("the wait to end", || open_waits() == 0);
    let audit = aipm.send(GetAudit::new()).unwrap().entries;
    assert_eq!(audit.iter().rfind(|it| it.request.contains("/wait")).unwrap().status, None);

    drop(aipm);
    until("the engine to stop", || !hosts_the_engine());
}

#[test]
fn a_server_is_served_and_then_takes_over() {
    if is_rerun() {
        let aipm = in_process();
        let mut notes = aipm.notes().unwrap();
        assert!(hosts_the_engine());
        println!("hosting");
        assert_eq!(notes.next().unwrap().unwrap().item().unwrap().text, "from the server");
        aipm.send(PostNote::new("from the program")).unwrap();
        return hand_over("served");
    }
    let desktop = Desktop::x11();
    let server = desktop.aipm();
    let mut program = desktop.rerun("library::in_process::a_server_is_served_and_then_takes_over");
    hear(&mut program, "hosting");
    let _window = desktop.open(&["xterm", "-T", "Seen"], "Seen");
    assert_eq!(each(&server.call("list_windows", json!({}))["windows"], "title"), ["Seen"]);
    server.call("post_note", json!({"text": "from the server"}));
    hear(&mut program, "served");

    let waiting = server.begin("wait_for", json!({"file_exists": desktop.path("late")}));
    desktop.write("served", "");
    program.assert_passes();
    desktop.write("late", "");
    assert_has(&waiting.reply().ok(), json!({"satisfied": true}));
    let notes = server.call("read_notes", json!({}));
    assert_eq!(each(&notes["notes"], "text"), ["from the server", "from the program"]);
}

#[test]
fn a_servers_engine_is_used_and_then_taken_over_from() {
    if is_rerun() {
        let aipm = in_process();
        let submit = aipm.window(Window::titled("Form")).unwrap().element(Role::Button, "Submit");
        submit.click().unwrap();
        let mut lines = aipm.window(Window::titled("Build")).unwrap().follow();
        assert_eq!(lines.next().unwrap().unwrap().to_string(), "one");
        assert!(!hosts_the_engine());
        println!("using it");
        assert_eq!(lines.next().unwrap().unwrap().to_string(), "two");
        assert!(hosts_the_engine());
        return assert!(aipm.wait(Until::window_titled("Form")).unwrap().satisfied);
    }
    let scene = Scene::x11();
    let (form, terminal) = (scene.form(), scene.terminal());
    scene.allow(&[&form]);
    terminal.print("one\n");
    let mut program =
        scene.rerun("library::in_process::a_servers_engine_is_used_and_then_taken_over_from");
    hear(&mut program, "using it");
    reported(&form, "submit");
    scene.aipm.close();
    terminal.print("two\n");
    program.assert_passes();
}

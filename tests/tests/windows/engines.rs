//! Which engine answers, and where it keeps its files. A stand-in plays the vendor's.

#![allow(unsafe_code, reason = "a folder's rights are read with the system's own calls")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::thread;

use e2e::{Mcp, Sandbox, Signal, assert_says, json, until};
use windows::Win32::Security::Authorization::*;
use windows::Win32::Security::{DACL_SECURITY_INFORMATION, PSECURITY_DESCRIPTOR};
use windows::core::{HSTRING, PWSTR};

use crate::stored_data::{check_first_release, write_first_release};
use crate::{Served, aipm_json, each};

const OURS: &str = "home/.aipm";
const OLD: &str = "home/AppData/Local/aipm";
const VENDORS: &str = "home/AppData/Local/AIProcessManager";

fn with_usual_folders() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.unset("AIPM_DATA_DIR");
    sandbox
}

/// Answers every request as the vendor's engine answers `GET /`.
fn vendors_engine(sandbox: &Sandbox) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    sandbox.write(&format!("{VENDORS}/endpoint.txt"), &url);
    thread::spawn(move || {
        let body = json!({"name": "AI Process Manager", "version": "1.0"}).to_string();
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let head =
                format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}", body.len());
            _ = write!(stream, "{head}\r\n\r\n{body}");
        }
    });
    url
}

fn rights(folder: &Path) -> String {
    let (mut rights, mut text, what) =
        (PSECURITY_DESCRIPTOR::default(), PWSTR::null(), DACL_SECURITY_INFORMATION);
    // SAFETY: each call fills the place that it is given. The memory is left to the test's end.
    unsafe {
        GetNamedSecurityInfoW(
            &HSTRING::from(folder),
            SE_FILE_OBJECT,
            what,
            None,
            None,
            None,
            None,
            &mut rights,
        )
        .ok()
        .unwrap();
        ConvertSecurityDescriptorToStringSecurityDescriptorW(
            rights,
            SDDL_REVISION_1,
            what,
            &mut text,
            None,
        )
        .unwrap();
        text.to_string().unwrap()
    }
}

#[test]
fn alone_it_keeps_a_private_folder_and_leaves_the_vendors_folder_and_port() {
    let mut sandbox = with_usual_folders();
    // The vendor's engine was ended, and its file stayed.
    let left =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    sandbox.write(&format!("{VENDORS}/endpoint.txt"), &left);
    let server = sandbox.aipm();
    server.call("post_note", json!({"text": "ours"}));
    let url = server.call("health_check", json!({}))["api_url"].take();
    assert!(url != left && url != "http://127.0.0.1:9147", "{url}");
    assert!(sandbox.path(OURS).join("notes.jsonl").exists());
    assert_eq!(fs::read_dir(sandbox.path(VENDORS)).unwrap().count(), 1);

    // Everyone, all users and all who have signed in, which the folder above admits or may.
    let rights = rights(&sandbox.path(OURS));
    assert!(
        rights.contains("FA;;;") && !["WD)", "BU)", "AU)"].iter().any(|it| rights.contains(it)),
        "{rights}"
    );

    let client_only = sandbox.set("AIPM_ENGINE", "off").aipm();
    assert_eq!(each(&client_only.call("read_notes", json!({}))["notes"], "text"), ["ours"]);
}

#[test]
fn the_vendors_engine_is_used_only_while_the_person_restricts_nothing() {
    let mut sandbox = with_usual_folders();
    let (url, _ours) = (vendors_engine(&sandbox), Served::start(&sandbox));
    let uses_vendors =
        |server: &Mcp| server.begin("health_check", json!({})).reply().text.contains(&url);
    for (file, text) in
        [("paused", ""), ("hidden.cfg", "hide = bank"), ("actions.cfg", "actions = off")]
    {
        let servers = ["on", "off"].map(|engine| sandbox.set("AIPM_ENGINE", engine).aipm());
        assert!(servers.iter().all(uses_vendors));
        let path = sandbox.write(&format!("{OURS}/{file}"), text);
        assert!(!servers.iter().any(uses_vendors), "{file}");
        assert!(!uses_vendors(&sandbox.set("AIPM_ENGINE", "on").aipm()), "{file}");
        fs::remove_file(path).unwrap();
    }
    for command in [&["pause"][..], &["hide", "mail"]] {
        assert_says(&aipm_json(&sandbox, command)["warnings"][0], "now avoid it");
    }
    assert_eq!(aipm_json(&with_usual_folders(), &["hide", "mail"])["warnings"], json!([]));
}

#[test]
fn the_first_releases_folder_is_used_until_it_can_be_moved_whole() {
    let sandbox = with_usual_folders();
    write_first_release(&sandbox, OLD);
    let older_engine = fs::File::create(sandbox.path(OLD).join("engine.lock")).unwrap();
    older_engine.lock().unwrap();
    assert_eq!(aipm_json(&sandbox, &["status"])["hidden"], json!(["keepassxc"]));
    assert!(!sandbox.path(OURS).exists());

    drop(older_engine);
    check_first_release(&sandbox);
    let ledgers = [OLD, OURS].map(|it| fs::read(sandbox.path(it).join("ledger.jsonl")).unwrap());
    assert!(ledgers[1].starts_with(&ledgers[0]) && ledgers[1].len() > ledgers[0].len());
    // Erasing everything brings nothing back.
    until("the engine to let go", || fs::remove_dir_all(sandbox.path(OURS)).is_ok());
    assert_eq!(aipm_json(&sandbox, &["status"])["allowed"], json!([]));
}

#[test]
fn another_agent_takes_over_from_one_that_is_killed_and_loses_no_wait() {
    let sandbox = Sandbox::new();
    let (host, heir) = (sandbox.aipm(), sandbox.aipm());
    host.call("post_note", json!({"text": "before"}));
    host.call("report_action_outcome", json!({"app": "a", "action": "invoke", "ok": true}));
    let seen = heir.call("get_recent_events", json!({}))["max_seq"].take();
    let waiting = heir.begin("wait_for", json!({"file_exists": sandbox.path("done")}));
    until("the wait to be open", || {
        let log = host.call("get_audit_log", json!({}));
        each(&log["entries"], "request").iter().any(|it| it.as_str().unwrap().contains("/wait"))
    });

    host.stop(Signal::KILL);
    sandbox.write("done", "");
    assert_eq!(waiting.reply().ok()["satisfied"], true);
    assert_eq!(heir.call("get_recent_events", json!({"after_seq": seen}))["gap"], true);
    assert_eq!(heir.call("post_note", json!({"text": "after"}))["seq"], 2);
    heir.call("report_action_outcome", json!({"app": "a", "action": "invoke", "ok": true}));
    assert_eq!(aipm_json(&sandbox, &["verify"]), json!({"intact": true, "entries": 2}));
}

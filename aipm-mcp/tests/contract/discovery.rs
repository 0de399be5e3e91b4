use std::fs;

use serde_json::json;

use crate::session::{Session, command};
use crate::stand_in::{Answer, StandIn, dead_url};

#[test]
fn the_endpoint_file_is_found_in_its_usual_place() {
    let (home, engine) = (tempfile::tempdir().unwrap(), StandIn::always(200, "{}"));
    let (variable, folder) = if cfg!(windows) {
        ("LOCALAPPDATA", "AIProcessManager")
    } else {
        ("HOME", ".local/state/aipm")
    };
    let folder = home.path().join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("endpoint.txt"), format!("\u{feff} {}/ \r\nmore", engine.url)).unwrap();
    let mut session = Session::start(command().env(variable, home.path()), "host");
    assert_eq!(session.call("health_check", json!({}))["api_url"], engine.url);
}

#[test]
fn the_engine_is_looked_up_again_after_a_refusal() {
    let (folder, (nowhere, _held)) = (tempfile::tempdir().unwrap(), dead_url());
    let mut session = Session::start(command().env("AIPM_DATA_DIR", folder.path()), "host");
    let publish = |url| fs::write(folder.path().join("endpoint.txt"), url).unwrap();

    let refused = session.call("list_windows", json!({}));
    let remedy =
        if cfg!(windows) { "AIProcessManager.exe from the Start menu" } else { "aipm serve" };
    assert!(refused["next_action"].as_str().unwrap().contains(remedy), "{refused}");
    publish(&nowhere);
    assert_eq!(session.call("list_windows", json!({}))["code"], "connection_refused");

    let engine = StandIn::always(200, json!({ "windows": [] }));
    publish(&engine.url);
    assert_eq!(session.call("list_windows", json!({})), json!({ "windows": [] }));
}

#[test]
fn a_read_is_sent_again_when_its_engine_is_lost_but_an_action_never() {
    let (folder, engine) =
        (tempfile::tempdir().unwrap(), StandIn::new(|_| Answer::Bytes("".into())));
    fs::write(folder.path().join("endpoint.txt"), &engine.url).unwrap();
    let mut session = Session::start(command().env("AIPM_DATA_DIR", folder.path()), "host");

    let lost = session.call("focus_window", json!({ "hwnd": 1 }));
    assert_eq!(lost["next_action"], "It may have happened: look before you do it again.");
    assert_eq!(engine.requests().len(), 1);
    assert_eq!(session.call("list_windows", json!({}))["code"], "connection_lost");
    assert!(engine.requests().len() > 1);
}

#[test]
fn an_aipm_api_that_points_at_nothing_is_an_error_of_the_call() {
    let (nowhere, _held) = dead_url();
    for (url, code) in [(&*nowhere, "connection_refused"), ("not a URL", "invalid_params")] {
        let error =
            Session::start(command().env("AIPM_API", url), "host").call("health_check", json!({}));
        assert_eq!(error["code"], code);
        assert!(error["next_action"].as_str().unwrap().contains("AIPM_API"), "{error}");
    }
}

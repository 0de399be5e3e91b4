//! The tools' names and result fields, which users' prompts and programs depend on.

use e2e::{Pir, Sandbox, Signal, Value, assert_has, assert_says, json, until};
use rustix::process::{Pid, kill_process};

use crate::{AREA, Screen};

fn keys(value: &Value) -> String {
    let mut keys: Vec<_> = value.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys.join(" ")
}

#[test]
fn regions_are_defined_listed_replaced_and_removed() {
    let screen = Screen::new();
    let pir = Pir::start(&screen.0);
    let masks = [json!({ "x": 0, "y": 0, "w": 4, "h": 4 })];
    let region = json!({ "name": "a \"b\"; $c", "x": -5, "y": 6, "w": 8, "h": 4, "masks": masks });
    let name = json!({ "name": region["name"] });
    assert_eq!(pir.call("define_region", region.clone()), region);

    let listing = pir.call("list_regions", json!({}));
    assert_has(
        &listing,
        json!({ "regions": [region], "backend": "command", "stack_command": null }),
    );
    assert_eq!(
        keys(&listing),
        "backend capture_command pick_window_command regions select_command stack_command \
         window_capture_command window_geometry_command"
    );
    assert!(screen.lines("captures").is_empty(), "nothing is captured before it is asked for");

    pir.call("sample", name.clone());
    screen.show(255);
    assert_has(&pir.call("sample", name.clone()), json!({ "vs_previous": { "peak": 0 } }));
    assert_eq!(screen.lines("captures"), ["-5,6 8x4"; 2]);

    pir.call("define_region", region);
    assert_has(&pir.call("sample", name.clone()), json!({ "vs_previous": null }));
    assert_eq!(pir.call("remove_region", name.clone()), json!({ "removed": true }));
    assert_eq!(pir.call("remove_region", name), json!({ "removed": false }));
}

#[test]
fn a_sample_has_its_fields_and_four_decimals() {
    let screen = Screen::new();
    let pir = screen.pir(&[]);
    let first = pir.sample("r");
    assert_eq!(keys(&first), "captured_at geometry previous_age_ms region size vs_previous");
    let size = json!({ "width": 8, "height": 4, "cells": "2x1" });
    assert_has(&first, json!({ "size": size, "geometry": AREA, "previous_age_ms": null }));
    assert_eq!(first["captured_at"].as_str().unwrap().len(), "2026-01-01T00:00:00.000Z".len());

    screen.show(255);
    let second = pir.sample("r");
    assert_eq!(second["vs_previous"].to_string(), r#"{"rmse":0.7071,"peak":1}"#);
    assert!(second["previous_age_ms"].is_u64());
}

#[test]
fn each_ending_of_a_wait_has_its_fields() {
    let screen = Screen::new();
    let pir = screen.pir(&[("PIR_MAX_WAIT_MS", "300")]);
    let unchanged = pir.call("wait_for_change", json!({ "name": "r", "timeout_ms": 1e9 }));
    assert_eq!(keys(&unchanged), "changed elapsed_ms max_vs_baseline metric region samples");
    assert_has(&unchanged, json!({ "changed": false, "metric": "auto", "region": "r" }));

    screen.show(255);
    let changed = pir.call("wait_for_change", json!({ "name": "r", "since": "last" }));
    assert_eq!(keys(&changed), "changed elapsed_ms metric region samples vs_baseline vs_previous");

    let moving = pir.call("wait_for_stillness", json!({ "name": "r", "still_for_ms": 600_000 }));
    assert_eq!(
        keys(&moving),
        "current_still_ms elapsed_ms last metric region samples still warning"
    );
    assert_says(&moving["warning"], "resume");

    let resumed = json!({ "name": "r", "still_for_ms": 1000, "resume": true });
    let still = e2e::eventually("stillness over several calls", || {
        Some(pir.call("wait_for_stillness", resumed.clone())).filter(|reply| reply["still"] == true)
    });
    assert_eq!(
        keys(&still),
        "elapsed_ms last metric region samples still still_for_ms unobserved_ms"
    );
}

#[test]
fn bad_calls_are_refused_by_name_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let pir = Pir::start(&sandbox);
    pir.define("r", AREA);
    let huge = json!({ "name": "r", "x": 0, "y": 0, "w": 16_385, "h": 1 });
    for (tool, arguments, code, words) in [
        ("sample", json!({ "name": "r" }), "no_display", "DISPLAY"),
        (
            "wait_for_stillness",
            json!({ "name": "r", "still_for_ms": 100 }),
            "no_display",
            "DISPLAY",
        ),
        ("define_window", json!({ "name": "w", "window": 7 }), "no_display", "DISPLAY"),
        ("pick_region", json!({ "name": "p", "purpose": "test" }), "no_display", "DISPLAY"),
        ("sample", json!({ "name": "rr" }), "unknown_region", r#"["r"]"#),
        ("define_region", huge, "invalid_params", "16384"),
        ("define_window", json!({ "name": "w", "window": "1; id" }), "invalid_params", "window id"),
        ("pick_region", json!({ "name": "p" }), "invalid_params", "purpose"),
        ("wait_for_change", json!({ "name": "r", "threshold": 5 }), "invalid_params", "threshold"),
    ] {
        let error = pir.fail(tool, arguments);
        assert_has(&error, json!({ "code": code }));
        assert_says(&error["message"], words);
    }
    let listing = pir.call("list_regions", json!({}));
    assert_eq!(
        (listing["regions"].as_array().unwrap().len(), &listing["backend"]),
        (1, &json!(null))
    );
}

#[test]
fn time_in_which_the_process_was_stopped_is_not_stillness() {
    let screen = Screen::new();
    // The second capture stops the server, so the stop falls inside the wait at any speed.
    let capture = "echo >> captures; cat screen.ppm; \
        if [ $(wc -l < captures) = 2 ]; then kill -STOP $PPID; touch stopped; fi";
    let pir = screen.pir(&[("PIR_CAPTURE_CMD", capture), ("PIR_CAPTURE_TIMEOUT_MS", "500000")]);
    let call = json!({ "name": "r", "still_for_ms": 1000, "timeout_ms": 500_000, "resume": true });
    let wait = pir.begin("wait_for_stillness", call);
    until("the stop", || screen.0.path("stopped").exists());

    // The stop's length is what is being tested.
    std::thread::sleep(std::time::Duration::from_secs(4));
    kill_process(Pid::from_raw(pir.0.pid().cast_signed()).unwrap(), Signal::CONT).unwrap();
    let reply = wait.result();
    let ms = |field: &str| reply[field].as_u64().unwrap();
    assert!(reply["still"] == true && ms("unobserved_ms") >= 4000, "{reply}");
    assert!(ms("still_for_ms") + 4000 <= ms("elapsed_ms"), "{reply}");
}

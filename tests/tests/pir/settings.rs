//! Variables, the regions file and `doctor`.

use e2e::{Pir, Sandbox, Value, assert_has, binary, json};

use crate::Screen;

#[test]
fn an_empty_command_removes_its_tools() {
    let sandbox = Sandbox::new();
    let tools = |vars: &[(&str, &str)]| -> Vec<Value> {
        Pir::with(&sandbox, vars).0.tools().iter().map(|tool| tool["name"].clone()).collect()
    };
    let all = tools(&[]);
    assert_eq!(all.len(), 10);
    for (variable, removed) in [
        ("PIR_SELECT_CMD", &["pir_pick_region", "pir_pick_mask"][..]),
        ("PIR_WINDOW_GEOMETRY_CMD", &["pir_define_window", "pir_pick_window"]),
        ("PIR_PICK_WINDOW_CMD", &["pir_pick_window"]),
    ] {
        let left = tools(&[(variable, "")]);
        assert_eq!(all.iter().filter(|name| !left.contains(name)).collect::<Vec<_>>(), removed);
    }
}

#[test]
fn variables_set_the_defaults_of_a_wait() {
    let screen = Screen::new();
    let pir = screen.pir(&[
        ("PIR_THRESHOLD", "0.9"),
        ("PIR_DEFAULT_WAIT_MS", "100"),
        ("PIR_MAX_CELLS", "1"),
    ]);
    assert_has(&pir.sample("r"), json!({ "size": { "cells": "1x1" } }));
    screen.show(255);
    let reply = pir.call("wait_for_change", json!({ "name": "r", "since": "last" }));
    assert_has(
        &reply,
        json!({ "changed": false, "metric": "rmse", "max_vs_baseline": { "peak": 0.5 } }),
    );
}

#[test]
fn neither_the_server_nor_its_commands_can_dump_a_frame_to_disk() {
    let screen = Screen::new();
    let pir = screen.pir(&[("PIR_CAPTURE_CMD", "ulimit -H -c > limit; cat screen.ppm")]);
    pir.sample("r");
    assert_eq!(screen.lines("limit"), ["0"]);
}

#[test]
fn the_regions_file_is_loaded_at_start() {
    let screen = Screen::new();
    let file = "\u{feff}[ // mine\r\n{\"name\": \"bar\", \"x\": \"-1\", \"y\": 0, \"w\": 8, \"h\": 4,},\r\n\
                {\"name\": \"log\", \"window\": \"0x2a\"}]";
    screen
        .0
        .write("regions.json", file.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let pir = Pir::with(&screen.0, &[("PIR_REGIONS", "regions.json")]);
    let regions = json!([
        { "name": "bar", "x": -1, "y": 0, "w": 8, "h": 4, "masks": [] },
        { "name": "log", "masks": [], "window": "0x2a" },
    ]);
    assert_eq!(pir.call("list_regions", json!({}))["regions"], regions);
    assert_has(&pir.sample("bar"), json!({ "region": "bar" }));
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("regions.json", "[\n{\"name\": \"bar\", \"x\": left}]");
    for (name, value, words) in [
        ("PIR_INTERVAL_MS", "fast", "PIR_INTERVAL_MS is \"fast\""),
        (
            "PIR_REGIONS",
            "regions.json",
            "regions.json (PIR_REGIONS): expected value at line 2 column 22",
        ),
        ("PIR_REGIONS", "missing.json", "missing.json (PIR_REGIONS): cannot be read"),
        ("PIR_REGIONS", "/dev/zero", "larger than 1 MiB"),
    ] {
        let output = sandbox.command(binary("pir-mcp")).env(name, value).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && output.stdout.is_empty() && said.contains(words),
            "{said}"
        );
    }
}

#[test]
fn doctor_fails_without_a_desktop_and_says_what_to_pass() {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command(binary("pir-mcp"));
    let output =
        doctor.arg("doctor").env("PIR_SELECT_CMD", "no-such-selector -f").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success());
    for words in ["FAILED", "WAYLAND_DISPLAY", "NOT FOUND: install no-such-selector"] {
        assert!(said.contains(words), "{said}");
    }
}

//! Capture and selector commands that go wrong.

use e2e::{assert_has, assert_says, eventually, is_running, json, until};

use crate::Screen;

/// Starts a grandchild that would outlive a kill of the shell alone.
const HANG: &str = "echo stuck >&2; sleep 600 & echo $! >> pids; wait";

fn grandchild(screen: &Screen) -> u32 {
    eventually("the command to start", || screen.lines("pids").first()?.parse().ok())
}

#[test]
fn each_failure_of_the_capture_command_is_named_and_survived() {
    let screen = Screen::new();
    let pir = screen.pir(&[("PIR_CAPTURE_CMD", ". ./capture")]);
    for (script, code, words) in [
        ("head -c 50 screen.ppm", "bad_frame", "cut short"),
        ("printf '\\211PNG\\r\\n'", "bad_frame", "PNG"),
        ("echo P3 1 1 255 0 0 0", "bad_frame", "P3"),
        ("true", "bad_frame", "empty"),
        ("no-such-grabber | cat", "bad_frame", "no-such-grabber"),
        ("cat screen.ppm /dev/zero", "bad_frame", "goes on"),
        ("echo P6 16384 16384 255; cat /dev/zero", "bad_frame", "134217728"),
        ("seq 99999 >&2; echo denied >&2; exit 3", "command_failed", "99999 denied"),
        ("cat screen.ppm; exit 3", "command_failed", "exit status: 3"),
        ("cat screen.ppm >&2", "bad_frame", "binary"),
    ] {
        screen.replace("capture", script);
        for (tool, call) in [
            ("sample", json!({ "name": "r" })),
            ("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 })),
        ] {
            let error = pir.fail(tool, call);
            assert_has(&error, json!({ "code": code }));
            assert_says(&error["message"], words);
            assert!(error.to_string().len() < 1000, "{error}");
        }
    }
    screen.replace("capture", "cat screen.ppm");
    assert_has(&pir.sample("r"), json!({ "vs_previous": null }));
}

#[test]
fn a_command_that_hangs_is_killed_with_its_group() {
    let screen = Screen::new();
    let pir = screen.pir(&[("PIR_CAPTURE_CMD", HANG), ("PIR_CAPTURE_TIMEOUT_MS", "300")]);
    // On a busy machine the time can be up before the shell has said anything.
    let error = eventually("a timeout", || {
        Some(pir.fail("sample", json!({ "name": "r" })))
            .filter(|_| !screen.lines("pids").is_empty())
    });
    assert_has(&error, json!({ "code": "timeout" }));
    assert_says(&error["message"], "300 ms");
    let grandchild = grandchild(&screen);
    until("the group to end", || !is_running(grandchild));
}

#[test]
fn a_cancelled_call_and_a_closed_server_end_their_commands() {
    for cancel in [true, false] {
        let screen = Screen::new();
        let pir = screen.pir(&[("PIR_CAPTURE_CMD", HANG), ("PIR_CAPTURE_TIMEOUT_MS", "600000")]);
        let call = pir.begin("wait_for_change", json!({ "name": "r" }));
        let grandchild = grandchild(&screen);
        if cancel {
            call.cancel();
        } else {
            assert!(pir.0.close().success());
        }
        until("the group to end", || !is_running(grandchild));
    }
}

#[test]
fn a_selector_that_fails_is_not_taken_for_escape_and_replaces_nothing() {
    let screen = Screen::new();
    let pir = screen.pir(&[("PIR_SELECT_CMD", ". ./select")]);
    let before = pir.call("list_regions", json!({}));
    for (script, code) in [
        ("exit 1", "cancelled"),
        ("echo cannot open display >&2; exit 1", "command_failed"),
        ("no-such-selector", "command_failed"),
        ("echo somewhere", "command_failed"),
        ("echo 1,1 0x0", "invalid_params"),
    ] {
        screen.replace("select", script);
        let error = pir.fail("pick_region", json!({ "name": "r", "purpose": "test" }));
        assert_has(&error, json!({ "code": code }));
    }
    screen.replace("select", "echo 100,100 5x5");
    assert_says(&pir.fail("pick_mask", json!({ "name": "r" }))["message"], "does not overlap");
    assert_eq!(pir.call("list_regions", json!({})), before);
}

//! Window regions by command, where the test knows of every sample that the server takes.

use e2e::{Pir, Value, assert_has, assert_says, json, until};

use crate::Screen;

const CLEAR: &str = "0x7 10,20 8x4\n";
const COVERED: &str = "9 14,0 99x99\n7 10,20 8x4\n";

fn server(screen: &Screen, more: &[(&str, &str)]) -> Pir {
    screen.replace("stack", CLEAR);
    screen.replace("window-7", "10,20 8x4");
    let commands = [
        ("PIR_WINDOW_GEOMETRY_CMD", "cat window-{id} 2>/dev/null || true"),
        ("PIR_STACK_CMD", "cat stack; echo >> looks"),
        ("PIR_INTERVAL_MS", "100"),
    ];
    let pir = Pir::with(&screen.0, &[&commands, more].concat());
    let region = pir.call("define_window", json!({ "name": "w", "window": "7" }));
    assert_eq!(
        region,
        json!({ "name": "w", "x": 10, "y": 20, "w": 8, "h": 4, "masks": [], "window": "7" })
    );
    pir.sample("w");
    pir
}

fn after_more(screen: &Screen, log: &str, count: usize) {
    let before = screen.lines(log).len();
    until("the server to look again", || screen.lines(log).len() >= before + count);
}

/// Waits for a change while the window is covered, repainted as `level`, and uncovered.
fn change_behind_a_cover(mode: &str, then: impl Fn(&Screen)) -> Value {
    let screen = Screen::new();
    let pir = server(&screen, &[]);
    screen.replace("stack", COVERED);
    screen.show(100);
    let wait =
        pir.begin("wait_for_change", json!({ "name": "w", "since": "last", "on_occlusion": mode }));
    after_more(&screen, "looks", 2);
    assert!(!wait.is_done() && screen.lines("captures").len() == 1, "a cover is not captured");
    screen.replace("stack", CLEAR);
    then(&screen);
    wait.result()
}

#[test]
fn pause_compares_with_the_old_baseline() {
    let reply = change_behind_a_cover("pause", |_| {});
    let expected =
        json!({ "vs_baseline": { "peak": 0.3922 }, "occlusion": { "state": "visible" } });
    assert_has(&reply, expected);
    assert!(reply["occluded_ms"].as_u64().unwrap() >= 100 && reply["occluded"].is_null());
}

#[test]
fn pause_rebaseline_compares_with_what_comes_back() {
    let reply = change_behind_a_cover("pause_rebaseline", |screen| {
        until("a new baseline", || screen.lines("captures").len() >= 3);
        screen.show(151);
    });
    assert_has(&reply, json!({ "vs_baseline": { "peak": 0.2 } }));
}

#[test]
fn report_returns_at_once_and_count_judges_anyway() {
    let screen = Screen::new();
    let pir = server(&screen, &[]);
    screen.replace("stack", COVERED);
    let occlusion = json!({ "state": "covered", "covered_fraction": 0.5, "affects_score": true });
    let reported = pir.call("wait_for_stillness", json!({ "name": "w", "still_for_ms": 100 }));
    assert_has(&reported, json!({ "still": false, "occluded": true, "occlusion": occlusion }));

    let call = json!({ "name": "w", "still_for_ms": 100, "on_occlusion": "count" });
    let counted = pir.call("wait_for_stillness", call);
    assert_has(&counted, json!({ "still": true, "occluded": null, "occlusion": occlusion }));
    assert_says(&counted["warning"], "other than the window");
}

#[test]
fn a_hidden_window_is_never_still_and_a_closed_one_is_an_error() {
    let screen = Screen::new();
    let pir = server(&screen, &[]);
    screen.replace("stack", "");
    let call =
        json!({ "name": "w", "still_for_ms": 100, "timeout_ms": 400, "on_occlusion": "pause" });
    let expected = json!({ "still": false, "occluded": true, "occlusion": { "state": "hidden" } });
    assert_has(&pir.call("wait_for_stillness", call.clone()), expected);
    screen.replace("window-7", "");
    assert_has(&pir.fail("wait_for_stillness", call), json!({ "code": "window_gone" }));
}

#[test]
fn a_cover_that_lies_in_a_mask_does_not_matter() {
    let screen = Screen::new();
    let pir = server(&screen, &[]);
    screen.replace("stack", COVERED);
    let masks = [json!({ "x": 4, "y": 0, "w": 4, "h": 4 })];
    pir.call("define_window", json!({ "name": "w", "window": 7, "masks": masks }));
    let reply = pir.call("wait_for_stillness", json!({ "name": "w", "still_for_ms": 100 }));
    assert_has(&reply, json!({ "still": true, "occlusion": { "affects_score": false } }));
}

#[test]
fn a_window_capture_command_sees_through_covers_and_honours_the_anchor() {
    let screen = Screen::new();
    let pir = server(&screen, &[("PIR_WINDOW_CAPTURE_CMD", "test {id} = 7 && cat screen.ppm")]);
    let right_half = json!({ "x": 4, "y": 0, "w": 4, "h": 4 });
    pir.call("define_window", json!({ "name": "right", "window": 7, "anchor": right_half }));
    pir.sample("right");
    screen.replace("stack", COVERED);
    screen.show(255);
    let reply = pir.call("wait_for_change", json!({ "name": "w", "since": "last" }));
    let occlusion = json!({ "state": "covered", "affects_score": false });
    assert_has(&reply, json!({ "changed": true, "occlusion": occlusion }));
    assert_eq!(pir.peak("right"), 0.0);
    assert!(screen.lines("captures").is_empty());
}

#[test]
fn without_a_stack_the_answer_says_that_it_cannot_know() {
    let screen = Screen::new();
    let pir = server(&screen, &[("PIR_STACK_CMD", "")]);
    let reply = pir.call("wait_for_stillness", json!({ "name": "w", "still_for_ms": 100 }));
    assert_has(&reply, json!({ "still": true, "occlusion": null }));
    assert_says(&reply["warning"], "not known whether the window is covered");
}

//! Waits that are woken by drawing.

use std::{thread::sleep, time::Duration};

use e2e::{BACKDROP, Canvas, Desktop, Pending, Pir, assert_has, assert_says, eventually, json};
use pir_core::Rect;

use crate::{WHITE, WINDOW};

/// Asserts that drawing in a small part of `canvas` wakes a wait that would otherwise sleep on.
#[track_caller]
pub(crate) fn assert_wakes(pir: &Pir, canvas: &mut Canvas<'_>) {
    let (part, window) = (Rect::new(30, 50, 20, 20), canvas.rect());
    pir.define("r", Rect { x: window.x + part.x, y: window.y + part.y, ..part });
    canvas.fill(part, BACKDROP);
    pir.sample("r");
    let never = 500_000;
    let call = json!({ "name": "r", "since": "last", "interval_ms": never, "timeout_ms": never });
    let wait = pir.begin("wait_for_change", call);
    // Gives the wait time to take its first sample, so that only damage can wake it.
    pir.call("wait_for_stillness", json!({ "name": "r", "still_for_ms": 200 }));
    assert!(!wait.is_done());
    canvas.fill(part, WHITE);
    assert_has(&wait.result(), json!({ "changed": true }));
}

fn drawing_wakes_a_wait(desktop: Desktop) {
    assert_wakes(&Pir::start(&desktop), &mut Canvas::open(&desktop, WINDOW));
    if desktop.is_sway() {
        assert_wakes(
            &Pir::start(&desktop),
            &mut Canvas::open(&desktop, Rect { x: -700, ..WINDOW }),
        );
    }
}

fn a_flash_of_150_ms_is_caught_at_default_settings(desktop: Desktop) {
    let (mut canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    pir.define("r", WINDOW);
    pir.sample("r");
    // The flash falls between the first two samples of a poller, which would catch none. A busy
    // machine may keep the server from running for all of one, so there are spare attempts.
    let is_caught = |_: &u32| {
        let wait = pir.begin("wait_for_change", json!({ "name": "r", "timeout_ms": 1000 }));
        for (pause, colour) in [(200, WHITE), (150, BACKDROP)] {
            sleep(Duration::from_millis(pause));
            canvas.fill(Rect { x: 0, y: 0, ..WINDOW }, colour);
        }
        wait.result()["changed"] == true
    };
    assert_eq!((0..30).filter(is_caught).take(5).count(), 5);
}

fn drawing_elsewhere_costs_no_samples(desktop: Desktop) {
    let (mut canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    pir.define("r", Rect { w: 100, ..WINDOW });
    let call = json!({ "name": "r", "timeout_ms": 1000 });
    let wait = pir.begin("wait_for_change", call);
    while !wait.is_done() {
        canvas.fill(Rect::new(200, 0, 100, 100), fastrand::u32(..WHITE));
        sleep(Duration::from_millis(10));
    }
    let reply = wait.result();
    assert!(reply["changed"] == false && reply["samples"].as_u64().unwrap() <= 4, "{reply}");
}

fn each_of_many_waits_is_woken_by_its_own_region(desktop: Desktop) {
    let (mut canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    let tile = |i: i32| Rect::new(i % 4 * 100, i / 4 * 100, 100, 100);
    let begin = |i| {
        let (name, tile) = (format!("tile {i}"), tile(i));
        pir.define(&name, Rect { x: WINDOW.x + tile.x, y: WINDOW.y + tile.y, ..tile });
        pir.sample(&name);
        let call =
            json!({ "name": name, "since": "last", "interval_ms": 500_000, "timeout_ms": 500_000 });
        (i, pir.begin("wait_for_change", call))
    };
    let mut waits: Vec<_> = (0..12).map(begin).collect();
    while let Some((i, wait)) = waits.pop() {
        assert!(!wait.is_done());
        canvas.fill(tile(i), WHITE);
        assert_has(&wait.result(), json!({ "changed": true }));
    }
}

fn auto_ignores_a_blinking_caret_and_sees_one_character(desktop: Desktop) {
    let (mut canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    pir.define("r", Rect::new(0, 0, 1920, 1080));
    let mut colours = [WHITE, BACKDROP].into_iter().cycle();
    let mut blink_during = |canvas: &mut Canvas<'_>, wait: Pending<'_>| {
        while !wait.is_done() {
            canvas.fill(Rect::new(50, 50, 2, 16), colours.next().unwrap());
            sleep(Duration::from_millis(300));
        }
        wait.result()
    };
    let still = json!({ "name": "r", "metric": "auto", "still_for_ms": 2000 });
    let reply = blink_during(&mut canvas, pir.begin("wait_for_stillness", still));
    assert_has(&reply, json!({ "still": true, "metric": "auto", "warning": null }));

    let change = || {
        let call = json!({ "name": "r", "metric": "auto", "since": "last", "timeout_ms": 2000 });
        pir.begin("wait_for_change", call)
    };
    assert_has(&blink_during(&mut canvas, change()), json!({ "changed": false }));
    // The second is the first moved down a pixel, so its cell's mean is the same.
    let stroke = |y| Rect::new(200, y, 4, 1);
    for strokes in [[(stroke(200), WHITE); 2], [(stroke(200), BACKDROP), (stroke(201), WHITE)]] {
        canvas.fill_all(&strokes);
        assert_has(&blink_during(&mut canvas, change()), json!({ "changed": true }));
    }
}

on_all!(
    auto_ignores_a_blinking_caret_and_sees_one_character,
    drawing_wakes_a_wait,
    a_flash_of_150_ms_is_caught_at_default_settings,
    drawing_elsewhere_costs_no_samples,
    each_of_many_waits_is_woken_by_its_own_region,
);

#[test]
fn a_digit_in_a_wide_bar_passes_on_peak_and_not_on_rmse() {
    let desktop = Desktop::x11();
    let script =
        r"printf '\033[?25l12:07'; until [ -e tick ]; do sleep 0.05; done; printf '\b8'; sleep 600";
    let font = ["-fa", "DejaVu Sans Mono:bold", "-fs", "19"];
    let xterm =
        [&["xterm", "-T", "bar", "-geometry", "118x1+0+0"], &font[..], &["-e", "sh", "-c", script]];
    let (bar, pir) = (desktop.open(&xterm.concat(), "bar"), Pir::start(&desktop));
    let top = eventually("the bar to be placed", || {
        let window = pir.call("define_window", json!({ "name": "bar", "window": bar.window }));
        window["y"].as_i64().filter(|&y| y > 0)
    });
    pir.define("bar", Rect::new(0, top as i32, 1920, 26));
    pir.define("digits", Rect::new(10, top as i32 + 2, 100, 22));
    eventually("the digits", || pir.sample("digits")["warning"].is_null().then_some(()));
    pir.call("wait_for_stillness", json!({ "name": "bar", "still_for_ms": 1000, "threshold": 0 }));

    desktop.write("tick", "");
    let by_rmse = json!({ "name": "bar", "since": "last", "timeout_ms": 200, "threshold": 0.05 });
    let missed = eventually("the tick", || {
        let reply = pir.call("wait_for_change", by_rmse.clone());
        (reply["max_vs_baseline"]["peak"] != 0.0).then_some(reply)
    });
    assert_has(&missed, json!({ "changed": false }));
    assert_says(&missed["warning"], "peak passed");
    let caught =
        pir.call("wait_for_change", json!({ "name": "bar", "since": "last", "metric": "peak" }));
    assert_has(&caught, json!({ "changed": true }));
    assert!(caught["vs_baseline"]["rmse"].as_f64().unwrap() < 0.03, "{caught}");
}

#[test]
fn a_creeping_progress_bar_is_still_only_once_it_stops() {
    let desktop = Desktop::x11();
    let app = desktop.open(&["/usr/bin/python3", &e2e::app("creeping_bar.py")], "Job");
    let pir = Pir::start(&desktop);
    pir.call("define_window", json!({ "name": "job", "window": app.window }));
    let wait = |timeout_ms| {
        let call = json!({ "name": "job", "still_for_ms": 5000, "timeout_ms": timeout_ms });
        pir.call("wait_for_stillness", call)
    };
    assert_has(&wait(8000), json!({ "still": false, "occluded": null, "metric": "auto" }));
    desktop.write("stop", "");
    assert_has(&wait(100_000), json!({ "still": true }));
}

#[test]
fn gtk4s_fading_caret_is_no_change_and_a_typed_letter_is() {
    let mut desktop = Desktop::x11();
    desktop.set("GSK_RENDERER", "cairo");
    let app = desktop.open(&["/usr/bin/python3", &e2e::app("fading_caret.py")], "Field");
    let pir = Pir::start(&desktop);
    pir.call("define_window", json!({ "name": "w", "window": app.window }));
    let rest = json!({ "name": "w", "still_for_ms": 3000, "timeout_ms": 50_000 });
    assert_has(&pir.call("wait_for_stillness", rest), json!({ "still": true }));
    let change = json!({ "name": "w", "since": "last", "timeout_ms": 3000 });
    assert_has(&pir.call("wait_for_change", change), json!({ "changed": false }));
    let any_pixel = json!({ "name": "w", "threshold": 0 });
    assert_has(&pir.call("wait_for_change", any_pixel), json!({ "changed": true }));

    desktop.run(&["xdotool", "type", "l"]);
    let change = json!({ "name": "w", "since": "last" });
    assert_has(&pir.call("wait_for_change", change), json!({ "changed": true }));
}

#[test]
fn auto_rests_beside_the_blinking_cursor_of_a_real_terminal() {
    let desktop = Desktop::x11();
    let app = desktop.open(&["xterm", "-T", "caret", "-bc", "-e", "sleep", "600"], "caret");
    let pir = Pir::start(&desktop);
    pir.call("define_window", json!({ "name": "w", "window": app.window }));
    let wait = |metric, timeout_ms| {
        let call = json!({ "name": "w", "metric": metric, "still_for_ms": 3000, "timeout_ms": timeout_ms });
        pir.call("wait_for_stillness", call)
    };
    assert_has(&wait("auto", 50_000), json!({ "still": true }));
    assert_has(&wait("peak", 4000), json!({ "still": false }));
}

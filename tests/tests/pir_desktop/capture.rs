//! The native back ends against the tools that users run today, with their commands as typed.

use e2e::{BACKDROP, Canvas, Desktop, Pir, Value, assert_has, assert_says, json};
use pir_core::Rect;

use crate::{WHITE, WINDOW, paint_pattern};

const GRIM: &str = r#"grim -g "{x},{y} {w}x{h}" -t ppm -"#;
const IMPORT: &str = "import -window root -crop {w}x{h}+{x}+{y} +repage ppm:-";
const MAIM: &str = "maim -g {w}x{h}+{x}+{y} -f png | convert png:- ppm:-";

/// Asserts that `command` and the native back end see one size, and score one change alike.
///
/// The mask makes the scores depend on where the change is, and not only on how large.
#[track_caller]
fn assert_agree(
    desktop: &Desktop,
    canvas: &mut Canvas<'_>,
    area: Rect,
    command: &str,
    tolerance: f64,
) -> Value {
    let servers = [Pir::start(desktop), Pir::with(desktop, &[("PIR_CAPTURE_CMD", command)])];
    let Rect { x, y, w, h } = area;
    let masks = [Rect::new(0, 0, w / 2, h / 3)];
    let Rect { w: width, h: height, .. } = canvas.rect();
    canvas.fill(Rect::new(0, 0, width, height), BACKDROP);
    for pir in &servers {
        pir.call(
            "define_region",
            json!({ "name": "r", "x": x, "y": y, "w": w, "h": h, "masks": masks }),
        );
        pir.sample("r");
    }
    paint_pattern(canvas);
    let [ours, theirs] = servers.map(|pir| pir.sample("r"));
    assert_eq!(ours["size"], theirs["size"], "{area}");
    for metric in ["rmse", "peak"] {
        let [ours, theirs] = [&ours, &theirs].map(|s| s["vs_previous"][metric].as_f64().unwrap());
        assert!(theirs > 0.005, "the change is in {area}");
        assert!(
            (ours - theirs).abs() <= tolerance * theirs,
            "{metric} in {area}: {ours} against {theirs}"
        );
    }
    ours
}

#[test]
fn x11_scores_as_import_and_maim_do() {
    let desktop = Desktop::x11();
    let mut canvas = Canvas::open(&desktop, WINDOW);
    for (area, command) in
        [(Rect::new(193, 107, 411, 277), IMPORT), (Rect::new(0, 0, 800, 600), MAIM)]
    {
        assert_agree(&desktop, &mut canvas, area, command, 0.0);
    }
}

#[test]
fn off_the_screen_is_an_error_by_command_too() {
    let (x11, sway) = (Desktop::x11(), Desktop::sway());
    for (desktop, command) in [(&x11, IMPORT), (&x11, MAIM), (&sway, GRIM)] {
        let pir = Pir::with(desktop, &[("PIR_CAPTURE_CMD", command)]);
        pir.define("far", Rect::new(5000, 0, 50, 50));
        pir.fail("wait_for_stillness", json!({ "name": "far", "still_for_ms": 100 }));
    }
}

#[test]
fn x11_without_shared_memory_or_damage_still_sees_a_change() {
    let desktop = Desktop::x11_with(&["-extension", "MIT-SHM", "-extension", "DAMAGE"]);
    let mut canvas = Canvas::open(&desktop, WINDOW);
    assert_agree(&desktop, &mut canvas, WINDOW, IMPORT, 0.0);
    let pir = Pir::start(&desktop);
    pir.define("r", WINDOW);
    let reply = pir.call("wait_for_stillness", json!({ "name": "r", "still_for_ms": 1500 }));
    assert!(reply["samples"].as_u64().unwrap() > 2, "it polls: {reply}");
}

#[test]
fn x11_reads_other_colour_depths() {
    for depth in [16, 30] {
        let desktop = Desktop::x11_with(&["-screen", "0", &format!("333x200x{depth}")]);
        let pir = Pir::start(&desktop);
        pir.define("r", Rect::new(0, 0, 333, 200));
        desktop.run(&["xsetroot", "-solid", "black"]);
        pir.sample("r");
        desktop.run(&["xsetroot", "-solid", "rgb:0/f/0"]);
        assert_eq!(pir.peak("r"), 0.5774, "one channel of three, at depth {depth}");
    }
}

fn scores_as_grim_does_on_each_output_and_across_both(desktop: Desktop) {
    let mut canvas = Canvas::open(&desktop, Rect::new(-200, 100, 400, 300));
    for (area, width, tolerance) in [
        (Rect::new(3, 107, 190, 277), 190, 0.0),
        (Rect::new(-197, 107, 190, 277), 380, 0.0),
        // grim smooths the output that it has to enlarge.
        (Rect::new(-197, 107, 390, 277), 780, 0.03),
    ] {
        let sample = assert_agree(&desktop, &mut canvas, area, GRIM, tolerance);
        assert_eq!(sample["size"]["width"], width);
    }
}

fn scores_as_grim_does_at_a_fractional_scale(desktop: Desktop) {
    desktop.run(&["swaymsg", "output HEADLESS-1 scale 1.5"]);
    let mut canvas = Canvas::open(&desktop, WINDOW);
    assert_agree(&desktop, &mut canvas, WINDOW, GRIM, 0.0);
    assert_agree(&desktop, &mut canvas, Rect::new(201, 103, 391, 277), GRIM, 0.05);
}

fn scores_as_grim_does_and_wakes_under_every_transform(desktop: Desktop) {
    for transform in ["90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270"] {
        desktop.run(&["swaymsg", &format!("output HEADLESS-1 transform {transform}")]);
        let mut canvas = Canvas::open(&desktop, WINDOW);
        assert_agree(&desktop, &mut canvas, Rect::new(193, 107, 411, 277), GRIM, 0.0);
        crate::waits::assert_wakes(&Pir::start(&desktop), &mut canvas);
    }
}

fn a_masked_clock_is_ignored_at_scale_2(desktop: Desktop) {
    let mut bar = Canvas::open(&desktop, Rect::new(-1280, 0, 1280, 40));
    let (pir, clock) = (Pir::start(&desktop), Rect::new(1100, 0, 100, 40));
    pir.call(
        "define_region",
        json!({ "name": "bar", "x": -1280, "y": 0, "w": 1280, "h": 40, "masks": [clock] }),
    );
    assert_has(&pir.sample("bar"), json!({ "size": { "width": 2560, "height": 80 } }));
    bar.fill(clock, WHITE);
    assert_eq!(pir.peak("bar"), 0.0);
    // Where the mask would lie if it had not been scaled with the frame.
    bar.fill(Rect::new(560, 0, 40, 20), WHITE);
    assert!(pir.peak("bar") > 0.5);
}

on_sway!(
    scores_as_grim_does_on_each_output_and_across_both,
    scores_as_grim_does_at_a_fractional_scale,
    scores_as_grim_does_and_wakes_under_every_transform,
    a_masked_clock_is_ignored_at_scale_2,
);

fn off_the_screen_is_an_error_and_half_off_a_warning(desktop: Desktop) {
    let pir = Pir::start(&desktop);
    pir.define("far", Rect::new(i32::MAX - 5, i32::MIN, 100, 100));
    let error = pir.fail("wait_for_stillness", json!({ "name": "far", "still_for_ms": 100 }));
    assert_has(&error, json!({ "code": "not_visible" }));
    assert_says(&error["message"], "0,0 1920x1080");
    pir.define("edge", Rect::new(1900, 1000, 100, 100));
    assert_says(&pir.sample("edge")["warning"], "off the screen");
    pir.define("vast", Rect::new(0, 0, 16_384, 16_384));
    assert_says(&pir.fail("sample", json!({ "name": "vast" }))["message"], "134217728 pixels");
}

on_all!(off_the_screen_is_an_error_and_half_off_a_warning);

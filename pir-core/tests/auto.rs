//! The default metric, `Metric::Auto`, on a made-up 1080p screen and a paused clock.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::{sync::Mutex, time::Duration};

use pir_core::{
    Change, Metric, Rect, Region, Result, Sensor, Settings, Since, Stillness, Wait, Warning,
    backend::{Backend, Frame, Grid, PixelFormat, Request},
};
use tokio::time::{Instant, sleep};

const SCREEN: Rect = Rect::new(0, 0, 1920, 1080);
const CARET: Rect = Rect::new(598, 290, 8, 16);

/// A black screen. Its function gives the shapes at each millisecond.
struct Film<F>(Instant, Mutex<F>);

/// A rectangle in a shade of grey. A plain one is white.
struct Shape(Rect, u8);

impl From<Rect> for Shape {
    fn from(rect: Rect) -> Self {
        Self(rect, 255)
    }
}

impl<S: Into<Shape>, F: FnMut(u32) -> Vec<S> + Send + 'static> Backend for Film<F> {
    async fn capture(&self, request: Request) -> Result<Grid> {
        let Rect { w, h, .. } = request.area();
        let mut pixels = vec![0; (3 * w * h) as usize];
        for shape in self.1.lock().unwrap()(self.0.elapsed().as_millis() as u32) {
            let Shape(shape, grey) = shape.into();
            for y in shape.y as u32..shape.y as u32 + shape.h {
                let start = 3 * (y * w + shape.x as u32) as usize;
                pixels[start..][..3 * shape.w as usize].fill(grey);
            }
        }
        request.reduce(&Frame::new(&pixels, PixelFormat::Rgb, w, h)?)
    }
}

fn film<S: Into<Shape>>(
    region: impl Into<Region>,
    shapes: impl FnMut(u32) -> Vec<S> + Send + 'static,
) -> Sensor {
    let settings = Settings::from_vars([("DISPLAY", "")]).unwrap();
    let sensor = Sensor::with_backend(settings, Film(Instant::now(), Mutex::new(shapes))).unwrap();
    sensor.define("r", region).unwrap();
    sensor
}

fn when(shown: bool, shape: Rect) -> Vec<Rect> {
    shown.then_some(shape).into_iter().collect()
}

/// GTK's rhythm: on for 800 ms, off for 400.
fn blinking(shape: Rect, now: u32) -> Vec<Rect> {
    when(now % 1200 < 800, shape)
}

/// GTK 4's caret, which fades out and in, and rests in between.
fn fading(x: i32, now: u32) -> Shape {
    let grey = (now % 1210).abs_diff(605).clamp(150, 450) - 150;
    Shape(Rect::new(x, 290, 2, 16), (grey * 255 / 300) as u8)
}

fn auto(timeout_ms: u64) -> Wait {
    Wait::default().timeout(Duration::from_millis(timeout_ms))
}

async fn change(sensor: &Sensor, timeout_ms: u64) -> Change {
    sensor.wait_for_change("r", auto(timeout_ms).since(Since::Last)).await.unwrap()
}

async fn stillness(sensor: &Sensor, wait: Wait) -> Stillness {
    sensor.wait_for_stillness("r", Duration::from_secs(3), wait).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_caret_and_a_colon_are_still_and_no_change() {
    let colon = |now| when(now % 2000 < 1000, Rect::new(1800, 5, 3, 12));
    let scene = move |now| [blinking(CARET, now), colon(now)].concat();
    assert!(!change(&film(SCREEN, scene), 8000).await.changed);
    assert!(stillness(&film(SCREEN, scene), auto(8000)).await.still);
    let by_peak = auto(8000).metric(Metric::Peak);
    assert!(!stillness(&film(SCREEN, scene), by_peak).await.still);
}

#[tokio::test(start_paused = true)]
async fn a_caret_that_fades_is_still_and_no_change() {
    // Cells are 30 pixels wide, so the second lies in two.
    for (x, phase) in [(590, 0), (599, 200), (607, 500), (590, 900)] {
        let scene = move |now| vec![fading(x, now + phase)];
        assert!(!change(&film(SCREEN, scene), 8000).await.changed, "{x}, {phase}");
        assert!(stillness(&film(SCREEN, scene), auto(8000)).await.still, "{x}, {phase}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_dot_that_moves_beside_a_fading_caret_is_a_change() {
    let dot = |now| Rect::new(587, if now < 5000 { 292 } else { 296 }, 1, 1).into();
    let change = change(&film(SCREEN, move |now| vec![fading(590, now), dot(now)]), 20_000).await;
    assert!(change.changed && (5000..7000).contains(&change.report.elapsed.as_millis()));
}

#[tokio::test(start_paused = true)]
async fn a_thin_letter_that_pushes_a_fading_caret_on_is_a_change() {
    for typed_at in (5000..6200).step_by(200) {
        let scene = move |now| match now < typed_at {
            true => vec![fading(590, now)],
            false => vec![Rect::new(590, 292, 1, 12).into(), fading(592, now - typed_at)],
        };
        let change = change(&film(SCREEN, scene), 20_000).await;
        let delay = change.report.elapsed.as_millis() as i64 - i64::from(typed_at);
        assert!(change.changed && (0..2000).contains(&delay), "typed at {typed_at}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_fades_and_is_no_caret_is_never_still() {
    let scenes: [fn(u32) -> Vec<Shape>; 3] = [
        // The smoothed edge of a progress bar that takes ten seconds for a pixel.
        |now| vec![Shape(Rect::new(100, 100, 1, 4), (now / 40) as u8)],
        // A thin bar that grows upwards.
        |now| vec![Rect::new(100, 118 - now as i32 / 1000, 2, 1 + now / 1000).into()],
        // A lamp that glows.
        |now| vec![Shape(Rect::new(100, 100, 12, 12), fading(0, now).1)],
    ];
    for (number, scene) in scenes.into_iter().enumerate() {
        assert!(!stillness(&film(SCREEN, scene), auto(8000)).await.still, "scene {number}");
        assert!(change(&film(SCREEN, scene), 8000).await.changed, "scene {number}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_caret_is_remembered_between_short_calls() {
    let sensor = film(SCREEN, |now| blinking(CARET, now));
    let mut calls = 0;
    while !stillness(&sensor, auto(700).resume(true)).await.still {
        calls += 1;
        assert!(calls < 10);
    }
    for _ in 0..6 {
        assert!(!change(&sensor, 300).await.changed);
    }
}

#[tokio::test(start_paused = true)]
async fn one_character_is_a_change_beside_a_caret_or_far_from_it() {
    for x in [590, 100] {
        let letter = move |now| when(now >= 5000, Rect::new(x, 295, 2, 8));
        let sensor = film(SCREEN, move |now| [blinking(CARET, now), letter(now)].concat());
        let change = change(&sensor, 20_000).await;
        assert!(change.changed && (5000..7000).contains(&change.report.elapsed.as_millis()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_small_change_counts_if_it_is_undone_or_the_time_runs_out() {
    let flash = film(SCREEN, |now| when((400..700).contains(&now), CARET));
    assert!(change(&flash, 5000).await.changed);

    // A check box that each action toggles has only two states too.
    let check_box = film(SCREEN, |now| when(now / 1000 % 2 == 1, CARET));
    check_box.sample("r").await.unwrap();
    for _ in 0..4 {
        sleep(Duration::from_millis(800)).await;
        assert!(change(&check_box, 200).await.changed);
    }
}

#[tokio::test(start_paused = true)]
async fn work_in_progress_is_never_still() {
    let scenes: [fn(u32) -> Vec<Rect>; 5] = [
        // A progress bar that gains a pixel a second.
        |now| vec![Rect::new(100, 100, 1 + now / 1000, 4)],
        // A block that bounces, so that each cell has only two states.
        |now| vec![Rect::new(120 + 30 * (now / 500 % 6).abs_diff(3) as i32, 90, 30, 10)],
        // A spinner whose three frames hold the same ink, in one cell.
        |now| vec![Rect::new(95, 95 + 4 * (now / 500 % 3) as i32, 8, 2)],
        // Three dots, far apart, that light in turn.
        |now| vec![Rect::new(100 + 200 * (now / 500 % 3) as i32, 100, 4, 4)],
        // A large area that flips.
        |now| blinking(Rect::new(100, 100, 100, 100), now),
    ];
    for (number, scene) in scenes.into_iter().enumerate() {
        assert!(!stillness(&film(SCREEN, scene), auto(8000)).await.still, "scene {number}");
        assert!(change(&film(SCREEN, scene), 8000).await.changed, "scene {number}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_region_that_blinks_as_a_whole_is_moving() {
    let lamp = Rect::new(0, 0, 20, 20);
    assert!(!stillness(&film(lamp, move |now| blinking(lamp, now)), auto(8000)).await.still);
}

#[tokio::test(start_paused = true)]
async fn the_same_ink_in_another_place_is_a_change_unless_it_is_masked() {
    let scene = |now| vec![Rect::new(0, now as i32 / 2000, 2, 1)];
    let window = Rect::new(0, 0, 800, 600);
    for (region, changed) in [
        (Region::from(window), true),
        (Region::from(window).mask(Rect::new(0, 0, 20, 20)), false),
        (Region::from(SCREEN), true),
    ] {
        let sensor = film(region, scene);
        sensor.sample("r").await.unwrap();
        sleep(Duration::from_secs(2)).await;
        let change = change(&sensor, 1500).await;
        assert_eq!((change.changed, change.report.warnings), (changed, vec![]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_mask_hides_exactly_its_pixels_wherever_the_cells_lie() {
    // Cells are 30 pixels on a side. The first mask holds no cell's centre, and the second holds one.
    for (mask, x, is_still) in [
        (Rect::new(2, 2, 8, 8), 2, true),
        (Rect::new(2, 2, 8, 8), 10, false),
        (Rect::new(10, 2, 30, 20), 32, true),
        (Rect::new(10, 2, 30, 20), 2, false),
    ] {
        let clock = move |now| vec![Rect::new(x, 2, 1 + now / 500 % 8, 8), Rect::new(99, 99, 9, 9)];
        let stillness = stillness(&film(Region::from(SCREEN).mask(mask), clock), auto(8000)).await;
        assert_eq!((stillness.still, stillness.report.warnings), (is_still, vec![]), "{mask}, {x}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_threshold_from_anywhere_means_rmse_unless_a_metric_is_named() {
    let plain = || Settings::from_vars([("DISPLAY", "")]).unwrap();
    let by_variable = Settings::from_vars([("DISPLAY", ""), ("PIR_THRESHOLD", "0.05")]).unwrap();
    let wait = || auto(8000);
    for (settings, wait, metric) in [
        (plain(), wait(), Metric::Auto),
        (plain(), wait().threshold(None), Metric::Auto),
        (plain(), wait().threshold(0.05), Metric::Rmse),
        (plain().threshold(0.05), wait(), Metric::Rmse),
        (by_variable.clone(), wait(), Metric::Rmse),
        (by_variable, wait().metric(Metric::Auto), Metric::Auto),
        (plain(), wait().metric(Metric::Auto).threshold(0.05), Metric::Auto),
    ] {
        let bar = |now| vec![Rect::new(100, 100, 1 + now / 1000, 4)];
        let sensor = Sensor::with_backend(settings, Film(Instant::now(), Mutex::new(bar))).unwrap();
        sensor.define("r", SCREEN).unwrap();
        let stillness = stillness(&sensor, wait).await;
        assert_eq!((stillness.report.metric, stillness.still), (metric, metric == Metric::Rmse));
    }
}

#[tokio::test(start_paused = true)]
async fn settling_outlasts_small_drawing_where_rmse_warns() {
    let scene = |now: u32| {
        let rows = (0..now.min(4000) / 500).map(|row| Rect::new(10, 600 + 20 * row as i32, 3, 3));
        rows.chain(when(now > 0, Rect::new(0, 0, 1920, 500))).chain(blinking(CARET, now)).collect()
    };
    let settle = async |wait: Wait| {
        let wait = wait.settle(Duration::from_secs(2));
        let change = film(SCREEN, scene).wait_for_change("r", wait).await.unwrap();
        assert_eq!(change.settled, Some(true));
        (change.report.elapsed.as_secs(), change.report.warnings)
    };
    assert_eq!(settle(auto(20_000)).await, (6, vec![]));
    assert_eq!(
        settle(Wait::default().metric(Metric::Rmse)).await,
        (2, vec![Warning::MovedBelowThreshold])
    );
}

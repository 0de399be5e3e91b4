//! The stream of changes, on a made-up screen and a paused clock.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod screen;

use std::sync::{Arc, Mutex};

use pir_core::{
    Change, Changes, ErrorKind, Rect, Region, RegionInfo, Result, Sensor, Settings, Setup, Since,
    Wait, Warning,
    backend::{Window, WindowSource},
    blocking,
};
use screen::{Screen, ms};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    join,
    time::{sleep, timeout},
};

async fn next(changes: &mut Changes) -> Change {
    timeout(ms(600_000), changes.try_next()).await.unwrap().unwrap().unwrap()
}

async fn failure(changes: &mut Changes) -> ErrorKind {
    timeout(ms(600_000), changes.try_next()).await.unwrap().unwrap_err().kind()
}

/// Polls for longer than several single waits last.
async fn assert_quiet(changes: &mut Changes) {
    let item = timeout(ms(200_000), changes.try_next()).await;
    assert!(item.is_err(), "{item:?}");
}

/// A window `w` over the whole screen, and those that the test puts above it.
#[derive(Clone)]
struct Stack(Arc<Mutex<Vec<Window>>>);

impl WindowSource for Stack {
    async fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.0.lock().unwrap().clone())
    }
}

fn window(id: &str) -> Window {
    Window::new(id.parse().unwrap(), Rect::new(0, 0, 64, 1))
}

fn with_windows() -> (Screen, Stack, Sensor) {
    let (screen, stack) = (Screen::default(), Stack(Arc::new(Mutex::new(vec![window("w")]))));
    let variables = [("DISPLAY", ""), ("PIR_STACK_CMD", "false")];
    let settings = Settings::from_vars(variables).unwrap().window_source(stack.clone());
    let sensor = Sensor::with_backend(settings, screen.clone()).unwrap();
    sensor.define("r", Region::window("w".parse().unwrap())).unwrap();
    (screen, stack, sensor)
}

#[tokio::test(start_paused = true)]
async fn each_change_comes_once_whatever_else_looks_at_the_region() {
    for reports in [true, false] {
        let (screen, sensor) = Screen::sensor(reports);
        let mut changes = sensor.changes("r");
        assert_quiet(&mut changes).await;
        for level in [200, 90, 255] {
            screen.show(level);
            sensor.sample("r").await.unwrap();
            let change = next(&mut changes).await;
            assert_eq!((change.changed, change.report.warnings), (true, vec![]));
            assert_quiet(&mut changes).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_change_while_nobody_polls_is_kept_and_the_gap_is_told() {
    let (screen, sensor) = Screen::sensor(true);
    let mut changes = sensor.changes_with("r", Wait::default().threshold(0.05));
    let (first, ()) = join!(next(&mut changes), screen.play(120, [200]));
    assert_eq!((first.report.elapsed, first.report.warnings), (ms(120), vec![]));

    screen.play(5000, [90]).await;
    assert_eq!(next(&mut changes).await.report.warnings, [Warning::Gap]);
    let (third, ()) = join!(next(&mut changes), screen.play(120, [255]));
    assert_eq!(third.report.warnings, []);

    // The same in the middle of a wait, as when another branch of a `select!` takes long.
    assert_quiet(&mut changes).await;
    screen.play(60_000, [90]).await;
    assert_eq!(next(&mut changes).await.report.warnings, [Warning::Gap]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_screen_is_told_once_and_the_stream_goes_on() {
    let (screen, sensor) = Screen::sensor(false);
    let mut changes = sensor.changes("r");
    assert_quiet(&mut changes).await;
    screen.0.lock().unwrap().is_lost = true;
    assert_eq!(failure(&mut changes).await, ErrorKind::NoDisplay);
    assert_quiet(&mut changes).await;

    screen.show(200);
    screen.0.lock().unwrap().is_lost = false;
    assert_eq!(next(&mut changes).await.report.warnings, [Warning::Gap]);
    screen.0.lock().unwrap().is_lost = true;
    assert_eq!(failure(&mut changes).await, ErrorKind::NoDisplay);
}

#[tokio::test(start_paused = true)]
async fn a_covered_window_is_told_and_a_closed_one_ends_the_stream() {
    let (screen, stack, sensor) = with_windows();
    let mut changes = sensor.changes("r");
    *stack.0.lock().unwrap() = vec![window("cover").hidden(true), window("w")];
    assert_quiet(&mut changes).await;

    for windows in [vec![window("cover"), window("w")], vec![window("w").hidden(true)]] {
        *stack.0.lock().unwrap() = windows;
        let level = screen.0.lock().unwrap().level;
        screen.show(level + 100);
        assert_eq!(failure(&mut changes).await, ErrorKind::NotVisible);
        assert_quiet(&mut changes).await;
        *stack.0.lock().unwrap() = vec![window("w")];
        assert_eq!(next(&mut changes).await.report.warnings, [Warning::Gap]);
    }

    stack.0.lock().unwrap().clear();
    assert_eq!(failure(&mut changes).await, ErrorKind::WindowGone);
    assert_eq!(changes.try_next().await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn a_region_that_is_unknown_or_replaced_ends_the_stream() {
    let (_, sensor) = Screen::sensor(false);
    let streams = [
        (sensor.changes("other"), ErrorKind::UnknownRegion),
        (sensor.changes_with("r", Wait::default().threshold(2.0)), ErrorKind::InvalidArgument),
        (sensor.changes("r"), ErrorKind::RegionReplaced),
    ];
    sensor.define("r", Region::rect(0, 0, 64, 1)).unwrap();
    for (mut changes, kind) in streams {
        assert_eq!(failure(&mut changes).await, kind);
        assert_eq!(changes.try_next().await.unwrap(), None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_video_is_sampled_at_a_pace_and_nothing_after_the_stream_is_dropped() {
    let (screen, sensor) = Screen::sensor(true);
    let mut changes = sensor.changes_with("r", Wait::default());
    let read = async {
        loop {
            next(&mut changes).await;
        }
    };
    let _ = join!(timeout(ms(2000), read), screen.play(10, (0..=200).map(|it| it % 4 * 80)));
    drop(changes);
    let captures = screen.0.lock().unwrap().captures;
    assert!((10..=50).contains(&captures), "{captures}");

    sleep(ms(60_000)).await;
    let state = screen.0.lock().unwrap();
    assert_eq!(state.captures, captures);
    assert!(state.watchers.iter().all(|watcher| watcher.upgrade().is_none()));
}

#[test]
fn the_blocking_sensor_samples_waits_and_iterates() {
    let (screen, sensor) = Screen::sensor(false);
    let sensor = blocking::Sensor::new(sensor).unwrap();
    sensor.sample("r").unwrap();
    let mut changes = sensor.changes_with("r", Wait::default().since(Since::Last));
    screen.show(200);
    assert!(changes.next().unwrap().unwrap().changed);

    let other = sensor.clone();
    let waiting =
        std::thread::spawn(move || other.wait_for_stillness("r", ms(100), Wait::default()));
    assert!(waiting.join().unwrap().unwrap().still);
    assert!(sensor.remove("r"));
    assert_eq!(changes.next().unwrap().unwrap_err().kind(), ErrorKind::RegionReplaced);
    assert!(changes.next().is_none());
}

/// Scores and times are rounded when they are written, so the second writing is compared.
fn read_back<T: Serialize + DeserializeOwned>(result: &T) -> T {
    let json = serde_json::to_string(result).unwrap();
    let read = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), json);
    read
}

#[tokio::test(start_paused = true)]
async fn every_result_is_read_back_from_its_json() {
    let (screen, _, sensor) = with_windows();
    assert_eq!(read_back::<Vec<RegionInfo>>(&sensor.regions()), sensor.regions());
    screen.show(1);
    for _ in 0..2 {
        assert_eq!(read_back(&sensor.sample("r").await.unwrap()).warnings, [Warning::FlatFrame]);
    }
    assert_eq!(read_back(&sensor.regions()), sensor.regions());
    assert_eq!(read_back::<Setup>(&sensor.setup().await).backend.as_deref(), Some("custom"));

    let wait = || Wait::default().timeout(ms(1000)).since(Since::Last).resume(true);
    for (level, changed) in [(1, false), (200, true)] {
        screen.show(level);
        assert_eq!(read_back(&sensor.wait_for_change("r", wait()).await.unwrap()).changed, changed);
    }
    for still_for in [500, 9000] {
        let stillness = sensor.wait_for_stillness("r", ms(still_for), wait()).await.unwrap();
        assert_eq!(read_back(&stillness), stillness);
    }
    let unsafe_id = r#"{"name":"r","masks":[],"window":"$(reboot)"}"#;
    assert!(serde_json::from_str::<RegionInfo>(unsafe_id).is_err());
}

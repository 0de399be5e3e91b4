//! The waits, on a made-up screen and a paused clock, so that every time is exact.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod screen;

use std::time::Duration;

use pir_core::{ErrorKind, Metric, Rect, Region, Sensor, Since, Wait, Warning};
use screen::{Screen, ms};
use tokio::{
    join,
    time::{advance, sleep, timeout},
};

fn by_rmse() -> Wait {
    Wait::default().metric(Metric::Rmse)
}

fn briefly() -> Wait {
    by_rmse().timeout(ms(1000))
}

#[tokio::test(start_paused = true)]
async fn damage_answers_at_once_where_polling_takes_an_interval() {
    for (reports, elapsed) in [(true, 120), (false, 500)] {
        let (screen, sensor) = Screen::sensor(reports);
        let (change, ()) = join!(sensor.wait_for_change("r", briefly()), screen.play(120, [200]));
        assert_eq!(change.unwrap().report.elapsed, ms(elapsed));
    }
}

#[tokio::test(start_paused = true)]
async fn a_change_that_no_damage_reports_is_still_found() {
    for (wait, elapsed) in [(briefly(), 1000), (by_rmse(), 5000)] {
        let (screen, sensor) = Screen::sensor(true);
        let silently = async {
            sleep(ms(10)).await;
            screen.0.lock().unwrap().level = 200;
        };
        let change = join!(sensor.wait_for_change("r", wait), silently).0.unwrap();
        assert_eq!((change.changed, change.report.elapsed), (true, ms(elapsed)));
    }
}

#[tokio::test(start_paused = true)]
async fn constant_repainting_is_sampled_at_the_interval() {
    let (screen, sensor) = Screen::sensor(true);
    let wait = sensor.wait_for_change("r", by_rmse().timeout(ms(10_000)));
    let (change, ()) = join!(wait, screen.play(16, [0, 1].repeat(320)));
    assert!((20..32).contains(&change.unwrap().report.samples));
}

#[tokio::test(start_paused = true)]
async fn since_last_loses_nothing_between_calls_and_reports_nothing_twice() {
    let (screen, sensor) = Screen::sensor(false);
    let wait = async || sensor.wait_for_change("r", briefly().since(Since::Last)).await.unwrap();
    assert_eq!(wait().await.report.warnings, [Warning::NoEarlierSample]);
    // Each step is under the threshold, so only a baseline that outlives a timeout sees them.
    screen.show(10);
    assert!(!wait().await.changed);
    screen.show(20);
    assert!(wait().await.changed);
    assert!(!wait().await.changed);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_wait_leaves_its_baseline_and_stops_watching() {
    let (screen, sensor) = Screen::sensor(true);
    assert!(timeout(ms(100), sensor.wait_for_change("r", briefly())).await.is_err());
    assert!(screen.0.lock().unwrap().watchers.iter().all(|watcher| watcher.strong_count() == 0));
    screen.show(200);
    assert!(sensor.wait_for_change("r", briefly().since(Since::Last)).await.unwrap().changed);
}

#[tokio::test(start_paused = true)]
async fn settling_waits_for_the_end_of_the_drawing_or_says_that_it_did_not_come() {
    for (limit, settled, elapsed) in [(5000, true, 900), (700, false, 700)] {
        let (screen, sensor) = Screen::sensor(true);
        let wait = sensor.wait_for_change("r", Wait::default().settle(ms(300)).timeout(ms(limit)));
        let change = join!(wait, screen.play(200, [80, 160, 240])).0.unwrap();
        assert_eq!((change.changed, change.settled), (true, Some(settled)));
        assert_eq!(change.report.elapsed, ms(elapsed));
    }
}

#[tokio::test(start_paused = true)]
async fn settled_and_still_warn_of_any_movement_that_they_did_not_count() {
    for (level, warnings) in [
        (200, &[][..]),
        (201, &[Warning::MovedBelowThreshold]),
        (215, &[Warning::OtherMetricPassed]),
    ] {
        let (screen, sensor) = Screen::sensor(true);
        let (change, stillness, ()) = join!(
            sensor.wait_for_change("r", briefly().settle(ms(500))),
            sensor.wait_for_stillness("r", ms(500), briefly()),
            screen.play(200, [200, level]),
        );
        let (change, stillness) = (change.unwrap(), stillness.unwrap());
        assert!(change.settled == Some(true) && stillness.still);
        assert_eq!([change.report.warnings, stillness.report.warnings], [warnings; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_progress_bar_is_not_frozen() {
    let (screen, sensor) = Screen::sensor(false);
    let wait = sensor.wait_for_stillness("r", ms(5000), by_rmse().timeout(ms(20_000)));
    let stillness = join!(wait, screen.play(400, (0..250).step_by(4))).0.unwrap();
    assert!(!stillness.still && stillness.last.peak < 0.05);
}

#[tokio::test(start_paused = true)]
async fn stillness_adds_up_over_resumed_calls_but_not_between_them() {
    let (screen, sensor) = Screen::sensor(true);
    let wait =
        async || sensor.wait_for_stillness("r", ms(2500), briefly().resume(true)).await.unwrap();
    for expected in [1000, 2000] {
        assert_eq!(wait().await.still_for, ms(expected));
        sleep(ms(60_000)).await;
    }
    let third = wait().await;
    assert_eq!(
        (third.still, third.still_for, third.unobserved),
        (true, ms(2500), Some(ms(120_000)))
    );

    // A sample that saw movement ends the still period, though the picture comes back.
    screen.show(200);
    sensor.sample("r").await.unwrap();
    screen.show(0);
    assert_eq!(wait().await.still_for, ms(1000));
}

#[tokio::test(start_paused = true)]
async fn a_suspend_is_not_stillness() {
    let (_screen, sensor) = Screen::sensor(false);
    let suspend = async {
        sleep(ms(1200)).await;
        advance(ms(3_600_000)).await;
    };
    let stillness =
        join!(sensor.wait_for_stillness("r", ms(30_000), Wait::default()), suspend).0.unwrap();
    assert_eq!((stillness.still, stillness.still_for), (false, ms(1000)));
}

#[tokio::test(start_paused = true)]
async fn waits_on_one_region_keep_their_own_rules() {
    let (screen, sensor) = Screen::sensor(true);
    let (coarse, fine, still, ()) = join!(
        sensor.wait_for_change("r", briefly()),
        sensor.wait_for_change("r", briefly().metric(Metric::Peak)),
        sensor.wait_for_stillness("r", ms(800), briefly()),
        screen.play(300, [15]),
    );
    let (coarse, still) = (coarse.unwrap(), still.unwrap());
    assert!(fine.unwrap().changed && !coarse.changed && still.still);
    assert_eq!([coarse.report.warnings, still.report.warnings], [[Warning::OtherMetricPassed]; 2]);
}

#[tokio::test(start_paused = true)]
async fn replacing_or_removing_a_region_ends_its_waits() {
    let acts: [fn(&Sensor); 2] = [
        |sensor| _ = sensor.define("r", Region::rect(0, 0, 9, 9)).unwrap(),
        |sensor| assert!(sensor.remove("r")),
    ];
    for act in acts {
        let (_screen, sensor) = Screen::sensor(false);
        let interrupt = async {
            sleep(ms(100)).await;
            act(&sensor);
        };
        let error = join!(sensor.wait_for_change("r", briefly()), interrupt).0.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::RegionReplaced);
    }
}

#[tokio::test(start_paused = true)]
async fn useless_masks_are_warned_of() {
    let (_screen, sensor) = Screen::sensor(false);
    let (beside, all) = (Rect::new(70, 0, 9, 1), Rect::new(0, 0, 64, 1));
    for (mask, warning) in
        [(beside, Warning::MaskCoversNoCell(beside)), (all, Warning::MasksCoverEveryCell)]
    {
        sensor.define("r", Region::from(all).mask(mask)).unwrap();
        for wait in [briefly(), briefly().metric(Metric::Auto)] {
            assert_eq!(sensor.wait_for_change("r", wait).await.unwrap().report.warnings, [warning]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn extreme_options_are_refused_or_cut_and_never_overflow() {
    let (_screen, sensor) = Screen::sensor(true);
    let endless = Wait::default().timeout(Duration::MAX).interval(Duration::MAX);
    let stillness = sensor.wait_for_stillness("r", Duration::MAX, endless).await.unwrap();
    assert_eq!(stillness.report.elapsed, ms(540_000));
    let error = sensor.wait_for_change("r", Wait::default().threshold(f64::NAN)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);

    let define = |i: u32| sensor.define(&i.to_string(), Region::rect(0, 0, 1, 1));
    assert_eq!((0..2000).map_while(|i| define(i).ok()).count(), 1023);
}

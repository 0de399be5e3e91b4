//! What the server costs while it waits, as a share of one core.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use benches::{Row, cpu_time, thread_time};
use e2e::{Canvas, Desktop, Pending, Pir, assert_has, json};
use pir_core::Rect;

use crate::{Blinker, DESKTOPS, SCREEN, name_of, native_and_polling};

/// The period of the safety sample. Each measurement lasts whole periods, and so pays for it.
const SAFETY_INTERVAL: Duration = Duration::from_secs(5);
/// Long enough for a wait to take its first samples.
const WARM_UP: Duration = Duration::from_secs(1);

fn watch<'a>(pir: &'a Pir, name: &str, area: Rect) -> Pending<'a> {
    pir.define(name, area);
    pir.sample(name);
    pir.begin("wait_for_change", json!({ "name": name, "since": "last", "metric": "rmse" }))
}

fn percent(cpu: Duration, of: Duration) -> f64 {
    100.0 * cpu.div_duration_f64(of)
}

fn of_a_core(percent: f64) -> String {
    let digits = (1.0 - percent.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{percent:.digits$}% of a core")
}

/// Checks that a wait slept through the measurement, and was still watching at its end.
fn assert_wakes(wait: Pending<'_>, change: impl FnOnce()) {
    assert!(!wait.is_done());
    change();
    assert_has(&wait.result(), json!({ "changed": true }));
}

pub(crate) fn idle() {
    let desktops = DESKTOPS.map(|start| start());
    let mut blinkers = desktops.each_ref().map(Blinker::new);
    let servers = desktops.each_ref().map(native_and_polling);
    let waits =
        servers.each_ref().map(|pair| pair.each_ref().map(|pir| watch(pir, "screen", SCREEN)));
    let spent = || {
        servers
            .each_ref()
            .map(|[ours, polling]| [thread_time(ours.0.pid()), cpu_time(polling.0.pid())])
    };

    sleep(WARM_UP);
    let (before, length) = (spent(), 3 * SAFETY_INTERVAL);
    sleep(length);
    let after = spent();
    for (i, [native, polling]) in waits.into_iter().enumerate() {
        assert_wakes(polling, || assert_wakes(native, || blinkers[i].toggle()));
        let [ours, theirs] = [0, 1].map(|side| percent(after[i][side] - before[i][side], length));
        Row::new(
            format!("pir: waiting on a still 1080p region, {}", name_of(&desktops[i])),
            of_a_core(ours),
        )
        .beside(format!("polling {theirs:.1}%"), theirs / ours)
        .target("100×", theirs / ours >= 100.0);
    }
}

/// Makes a change that is too faint to count, `rate` times a second, for `length`.
fn flicker(canvases: &mut [&mut Canvas<'_>], rate: u32, length: Duration) {
    let (started, period) = (Instant::now(), Duration::from_secs(1) / rate);
    for frame in (1..).take_while(|_| started.elapsed() < length) {
        for canvas in &mut *canvases {
            canvas.fill(Rect::new(4, 4, 40, 40), frame % 2);
        }
        sleep((period * frame).saturating_sub(started.elapsed()));
    }
}

/// What each desktop's server spends on waits for `regions`, while the first of them flickers.
fn cost(desktops: &[Desktop; 2], regions: &[Rect], rate: u32) -> [f64; 2] {
    let mut blinkers = desktops.each_ref().map(Blinker::new);
    let servers = desktops.each_ref().map(|desktop| Pir::start(desktop));
    let waits = servers.each_ref().map(|pir| {
        let begin = |(i, &area): (usize, _)| watch(pir, &i.to_string(), area);
        regions.iter().enumerate().map(begin).collect::<Vec<_>>()
    });
    let spent = || servers.each_ref().map(|pir| thread_time(pir.0.pid()));

    let mut canvases = blinkers.each_mut().map(|blinker| &mut blinker.canvas);
    flicker(&mut canvases, rate, WARM_UP);
    let before = spent();
    flicker(&mut canvases, rate, SAFETY_INTERVAL);
    let after = spent();
    for (mut waits, blinker) in waits.into_iter().zip(&mut blinkers) {
        assert!(waits.iter().all(|wait| !wait.is_done()));
        assert_wakes(waits.remove(0), || blinker.toggle());
    }
    [0, 1].map(|i| percent(after[i] - before[i], SAFETY_INTERVAL))
}

pub(crate) fn repainting() {
    let desktops = DESKTOPS.map(|start| start());
    for (desktop, cost) in desktops.iter().zip(cost(&desktops, &[SCREEN], 60)) {
        let what = format!("pir: 1080p region repainted faintly at 60 Hz, {}", name_of(desktop));
        Row::new(what, of_a_core(cost)).target("under 5%", cost < 5.0);
    }
}

pub(crate) fn many_regions() {
    let desktops = DESKTOPS.map(|start| start());
    let tiles: Vec<_> = (0..320).map(|i| Rect::new(i % 20 * 96, i / 20 * 67, 96, 67)).collect();
    let [one, usual, scaled] = [1, 32, 320].map(|count| cost(&desktops, &tiles[..count], 5));
    for (i, desktop) in desktops.iter().enumerate() {
        let what =
            |count| format!("pir: {count} regions, one drawn in at 5 Hz, {}", name_of(desktop));
        Row::new(what(32), of_a_core(usual[i]))
            .beside(format!("that one alone {}", of_a_core(one[i])), one[i] / usual[i])
            .target("0.25×", usual[i] <= 4.0 * one[i]);
        Row::new(what(320), of_a_core(scaled[i]))
            .beside(format!("32 regions {}", of_a_core(usual[i])), usual[i] / scaled[i])
            .target("0.1×", scaled[i] <= 10.0 * usual[i]);
    }
}

//! From a frame to a grid, in the library, beside `memcpy` of the same frame.

use std::{
    hint::black_box,
    sync::{Arc, Mutex},
    time::Duration,
};

use benches::{Row, median, timed};
use pir_core::{
    Rect, Sensor, Settings,
    backend::{Backend, Frame, Grid, PixelFormat, Request},
};

use crate::{LARGE_SCREEN, SCREEN};

const RUNS: usize = 31;

/// A frame in memory, and how long its last reduction took.
#[derive(Clone)]
struct Memory(PixelFormat, Arc<Mutex<(Vec<u8>, Duration)>>);

impl Backend for Memory {
    async fn capture(&self, request: Request) -> pir_core::Result<Grid> {
        let (pixels, took) = &mut *self.1.lock().expect("no panic");
        let frame = Frame::new(pixels, self.0, request.area().w, request.area().h)?;
        let grid;
        (*took, grid) = timed(|| request.reduce(&frame));
        grid
    }
}

pub(crate) fn run() {
    for (size, area) in [("1080p", SCREEN), ("4K", Rect::new(0, 0, 3840, 2160))] {
        compare(size, area, ("BGRX", PixelFormat::Bgrx, 4));
        compare(size, area, ("RGB", PixelFormat::Rgb, 3));
    }
    compare("10 × 1080p", LARGE_SCREEN, ("BGRX", PixelFormat::Bgrx, 4));
}

fn compare(size: &str, area: Rect, (name, format, bytes): (&str, PixelFormat, u32)) {
    let length = (area.w * area.h * bytes) as usize;
    let memory = Memory(format, Arc::new(Mutex::new((vec![0; length], Duration::ZERO))));
    let frame = || memory.1.lock().expect("no panic");
    let settings = Settings::from_vars([("DISPLAY", "")]).expect("valid settings");
    let sensor = Sensor::with_backend(settings, memory.clone()).expect("a sensor");
    sensor.define("frame", area).expect("a region");
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("Tokio");
    let sample = || runtime.block_on(sensor.sample("frame")).expect("a sample");
    sample();

    // Both start from a frame that has just been written, as after a capture.
    let mut level = 0;
    let mut repaint = || {
        level ^= 51;
        frame().0.fill(level);
    };
    let ours = median(RUNS, || {
        repaint();
        let score = sample().vs_previous.expect("a score");
        assert!((score.rmse - 0.2).abs() < 1e-6 && (score.peak - 0.2).abs() < 1e-6);
        frame().1
    });
    let mut copy = vec![1; length];
    let memcpy = median(RUNS, || {
        repaint();
        timed(|| black_box(&mut copy).copy_from_slice(&frame().0)).0
    });
    Row::compare(format!("pir: grid reduction, {size} {name}"), ours, ("`memcpy`", memcpy), 1.0);
}

//! What the unit tests share.

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use crate::measure::{Frame, Grid, PixelFormat, Reducer};

pub(crate) fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        cases: 128,
        failure_persistence: None,
        ..Config::default()
    }
}

/// A row of grey cells, one for each level.
pub(crate) fn greys(levels: &[u8]) -> Arc<Grid> {
    let pixels: Vec<_> = levels.iter().flat_map(|&level| [level; 12]).collect();
    let width = 4 * levels.len() as u32;
    let mut reducer = Reducer::new(width, 1, 64).unwrap();
    reducer.add(0, 0, &Frame::new(&pixels, PixelFormat::Rgb, width, 1).unwrap());
    Arc::new(reducer.finish())
}

//! Times this build beside another commit's, for `scripts/bench --beside`.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::show;

/// Names the folder that holds the other commit's binaries.
const BASELINE_VARIABLE: &str = "BENCH_BASELINE_DIR";

/// Whether this run compares two builds.
pub fn has_baseline() -> bool {
    env::var_os(BASELINE_VARIABLE).is_some()
}

/// One of the two builds that are compared.
#[derive(Clone, Copy, Debug)]
pub enum Build {
    /// The working tree's.
    Current,
    /// The other commit's.
    Baseline,
}

impl Build {
    /// Its `pir-mcp` or `aipm-mcp`.
    pub fn binary(self, name: &str) -> PathBuf {
        match self {
            Self::Current => e2e::binary(name),
            Self::Baseline => {
                Path::new(&env::var_os(BASELINE_VARIABLE).expect("there is a baseline")).join(name)
            }
        }
    }
}

/// A measurement of which less is better.
pub trait Figure: Copy {
    /// Its size, in any unit.
    fn value(self) -> f64;
    /// Its size and unit, for the table.
    fn text(self) -> String;
}

impl Figure for Duration {
    fn value(self) -> f64 {
        self.as_secs_f64()
    }

    fn text(self) -> String {
        show(self)
    }
}

/// An amount of memory.
#[derive(Clone, Copy, Debug)]
pub struct Mib(pub f64);

impl Figure for Mib {
    fn value(self) -> f64 {
        self.0
    }

    fn text(self) -> String {
        format!("{:.1} MiB", self.0)
    }
}

/// Measures both builds `turns` times, and prints a row for each of the figures that `measure`
/// returns: `| measure | this build | baseline | ratio | range of the turns' ratios |`.
pub fn compare_builds<T: Figure, const N: usize>(
    names: [&str; N],
    turns: usize,
    mut measure: impl FnMut(Build) -> [T; N],
) {
    // Each goes first in every other turn, so that warm caches favour neither.
    let turn = |turn: usize| {
        if turn.is_multiple_of(2) {
            [Build::Current, Build::Baseline].map(&mut measure)
        } else {
            let [baseline, current] = [Build::Baseline, Build::Current].map(&mut measure);
            [current, baseline]
        }
    };
    let results: Vec<_> = (0..turns).map(turn).collect();
    for (row, name) in names.into_iter().enumerate() {
        let [current, baseline] = [0, 1].map(|build| {
            let mut figures: Vec<_> = results.iter().map(|turn| turn[build][row]).collect();
            figures.sort_by(|a, b| a.value().total_cmp(&b.value()));
            figures[turns / 2]
        });
        let ratios = results.iter().map(|turn| turn[1][row].value() / turn[0][row].value());
        let (low, high) = (ratios.clone().fold(f64::MAX, f64::min), ratios.fold(0.0, f64::max));
        let ratio = baseline.value() / current.value();
        let (current, baseline) = (current.text(), baseline.text());
        println!("| {name} | {current} | {baseline} | {ratio:.2}× | {low:.2} to {high:.2} |");
    }
}

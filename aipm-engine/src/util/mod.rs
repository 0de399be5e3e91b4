//! Small tools that every layer uses.

#[macro_use]
mod make;

pub(crate) mod deadline;
pub(crate) mod matching;
pub(crate) mod paths;
pub(crate) mod sync;
pub(crate) mod text;
pub(crate) mod words;
pub(crate) mod worker;

/// What this engine calls itself.
pub(crate) const ENGINE_NAME: &str = "aipm-engine";

#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let rng_seed = RngSeed::Fixed(9147);
    Config { cases: 1024, rng_seed, failure_persistence: None, ..Config::default() }
}

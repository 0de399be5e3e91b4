//! Small tools that every layer uses.

#[macro_use]
mod make;

mod deadline;
mod matching;
pub(crate) mod paths;
mod sync;
mod text;
pub(crate) mod words;
pub(crate) mod worker;

pub(crate) use deadline::Deadline;
pub(crate) use matching::{SearchText, composed, fold, letters};
pub(crate) use sync::{IN_FLIGHT, blocking, internal_error, lock, pipelined};
pub(crate) use text::{Keep, clip, cut, joined, printable};

/// What this engine calls itself.
pub(crate) const ENGINE_NAME: &str = "aipm-engine";

#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let rng_seed = RngSeed::Fixed(9147);
    Config { cases: 1024, rng_seed, failure_persistence: None, ..Config::default() }
}

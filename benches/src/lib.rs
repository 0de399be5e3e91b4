//! What the benchmarks share: timing, a process's costs, and rows of the one table.
//!
//! Each binary in `src/bin` prints rows of Markdown as it goes, and panics on a wrong answer.

mod baseline;
mod peers;
mod process;
mod table;
mod turns;

use std::time::{Duration, Instant};

pub use baseline::{Build, Figure, Mib, compare_builds, has_baseline};
pub use peers::{cua_driver, playwright, xa11y, xa11y_on_system_python};
pub use process::{allocated_mib, cpu_time, descriptors, peak_mib, resident_mib, thread_time};
pub use table::{Row, show};
pub use turns::take_turns;

/// Whether a section's name contains a command-line argument, or there is none.
pub fn is_wanted(section: &str) -> bool {
    let mut wanted = std::env::args().skip(1);
    wanted.len() == 0 || wanted.any(|part| section.contains(&part))
}

/// Runs the sections that are wanted.
pub fn run(sections: &[(&str, fn())]) {
    let mut failed = Vec::new();
    for (name, section) in sections {
        // One wrong answer should not cost the rest of a long run.
        if is_wanted(name) && std::panic::catch_unwind(section).is_err() {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "these sections failed: {failed:?}");
}

/// How long `work` takes, and what it returns.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed(), result)
}

/// The median of `runs` measurements.
pub fn median<T: Ord>(runs: usize, measure: impl FnMut() -> T) -> T {
    let mut times: Vec<_> = std::iter::repeat_with(measure).take(runs).collect();
    times.sort_unstable();
    times.swap_remove(runs / 2)
}

/// Under OpenAI's `o200k_base`.
pub fn count_tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

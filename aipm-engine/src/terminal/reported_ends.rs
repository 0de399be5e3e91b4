//! The runs whose end a wait has reported, so that their title can stand for the next run.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Instant;

use crate::platform::Terminal;
use crate::util::lock;

const CAPACITY: usize = 256;

/// The latest first.
#[derive(Debug, Default)]
pub(crate) struct ReportedEnds(Mutex<VecDeque<Reported>>);

#[derive(Debug)]
struct Reported {
    agent: String,
    run: u64,
    at: Instant,
}

impl ReportedEnds {
    pub(crate) fn add(&self, agent: &str, run: &Terminal) {
        let mut all = lock(&self.0);
        all.push_front(Reported { agent: agent.to_owned(), run: run.id, at: Instant::now() });
        all.truncate(CAPACITY);
    }

    pub(crate) fn was_told(&self, agent: &str, run: &Terminal, before: Instant) -> bool {
        // A later run may get the same id.
        let is_of_it = |it: &Reported| it.run == run.id && !run.began_after(it.at);
        lock(&self.0).iter().any(|it| it.agent == agent && it.at < before && is_of_it(it))
    }
}

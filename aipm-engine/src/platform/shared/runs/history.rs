//! The lines that have left the screen, within a bound.

use std::collections::VecDeque;
use std::sync::Arc;

const MAX_BYTES: usize = 8 << 20;
const MAX_LINES: u64 = 100_000;
/// Lines are kept, sent and dropped in blocks, so that a reader copies nothing under the lock.
const BLOCK_BYTES: usize = 16 << 10;
const BLOCK_LINES: u64 = 1000;

#[derive(Default)]
pub(super) struct History {
    /// Each with the number of its first line. Every line ends in a line feed.
    blocks: VecDeque<(u64, Arc<str>)>,
    bytes: usize,
    /// The block that is being filled, and the number of its first line.
    open: String,
    open_first: u64,
    end: u64,
}

impl History {
    /// The number of the oldest line that is kept.
    pub(super) fn first(&self) -> u64 {
        self.blocks.front().map_or(self.open_first, |(first, _)| *first)
    }

    /// The number that the next line gets.
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    pub(super) fn push(&mut self, line: &str) {
        self.open.extend([line, "\n"]);
        self.end += 1;
        if self.open.len() >= BLOCK_BYTES || self.end - self.open_first >= BLOCK_LINES {
            self.bytes += self.open.len();
            self.blocks.push_back((self.open_first, self.open.as_str().into()));
            self.open.clear();
            self.open_first = self.end;
        }
    }

    /// If it is over its bound: the number that its oldest line has after [`drop_oldest`](Self::drop_oldest).
    pub(super) fn excess(&self) -> Option<u64> {
        let is_over = self.bytes > MAX_BYTES || self.end - self.first() > MAX_LINES + BLOCK_LINES;
        is_over.then(|| self.blocks.get(1).map_or(self.open_first, |(first, _)| *first))
    }

    pub(super) fn drop_oldest(&mut self) {
        self.bytes -= self.blocks.pop_front().map_or(0, |(_, text)| text.len());
    }

    /// The text from this line on or from a little earlier, and the number of its first line.
    pub(super) fn from(&self, line: u64) -> (u64, Vec<Arc<str>>) {
        if line >= self.end {
            return (self.end, Vec::new());
        }
        let open = (self.open_first, self.open.as_str().into());
        let all = || self.blocks.iter().chain([&open]);
        let skipped = all().take_while(|(first, _)| *first <= line).count().saturating_sub(1);
        let first = all().nth(skipped).map_or(self.end, |(first, _)| *first);
        (first, all().skip(skipped).map(|(_, text)| text.clone()).collect())
    }
}
